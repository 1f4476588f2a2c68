// Words and elements. Whatever comes from a trace reaches the page through
// element() or svg(), as a text node. The formats are those of base/text.cc.

// toFixed() rounds an exact tie up, where printf rounds it to the even digit.
function fixed(value, decimals) {
  const exact = value.toFixed(decimals + 40);
  const cut = exact.slice(0, -40).replace(/\.$/, '');
  const isTie = /^50*$/.test(exact.slice(-40));
  return isTie && cut.at(-1) % 2 === 0 ? cut : value.toFixed(decimals);
}

function threeDigits(value) {
  const size = Math.abs(value);
  return fixed(value, size < 9.995 ? 2 : size < 99.95 ? 1 : 0);
}

function formatDuration(ns) {
  if (Math.abs(ns) < 1000) {
    return `${Math.round(ns)} ns`;
  }
  let [value, unit] = [ns / 1000, 0];
  for (; unit < 2 && Math.abs(value) >= 999.5; ++unit) {
    value /= 1000;
  }
  return `${threeDigits(value)} ${['us', 'ms', 's'][unit]}`;
}

function formatRate(hz) {
  return hz >= 999.5e3
    ? `${threeDigits(hz / 1e6)} MHz`
    : hz >= 999.5
      ? `${threeDigits(hz / 1e3)} kHz`
      : `${threeDigits(hz)} Hz`;
}

function formatShare(share) {
  return share === 0 ? '0%' : share < 0.0001 ? '<0.01%' : `${threeDigits(share * 100)}%`;
}

const formatCount = (count) => count.toLocaleString('en-US');
const counted = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

const seconds = (us) => (us / 1e6).toFixed(6);
// It is cut off at the millisecond, not rounded.
const formatOffset = (us) => `${us < 0 ? '' : '+'}${seconds(us).slice(0, -3)} s`;

function formatRange(fromUs, toUs) {
  const format = toUs - fromUs < 10000 ? (us) => `+${seconds(us)} s` : formatOffset;
  return `${format(fromUs)} to ${format(toUs)}`;
}

const UNIT_SIZES = {us: 1e3, ms: 1e6, s: 1e9, kHz: 1e3, MHz: 1e6};

// Returns the first figure in a text, in the smallest of its units, or null.
// A factor such as "x2.5" counts as the rise in percent.
function parseFigure(text) {
  const [, factor, digits, unit] = text.match(/(x?)(-?\d[\d,]*\.?\d*) ?(\w*)/) ?? [];
  const number = digits?.replaceAll(',', '');
  return !digits ? null : factor ? (number - 1) * 100 : number * (UNIT_SIZES[unit] ?? 1);
}

const shellWord = (text) =>
  /^[\w/.,:=+-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

const shortened = (name, length) => (name.length > length ? `…${name.slice(1 - length)}` : name);

// An object among `children` holds attributes. Lists are flattened, and what is
// false or empty is left out.
function filled(node, classes, children) {
  node.classList.add(...classes.filter(Boolean));
  for (const child of children.flat(Infinity).filter(Boolean)) {
    if (child.constructor === Object) {
      Object.entries(child).forEach(([name, value]) => node.setAttribute(name, value));
    } else {
      node.append(child);
    }
  }
  return node;
}

// element('a.chip', {href}, 'text')
function element(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  return filled(document.createElement(tag), classes, children);
}

function svg(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  return filled(document.createElementNS('http://www.w3.org/2000/svg', tag), classes, children);
}

function refill(node, ...children) {
  node.replaceChildren();
  return filled(node, [], children);
}

function button(text, onclick, ...more) {
  return Object.assign(element('button', text, more), {onclick});
}

const card = (title, ...children) => element('div.card', title && element('h3', title), children);
const command = (text) => element('code.command', text);

// Returns a bar from `begin` to `end`, where `whole` is the width of its parent.
function bar(selector, begin, end, whole, title) {
  const [left, right] = [begin, end].map((edge) => 100 * Math.min(Math.max(edge / whole, 0), 1));
  return element(
    selector,
    {style: `left: ${left}%; width: ${Math.max(right - left, 0)}%`},
    title && {title},
  );
}

const sum = (values) => values.reduce((total, value) => total + value, 0);
const highest = (items, score) =>
  items.reduce((best, item) => (score(item) > score(best) ? item : best), items[0]);
