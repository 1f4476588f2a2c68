// What all charts have in common, and those of distributions. Chart.js draws
// them. Their values are read out in a line below, by pointer or by key.

const themed = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
const SERIES_COLOURS = 8;
const colour = (index) => themed(`series-${index % SERIES_COLOURS}`);

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.events = [];
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Chart.defaults.plugins.legend.display = false;
Chart.defaults.plugins.tooltip.enabled = false;

const withoutZeros = (format) => (value) =>
  Number(value) === 0 ? '0' : format(value).replace(/\.0+(?!\d)|(\.\d)0(?!\d)/, '$1');

function axis({ticks, grid, ...rest}) {
  return {
    ticks: {color: themed('muted'), maxRotation: 0, autoSkipPadding: 18, ...ticks},
    grid: {color: themed('line'), borderColor: themed('line'), ...grid},
    ...rest,
  };
}

// Takes pairs of a colour's number and a label.
const legend = (entries) =>
  element(
    'ul.legend',
    entries.map(([index, label]) =>
      element(
        'li',
        element('i', {style: `background: var(--series-${index % SERIES_COLOURS})`}),
        label,
      ),
    ),
  );

// A chart whose points can be read one by one.
class ReadableChart {
  // `plot` returns {type, data, scales, points}. A point is {x, y, text, open},
  // where `open` is optional. They are in the order of x.
  constructor(title, plot, plugins = []) {
    this.plot = plot;
    this.plugins = [...plugins, {id: 'ring', afterDraw: () => this.drawRing()}];
    this.points = [];
    this.emptyText = 'Nothing is known of this time.';
    this.canvas = element('canvas', {tabindex: 0, role: 'application', 'aria-label': title});
    this.readout = element('p.readout', {'aria-live': 'polite'});
    this.card = card(title, element('div.chart', this.canvas), this.readout);
    this.redraw = () => this.draw();
    this.canvas.onpointermove = (event) => this.read(this.nearest(event));
    this.canvas.onpointerleave = () => this.canvas.matches(':focus') || this.read();
    this.canvas.onclick = (event) => this.read(this.nearest(event))?.open?.();
    this.canvas.onfocus = () => this.read(this.current ?? this.top());
    this.canvas.onblur = () => this.read();
    this.canvas.onkeydown = (event) => {
      const action = !event.ctrlKey && !event.metaKey && !event.altKey && this.keys()[event.key];
      if (action) {
        event.preventDefault();
        action();
      }
    };
  }

  // A chart takes its size from the page, so its card must be there by now.
  start() {
    redrawers.add(this.redraw);
    this.draw();
  }

  stop() {
    redrawers.delete(this.redraw);
    this.chart.destroy();
  }

  keys() {
    const step = (by) => () =>
      this.read(this.points[this.points.indexOf(this.current) + by] ?? this.current ?? this.top());
    return {
      ArrowLeft: step(-1),
      ArrowRight: step(1),
      Home: () => this.read(this.points[0]),
      End: () => this.read(this.points.at(-1)),
      h: () => this.read(this.top()),
      H: () => this.read(this.top()),
      Enter: () => this.current?.open?.(),
    };
  }

  draw() {
    const {type, data, scales, points} = this.plot();
    this.points = points;
    if (this.chart) {
      Object.assign(this.chart, {data, options: {scales}}).update();
    } else {
      this.chart = new Chart(this.canvas, {type, data, options: {scales}, plugins: this.plugins});
    }
    const before = this.current;
    this.read(before && highest(points, ({x}) => -Math.abs(x - before.x)));
  }

  top() {
    return highest(this.points, ({y}) => y);
  }

  pixelOf({x, y}) {
    const {scales} = this.chart;
    return [scales.x.getPixelForValue(x), scales.y.getPixelForValue(y)];
  }

  // Among points that crowd each other, the height of the pointer decides.
  nearest({offsetX, offsetY}) {
    return highest(this.points, (point) => {
      const [x, y] = this.pixelOf(point);
      return -Math.hypot(x - offsetX, (y - offsetY) / 5);
    });
  }

  // Without a point, it reads out the highest.
  read(point) {
    this.current = point;
    this.readout.textContent =
      point?.text ?? (this.top() ? `Highest: ${this.top().text}` : this.emptyText);
    this.canvas.classList.toggle('opens', Boolean(point?.open));
    this.chart.draw();
    return point;
  }

  drawRing() {
    if (this.current && this.chart) {
      const {ctx} = this.chart;
      ctx.save();
      ctx.strokeStyle = themed('ink');
      ctx.lineWidth = 1.5;
      ctx.beginPath();
      ctx.arc(...this.pixelOf(this.current), 5, 0, 2 * Math.PI);
      ctx.stroke();
      ctx.restore();
    }
  }
}

// Joins the bins of some runs into at most 40 bars, each {label, range, counts}.
function histogramBars(runs) {
  const edge = (bin) => formatDuration(2 ** Math.floor(bin / 8) * (1 + (bin % 8) / 8));
  const binned = runs.filter(({counts}) => counts);
  const bars = [];
  if (runs.some(({least}) => least)) {
    bars.push({label: '0', range: 'Under 8 ns', counts: runs.map(({least = 0}) => least)});
  }
  if (binned.length > 0) {
    const low = Math.min(...binned.map(({first}) => first));
    const high = Math.max(...binned.map(({first, counts}) => first + counts.length));
    const width = [1, 2, 4, 8].find((bins) => (high - low) / bins < 40) ?? 16;
    const start = Math.min(low - (low % width), high - 8);
    for (let bin = start; bin < Math.max(high, start + 16); bin += width) {
      bars.push({
        label: edge(bin),
        range: `${edge(bin)} to ${edge(bin + width)}`,
        counts: runs.map(({first = 0, counts = []}) =>
          sum(counts.slice(Math.max(bin - first, 0), Math.max(bin + width - first, 0))),
        ),
      });
    }
  }
  return bars;
}

// Two runs may differ in length, so they are overlaid as shares of their samples.
function histogramChart({title, runs}) {
  const bars = histogramBars(runs);
  const isPair = runs.length > 1;
  const totals = runs.map((_, run) => sum(bars.map(({counts}) => counts[run])));
  const heightOf = (count, run) => (isPair && count ? count / totals[run] : count);
  const describe = ({range, counts}) =>
    `${range}: ` +
    (isPair
      ? counts
          .map((count, run) => `${formatShare(heightOf(count, run))} ${['before', 'after'][run]}`)
          .join(', ')
      : `${formatCount(counts[0])} of ${formatCount(totals[0])}`);
  const chart = new ReadableChart(`Distribution: ${title}`, () => ({
    type: 'bar',
    data: {
      labels: bars.map(({label}) => label),
      datasets: runs.map((_, run) => ({
        data: bars.map(({counts}) => heightOf(counts[run], run) || null),
        backgroundColor: colour(run) + (isPair ? '99' : ''),
        grouped: false,
        categoryPercentage: 1,
        minBarLength: 3, // The rare cases are the ones looked for.
      })),
    },
    scales: {
      x: axis({grid: {display: false}}),
      y: axis({
        ticks: isPair
          ? {maxTicksLimit: 5, callback: withoutZeros(formatShare)}
          : {maxTicksLimit: 5, precision: 0},
      }),
    },
    points: bars
      .map((each, x) => ({x, y: Math.max(...each.counts.map(heightOf)), text: describe(each)}))
      .filter(({y}) => y > 0),
  }));
  if (isPair) {
    chart.card.append(legend(runs.map(({label}, run) => [run, label])));
  }
  return chart;
}

// This is plain HTML, so that long names wrap and every value is written out.
function breakdownCard({title, parts}) {
  const whole = Math.max(...parts.flatMap(({mean_ns = 0, p99_ns = 0}) => [mean_ns, p99_ns]), 1);
  return card(
    title,
    element(
      'table.bars.breakdown',
      element(
        'tr',
        ['Part', 'Mean', 'p99', ''].map((text) => element('th', {scope: 'col'}, text)),
      ),
      parts.map(({name, mean_ns = 0, p99_ns = 0}) =>
        element(
          'tr',
          element('th', {scope: 'row'}, name),
          element('td', formatDuration(mean_ns)),
          element('td', formatDuration(p99_ns)),
          element('td.track', bar('i.span', 0, mean_ns, whole), bar('i.usual', 0, p99_ns, whole)),
        ),
      ),
    ),
  );
}
