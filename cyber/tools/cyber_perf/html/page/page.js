// Puts the page together.

function header() {
  return element(
    'header',
    element('div', element('h1', page.title), element('small', page.summary)),
    page.figures.map(({label, text, alarming}) =>
      element('div.figure', element(alarming ? 'b.problem' : 'b', text), element('small', label)),
    ),
    page.selection && element('p.selection', {role: 'note'}, page.selection),
  );
}

function filterControls() {
  const name = element('input', {
    type: 'search',
    placeholder: 'Filter by name',
    'aria-label': 'Filter by name',
  });
  name.oninput = () => go({name: name.value}, {replace: true});
  const module = element(
    'select',
    {'aria-label': 'Filter by module'},
    element('option', {value: ''}, 'All modules'),
    page.modules.map((each) => element('option', {value: each.name}, each.name)),
  );
  module.onchange = () => go({module: module.value});
  watch(['name', 'module'], () => {
    name.value = view.name ?? '';
    module.selectedIndex = page.modules.findIndex((each) => each.name === view.module) + 1;
  });
  return [name, page.modules.length > 1 && module];
}

function zoomControls() {
  const range = element('output');
  watch(['from', 'to'], () => refill(range, formatRange(...zoomWindow())));
  return element(
    'div.zoom',
    {role: 'group', 'aria-label': 'Zoom'},
    button('+', () => zoomBy(1 / 2, shown().at_us), {'aria-label': 'Zoom in'}),
    button('−', () => zoomBy(2), {'aria-label': 'Zoom out'}),
    button('All', () => zoomBy(Infinity), {'aria-label': 'Show all of the time'}),
    range,
  );
}

// Says what the filter and the zoom do not change, and how to get more detail.
function viewNote() {
  const note = element('div.card.view-note');
  watch(['from', 'to', 'name', 'module'], () => {
    const [from, to] = zoomWindow();
    const isZoomed = from > page.begin_us || to < page.end_us;
    note.hidden = !isZoomed && !isFiltered();
    refill(
      note,
      isFiltered() &&
        element('p', 'A filter is set. It narrows the picture, the loads and the tables.'),
      isZoomed && [
        element(
          'p',
          'Only the charts over time are zoomed. For the figures of ',
          `${formatRange(from, to)}, and finer steps:`,
        ),
        command(
          `cyber_perf report --from=${seconds(from)}s --to=${seconds(to)}s ` +
            `--out=zoomed.html ${page.same_names}`,
        ),
      ],
    );
  });
  return note;
}

function findings() {
  return element(
    'section.card',
    {id: 'findings'},
    element('h2', 'Findings'),
    element(
      'ul.findings',
      page.findings.map(({tag, text, command: line, link}) =>
        element(
          'li',
          element(`span.tag.${tag}`, tag),
          element(
            'div',
            text,
            ' ',
            link &&
              linkToSubject(
                element('a', link.at_us === undefined ? 'Show its charts' : 'Show its way'),
                page.subjects[link.subject ?? 0],
                link,
              ),
            line && command(line),
          ),
        ),
      ),
    ),
  );
}

function closing() {
  return element(
    'section.card',
    {id: 'notes'},
    element('h2', 'Notes'),
    page.suggestions.length > 0 && [
      element('p', 'Chains that this trace suggests:'),
      page.suggestions.map(command),
    ],
    page.notes.map((note) => element('p', note)),
    element(
      'p.muted.keys',
      'In a chart, the arrow keys, Home and End read its values, H goes to the highest, ',
      'and Enter opens it. Drag across a chart over time to zoom, or press +, − or 0. ',
      'The address keeps the view.',
    ),
  );
}

const panel = page.subjects.length > 0 && subjectSections();
const loads = loadSection();
document.body.append(
  header(),
  element(
    'nav',
    {'aria-label': 'Filter and zoom'},
    filterControls(),
    page.end_us > 0 && zoomControls(),
  ),
  element(
    'main',
    findings(),
    element('div.split', graph.nodes.length > 0 && graphSection(), panel?.main),
    viewNote(),
    panel?.more,
    loads.section,
    page.sheets.map(sheetSection),
    closing(),
  ),
);
if (panel) {
  panel.start();
  loads.start();
  // Whoever is sent a view wants to see that first.
  if (view.show && performance.getEntriesByType('navigation')[0]?.type === 'navigate') {
    revealSubject();
  }
}
