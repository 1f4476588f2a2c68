// Text, elements and tables. Whatever comes from a trace reaches the page
// through element(), as a text node.

function threeDigits(value) {
  const size = Math.abs(value);
  return value.toFixed(size < 9.995 ? 2 : size < 99.95 ? 1 : 0);
}

function formatDuration(ns) {
  const [scale, unit] = [[1e9, 's'], [1e6, 'ms'], [1e3, 'µs']].find(
      ([size]) => Math.abs(ns) >= size * 0.9995) ?? [];
  return scale ? `${threeDigits(ns / scale)} ${unit}` : `${Math.round(ns)} ns`;
}

const formatCount = (count) => Number(count).toLocaleString('en-US');
const formatShare = (share) => share ? `${threeDigits(share * 100)}%` : '0%';
const formatRate = (hz) =>
    hz >= 999.5 ? `${threeDigits(hz / 1e3)} kHz` : `${threeDigits(hz)} Hz`;
// Cut off, not rounded, as in the text.
const formatOffset = (seconds) =>
    `${seconds < 0 ? '' : '+'}${seconds.toFixed(9).slice(0, -6)} s`;

// element('div.card', ...children), where a child may be a list, or false.
function element(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  const node = document.createElement(tag);
  node.classList.add(...classes);
  for (const child of children.flat(Infinity).filter(Boolean)) {
    node.append(child);
  }
  return node;
}

const card = (title, ...children) =>
    element('div.card', title && element('h3', title), children);

// A column is {title, value(row), format(value, row), text, alarming}. Its
// value is what it sorts by, and null if there is none.
function tableCell(column, row) {
  const value = column.value(row);
  const cell = element(
      column.text ? 'td.text' : 'td',
      value === null ? '–' : (column.format ?? String)(value, row));
  cell.classList.toggle('problem', Boolean(column.alarming) && value > 0);
  return cell;
}

function sortRows(body, rowOf, column, ascending) {
  const sorted = [...body.rows].sort((left, right) => {
    const a = column.value(rowOf.get(left));
    const b = column.value(rowOf.get(right));
    if (a === null || b === null) {
      return (a === null) - (b === null);
    }
    return (column.text ? a.localeCompare(b) : a - b) * (ascending ? 1 : -1);
  });
  sorted.forEach((line) => body.append(line));
}

// A table that sorts at a click on a heading. With `selection`, which is
// {initial, show(row)}, one row is selected at a time.
function table(columns, rows, selection) {
  const rowOf = new Map(rows.map(
      (row) => [element('tr', columns.map((c) => tableCell(c, row))), row]));
  const body = element('tbody', [...rowOf.keys()]);

  const headings = columns.map((column) => {
    const heading = element(
        column.text ? 'th.text' : 'th', element('button', column.title));
    heading.onclick = () => {
      const order = heading.getAttribute('aria-sort');
      const ascending = order ? order === 'descending' : Boolean(column.text);
      headings.forEach((each) => each.removeAttribute('aria-sort'));
      heading.setAttribute('aria-sort', ascending ? 'ascending' : 'descending');
      sortRows(body, rowOf, column, ascending);
    };
    return heading;
  });

  for (const [line, row] of selection ? rowOf : []) {
    line.tabIndex = 0;
    line.onclick = () => {
      body.querySelector('.selected')?.classList.remove('selected');
      line.classList.add('selected');
      selection.show(row);
    };
    line.onkeydown = (event) => event.key === 'Enter' && line.click();
    if (row === selection.initial) {
      line.click();
    }
  }
  return element(
      'div.scroll',
      element('table', element('thead', element('tr', headings)), body));
}
