// The page's data, which page.proto describes, and the view of it. The view
// lives in the address, so it survives a reload and can be sent on:
//
//   name, module     the filter
//   from, to         the zoom, in seconds
//   show             the subject, as in "channel:/lidar"
//   at, seq, length  one of its messages or runs
//   path             the path that is drawn on the graph
//   sortN            the title of the column by which table N is sorted, after + or -

const page = {
  figures: [],
  findings: [],
  suggestions: [],
  notes: [],
  modules: [],
  subjects: [],
  sheets: [],
  incidents: [],
  begin_us: 0,
  end_us: 0,
  ...JSON.parse(document.getElementById('data').textContent),
};
page.subjects = page.subjects.map(({kind = 'CHANNEL', title, ...rest}) => ({
  kind,
  title,
  name: title,
  modules: [],
  key: `${kind.toLowerCase()}:${title}`,
  ...rest,
}));
const subjectsByKey = new Map(page.subjects.map((subject) => [subject.key, subject]));

const readView = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
let view = readView();
const watchers = new Set();

// Calls `update` now, and whenever one of `keys` changes. Returns a function
// that ends this.
function watch(keys, update) {
  const watcher = {keys, update};
  watchers.add(watcher);
  update();
  return () => watchers.delete(watcher);
}

function followAddress() {
  const before = view;
  view = readView();
  for (const watcher of [...watchers]) {
    if (watchers.has(watcher) && watcher.keys.some((key) => before[key] !== view[key])) {
      watcher.update();
    }
  }
}
addEventListener('hashchange', followAddress);

// A key whose value is undefined or empty is removed.
function addressWith(changes) {
  const entries = Object.entries({...view, ...changes}).filter(
    ([, value]) => value !== undefined && value !== '',
  );
  return '#' + `${new URLSearchParams(entries)}`.replace(/%2F|%3A|%2C/g, decodeURIComponent);
}

// With `replace`, the Back button passes over this step.
function go(changes, {replace = false} = {}) {
  history[replace ? 'replaceState' : 'pushState'](null, '', addressWith(changes));
  followAddress();
}

// Makes `anchor` a link that changes the view, and then calls `arrive`. With a
// modifier key, it opens in another tab as any link does.
function linkTo(anchor, changes, arrive) {
  const refresh = () => anchor.setAttribute('href', addressWith(changes));
  refresh();
  anchor.onfocus = anchor.onpointerenter = refresh;
  anchor.onclick = (event) => {
    if (!event.ctrlKey && !event.metaKey && !event.shiftKey) {
      event.preventDefault();
      go(changes);
      arrive?.();
    }
  };
  return anchor;
}

// A moment has the fields of a Link.
const showing = (subject, {at_us, seq, length_ns} = {}) => ({
  show: subject.key,
  at: at_us === undefined ? undefined : seconds(at_us),
  seq,
  length: length_ns,
});

const numberIn = (key) =>
  Number.isFinite(parseFloat(view[key])) ? parseFloat(view[key]) : undefined;
const timeIn = (key) => (numberIn(key) === undefined ? undefined : Math.round(numberIn(key) * 1e6));

// Returns the subject in view, and perhaps a moment. At first those are the ones
// of the first finding that has any.
function shown() {
  if (subjectsByKey.has(view.show)) {
    return {
      subject: subjectsByKey.get(view.show),
      at_us: timeIn('at'),
      seq: view.seq?.match(/^\d+$/)?.[0],
      length_ns: numberIn('length'),
    };
  }
  const link = page.findings.find((finding) => finding.link)?.link ?? {};
  return {...link, subject: page.subjects[link.subject ?? 0]};
}

const isFiltered = () => Boolean(view.name || view.module);

// Returns a test for a text and the numbers of its modules. The text must hold
// the filter's name in any case, where * stands for anything.
function currentFilter() {
  const pieces = (view.name ?? '').trim().toLowerCase().split('*');
  const module = page.modules.findIndex(({name}) => name === view.module);
  return (text, modules) => {
    const lower = text.toLowerCase();
    let from = 0;
    return (
      (module < 0 || modules.includes(module)) &&
      pieces.every((piece) => {
        const found = lower.indexOf(piece, from);
        from = found + piece.length;
        return found >= 0;
      })
    );
  };
}

// Returns the times that the charts show, as [from, to].
function zoomWindow() {
  const from = Math.max(timeIn('from') ?? -Infinity, page.begin_us);
  const to = Math.min(timeIn('to') ?? Infinity, page.end_us);
  return from < to ? [from, to] : [page.begin_us, page.end_us];
}

function zoomTo(from, to) {
  const whole = page.end_us - page.begin_us;
  const length = Math.max(Math.round(to - from), 10);
  const begin = Math.min(Math.max(Math.round(from), page.begin_us), page.end_us - length);
  go(
    length >= whole
      ? {from: undefined, to: undefined}
      : {from: seconds(begin), to: seconds(begin + length)},
  );
}

// A factor below 1 zooms in.
function zoomBy(factor, centre = sum(zoomWindow()) / 2) {
  const [from, to] = zoomWindow();
  const half = ((to - from) * factor) / 2;
  zoomTo(centre - half, centre + half);
}

// CSS cannot restyle a chart, so it is drawn again for another theme or a printer.
let isPrinting = false;
const redrawers = new Set();
const darkScheme = matchMedia('(prefers-color-scheme: dark)');

function restyle(printing) {
  isPrinting = printing;
  document.documentElement.dataset.theme = darkScheme.matches && !printing ? 'dark' : 'light';
  redrawers.forEach((redraw) => redraw());
}
restyle(false);
darkScheme.onchange = () => restyle(isPrinting);
addEventListener('beforeprint', () => restyle(true));
addEventListener('afterprint', () => restyle(false));
