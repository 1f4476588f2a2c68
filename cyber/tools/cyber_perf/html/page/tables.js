// The tables, which come with their cells formatted.

// More rows than this wait behind a button, which keeps a large page quick.
const ROWS_AT_FIRST = 100;

// Returns the rows, each with those that add to it, as {rows, text, modules}.
function groupsOf(sheet) {
  const groups = [];
  for (const {cells = '', links = [], detail, subject, module} of sheet.rows ?? []) {
    const row = {
      cells: cells.split('\t'),
      links,
      detail,
      subject: page.subjects[subject],
      more: [],
    };
    // A detail without a name only adds to the last cell, as further gaps do.
    if (detail && row.cells[0] === '') {
      groups.at(-1).rows[0].more.push(row.cells.at(-1));
      continue;
    }
    if (!detail) {
      groups.push({rows: [], text: '', modules: row.subject?.modules ?? [module]});
    }
    const group = groups.at(-1);
    group.rows.push(row);
    group.text += [row.subject?.title, ...row.cells.filter((_, i) => sheet.columns[i].text)].join(
      '\t',
    );
  }
  return groups;
}

const linkIn = (row, index) => row.links.find(({column = 0}) => column === index);

// A cell that tells of a worst case sorts by the size of that.
function sortKey(row, column) {
  const text = row.cells[column.index] ?? '';
  const link = linkIn(row, column.index);
  return link ? (link.value_ns ?? 0) : column.named ? text : parseFigure(text);
}

function sorted(groups, column, ascending) {
  const keyed = groups.map((group) => [sortKey(group.rows[0], column), group]);
  const collator = new Intl.Collator('en', {numeric: true});
  keyed.sort(([a], [b]) =>
    a === null || b === null
      ? (a === null) - (b === null)
      : (column.named ? collator.compare(a, b) : a - b) * (ascending ? 1 : -1),
  );
  return keyed.map(([, group]) => group);
}

function tableRow(row, columns, isSequence) {
  const {subject, cells, detail} = row;
  const titleAt = Math.max(
    columns.findIndex(({index}) => cells[index] === subject?.title),
    0,
  );
  let opener;
  const line = element(
    detail ? 'tr.detail' : 'tr',
    columns.map((column, position) => {
      const text = cells[column.index] ?? '';
      const link = subject && linkIn(row, column.index);
      let content = text.trim();
      if (link) {
        content = linkToSubject(element('a', content), subject, link.to);
      } else if (subject && position === titleAt && !detail && !isSequence) {
        content = opener = linkToSubject(element('a.name', content), subject);
      }
      if (row.more.length > 0 && position === columns.length - 1) {
        content = element(
          'details',
          isPrinting && {open: ''},
          element('summary', content),
          row.more.map((each) => element('div', each)),
        );
      }
      const isFault = column.fault && parseFigure(text) > 0;
      return element(
        `${position ? 'td' : 'th'}.${column.text ? 'text' : ''}.${isFault ? 'problem' : ''}`,
        !position && {scope: 'row'},
        text.startsWith(' ') && {'data-indented': ''},
        content,
      );
    }),
  );
  if (opener) {
    line.classList.add('opens');
    line.onclick = ({target}) => {
      if (!target.closest('a, details') && getSelection().isCollapsed) {
        opener.click();
      }
    };
  }
  return line;
}

function columnsOf(sheet, groups) {
  const columns = sheet.columns.map((column, index) => ({...column, index}));
  // The first column stays in view, so it must have the name.
  if (!columns[0].text && groups[0]?.rows[0].subject) {
    columns.unshift(columns.pop());
  }
  return columns;
}

function sheetSection(sheet, number) {
  const groups = groupsOf(sheet);
  const columns = columnsOf(sheet, groups);
  const key = `sort${number}`;
  const headings = columns.map(({title, text, named}) =>
    element(
      text ? 'th.text' : 'th',
      {scope: 'col'},
      sheet.sequence
        ? title
        : button(title, () => {
            const [first, second] = named ? '+-' : '-+';
            go({[key]: (view[key] === first + title ? second : first) + title}, {replace: true});
          }),
    ),
  );
  const body = element('tbody');
  const footer = element('p.footer');
  const section = element(
    `section.card.sheet.${sheet.sequence ? 'sequence' : ''}`,
    element('h2', sheet.title),
    element(
      'div.scroll',
      {tabindex: 0, role: 'region', 'aria-label': sheet.title},
      element('table', element('thead', element('tr', headings)), body),
    ),
    footer,
  );

  let showsAll = false;
  const fill = () => {
    const passes = currentFilter();
    let matching = groups.filter(({text, modules}) => passes(text, modules));
    const position = columns.findIndex(({title}) => title === view[key]?.slice(1));
    headings.forEach((heading) => heading.removeAttribute('aria-sort'));
    if (position >= 0 && !sheet.sequence) {
      const ascending = view[key][0] !== '-';
      headings[position].setAttribute('aria-sort', ascending ? 'ascending' : 'descending');
      matching = sorted(matching, columns[position], ascending);
    }
    const listed = showsAll || isPrinting ? matching : matching.slice(0, ROWS_AT_FIRST);
    refill(
      body,
      listed.map(({rows}) => rows.map((row) => tableRow(row, columns, sheet.sequence))),
    );
    refill(
      footer,
      listed.length < matching.length &&
        button(`Show all ${formatCount(matching.length)}`, () => {
          showsAll = true;
          fill();
        }),
      matching.length < groups.length &&
        ` The filter hides ${formatCount(groups.length - matching.length)}.`,
      sheet.omitted &&
        ` The page has no room for ${counted(sheet.omitted, 'more row')}` +
          ', with the shortest times or the least change. The text with --verbose has all.',
    );
    section.hidden = matching.length === 0 && !sheet.omitted;
  };
  watch(['name', 'module', key], fill);
  // These follow the listeners that set isPrinting.
  addEventListener('beforeprint', fill);
  addEventListener('afterprint', fill);
  return section;
}
