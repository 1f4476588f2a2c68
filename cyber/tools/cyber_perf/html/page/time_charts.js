// The charts over time, which all show the same window of it.

// A chart has at most about this many points.
const POINTS_ACROSS = 240;

// Shades the breaks, and draws the marks and the clock steps across a chart.
function drawBackground({ctx, chartArea: {left, right, top, bottom}, scales}, breaks) {
  const labelled = [];
  const label = (text, x, y) => {
    const width = ctx.measureText(text).width;
    const from = Math.max(Math.min(x + 4, right - width), left);
    if (!labelled.some((other) => other.y === y && from < other.to && from + width > other.from)) {
      ctx.fillText(text, from, y);
      labelled.push({y, from: from - 8, to: from + width + 8});
    }
  };
  ctx.save();
  ctx.font = `11px ${Chart.defaults.font.family}`;
  for (const {begin_us = 0, end_us, text, unseen} of breaks) {
    const from = Math.max(scales.x.getPixelForValue(begin_us), left);
    const to = Math.min(scales.x.getPixelForValue(end_us), right);
    if (from <= to) {
      const ink = themed(unseen ? 'muted' : 'problem');
      ctx.fillStyle = `${ink}26`;
      ctx.fillRect(from, top, Math.max(to - from, 2), bottom - top);
      ctx.fillStyle = ink;
      label(text, from, top + 12);
    }
  }
  ctx.strokeStyle = ctx.fillStyle = themed('concern');
  ctx.setLineDash([4, 3]);
  for (const {at_us = 0, text = ''} of page.incidents) {
    const x = scales.x.getPixelForValue(at_us);
    if (x >= left && x <= right) {
      ctx.stroke(new Path2D(`M${x} ${top}V${bottom}`));
      label(shortened(text, 32), x, top + 26);
    }
  }
  ctx.restore();
}

// Dragging across it zooms in.
class TimeChart extends ReadableChart {
  // `plot(from, to)` returns {datasets, points}.
  constructor(title, plot, {format, breaks = []}) {
    super(title, () => {
      const [min, max] = zoomWindow();
      const {datasets, points} = plot(min, max);
      const notes = breaks
        .filter(({begin_us = 0, end_us}) => end_us > min && begin_us < max)
        .map(({begin_us = 0, end_us, text}) => ({
          x: (Math.max(begin_us, min) + Math.min(end_us, max)) / 2,
          y: 0,
          text: `${formatRange(begin_us, end_us)}: ${text}`,
        }));
      return {
        type: 'line',
        data: {datasets: datasets.map((set) => ({borderWidth: 1.5, pointRadius: 0, ...set}))},
        scales: {
          x: axis({
            type: 'linear',
            min,
            max,
            grid: {display: false},
            ticks: {includeBounds: false, maxTicksLimit: 9, callback: (us) => `${+seconds(us)} s`},
          }),
          y: axis({
            beginAtZero: true,
            grace: '8%',
            ticks: {maxTicksLimit: 5, callback: withoutZeros(format)},
            // One width keeps the times of all charts in line.
            afterFit: (scale) => void (scale.width = 62),
          }),
        },
        points: [...points, ...notes].sort((a, b) => a.x - b.x),
      };
    }, [{id: 'background', beforeDatasetsDraw: (chart) => drawBackground(chart, breaks)}]);
    this.listenForDrags();
  }

  start() {
    redrawers.add(this.redraw);
    this.unwatch = watch(['from', 'to'], this.redraw);
  }

  stop() {
    this.unwatch();
    super.stop();
  }

  keys() {
    const zoomIn = () => zoomBy(1 / 2, this.current?.x);
    const zoomOut = () => zoomBy(2, this.current?.x);
    return {...super.keys(), '+': zoomIn, '=': zoomIn, '-': zoomOut, 0: () => zoomBy(Infinity)};
  }

  listenForDrags() {
    const {canvas} = this;
    const selection = element('div.dragged', {hidden: ''});
    canvas.after(selection);
    let start;
    const span = ({offsetX}) => [start, offsetX].sort((a, b) => a - b);
    const isDrag = ({offsetX}) => start !== undefined && Math.abs(offsetX - start) > 5;
    const end = () => {
      start = undefined;
      selection.hidden = true;
    };
    canvas.onpointerdown = (event) => {
      if (event.button === 0) {
        start = event.offsetX;
        canvas.setPointerCapture(event.pointerId);
      }
    };
    canvas.onpointercancel = end;
    canvas.addEventListener('pointermove', (event) => {
      selection.hidden = !isDrag(event);
      const [from, to] = span(event);
      selection.style.cssText = `left: ${from}px; width: ${to - from}px`;
    });
    const click = canvas.onclick;
    canvas.onclick = (event) => {
      if (isDrag(event)) {
        const [min, max] = zoomWindow();
        zoomTo(
          ...span(event).map((x) =>
            Math.min(Math.max(this.chart.scales.x.getValueForPixel(x), min), max),
          ),
        );
      } else {
        click(event);
      }
      end();
    };
  }
}

// Returns a line through points, which is cut wherever a break lies between two.
function brokenLine(points, breaks) {
  return points.flatMap((point, i) =>
    i > 0 && breaks.some(({begin_us = 0, end_us}) => begin_us < point.x && end_us > points[i - 1].x)
      ? [{x: point.x, y: null}, point]
      : [point],
  );
}

// Each point is a real message or run: the slowest of those that it stands for.
function peaksChart(subject, {title, step_us, at_us, max_ns, seq, count, mean_ns}) {
  const {breaks = []} = subject.details;
  const pointOf = (steps) => {
    const top = highest(steps, (step) => max_ns[step]);
    const moment = {at_us: at_us[top], seq: seq?.[top], length_ns: seq && max_ns[top]};
    const samples = count ? sum(steps.map((step) => count[step])) : steps.length;
    const mean =
      sum(steps.map((step) => (count ? count[step] * mean_ns[step] : max_ns[step]))) / samples;
    return {
      x: at_us[top],
      y: max_ns[top],
      mean: seq && samples > 1 ? mean : undefined,
      isHeld: Boolean(findWaterfall(subject, moment)),
      text:
        `${formatDuration(max_ns[top])}, ${seq ? `seq ${seq[top]}` : 'begun'} at ` +
        formatOffset(at_us[top]) +
        (seq && samples > 1
          ? `; the slowest of ${formatCount(samples)}, ` + `whose mean is ${formatDuration(mean)}`
          : ''),
      open: () => {
        go(showing(subject, moment));
        document.getElementById('moment').scrollIntoView({block: 'nearest'});
      },
    };
  };
  const chart = new TimeChart(
    `${title} over time`,
    (from, to) => {
      const columns = [];
      at_us.forEach((at, step) => {
        if (at >= from && at <= to) {
          (columns[Math.floor(((at - from) / (to - from)) * POINTS_ACROSS)] ??= []).push(step);
        }
      });
      const points = columns.filter(Boolean).map(pointOf);
      const peaks = brokenLine(points, breaks);
      const datasets = [
        {
          data: peaks.map(({x, y}) => ({x, y})),
          borderColor: colour(0),
          borderWidth: 1,
          pointBackgroundColor: peaks.map(({isHeld}) => colour(isHeld ? 1 : 0)),
          pointBorderWidth: 0,
          pointRadius: peaks.map(({isHeld}) => (isHeld ? 4 : 1.5)),
        },
      ];
      if (points.some(({mean}) => mean !== undefined)) {
        datasets.push({
          data: peaks.map(({x, y, mean}) => ({x, y: mean ?? y})),
          borderColor: colour(2),
        });
      }
      return {datasets, points};
    },
    {format: formatDuration, breaks},
  );
  chart.emptyText = `The page keeps the slowest of each ${formatDuration(step_us * 1000)}, and none of those is in view.`;
  chart.card
    .querySelector('h3')
    .after(
      legend([
        [0, 'slowest'],
        ...(seq && (count || seq.length > POINTS_ACROSS) ? [[2, 'mean']] : []),
        [1, 'opens a waterfall'],
      ]),
    );
  return chart;
}

// Returns how many steps to draw as one, when so many are in view. Within a few
// periods, the jitter of one message would look like a swing of the rate.
function rateGrouping({step_us, values}, visible) {
  const known = values.filter((hz) => hz >= 0);
  const period = (1e6 * known.length) / sum(known) / step_us;
  return Math.ceil(Math.max((2 * visible) / POINTS_ACROSS, Math.min(5 * period, visible / 8)));
}

// A steady load swings unless each group holds whole periods, or very many.
function loadGrouping({step_us}, visible, period_us = 0) {
  const period = period_us / step_us;
  const least = Math.ceil(visible / 60);
  if (period === 0 || period > visible / 6) {
    return least;
  }
  const swing = (size) => Math.abs(size - Math.max(Math.round(size / period), 1) * period) / size;
  const sizes = Array.from({length: Math.max(visible / 6 - least, 0) + 1}, (_, i) => least + i);
  return sizes.find((size) => swing(size) < 0.01) ?? highest(sizes, (size) => -swing(size));
}

// Returns the steps from `from` to `to` in groups, each {from, to, value}. The
// value is null if none of its steps has one.
function levelsIn(levels, from, to, period_us) {
  const {unit = 'RATE', begin_us = 0, step_us, values} = levels;
  const visible = (to - from) / step_us;
  const size =
    unit === 'RATE'
      ? rateGrouping(levels, visible)
      : unit === 'LOAD'
        ? loadGrouping(levels, visible, period_us)
        : Math.ceil((2 * visible) / POINTS_ACROSS);
  const groups = [];
  const timeOf = (step) => begin_us + step * step_us;
  for (let step = 0; step < values.length && timeOf(step) < to; step += size) {
    const known = values.slice(step, step + size).filter((value) => value >= 0);
    // The last group may end early, and so hold part of a period.
    if (
      timeOf(step + size) > from &&
      (unit !== 'LOAD' || step === 0 || timeOf(step + size) <= page.end_us)
    ) {
      groups.push({
        from: timeOf(step),
        to: Math.min(timeOf(step + size), page.end_us),
        value: known.length === 0 ? null : sum(known) / (unit === 'COUNT' ? 1 : known.length),
      });
    }
  }
  return groups;
}

const steppedLine = (groups) =>
  groups.flatMap(({from, to, value}) => [
    {x: from, y: value},
    {x: to, y: value},
  ]);

function levelPoint(group, y, text) {
  const [min, max] = zoomWindow();
  const x = (Math.max(group.from, min) + Math.min(group.to, max)) / 2;
  return {x, y, text: `${text} from ${formatRange(group.from, group.to)}`};
}

// Losses are drawn as a running total, since a count for each step would swing.
function levelsChart(subject, levels) {
  const {title, unit = 'RATE', begin_us = 0, step_us, values} = levels;
  const [format, ink] = {
    RATE: [formatRate, 'series-2'],
    LOAD: [formatShare, 'series-4'],
    COUNT: [formatCount, 'problem'],
  }[unit];
  return new TimeChart(
    unit === 'COUNT' ? `${title} so far` : `${title} over time`,
    (from, to) => {
      const groups = levelsIn(levels, from, to, subject.details.period_us);
      let total = sum(values.slice(0, Math.round((groups[0]?.from - begin_us) / step_us)));
      const drawn = groups.map(({value, ...group}) =>
        unit === 'COUNT'
          ? {
              ...group,
              value: (total += value),
              text: `${format(total)} so far, with ${format(value)}`,
            }
          : {...group, value, text: value !== null && format(value)},
      );
      return {
        datasets: [
          {
            data: steppedLine(drawn),
            fill: true,
            borderColor: themed(ink),
            backgroundColor: `${themed(ink)}30`,
          },
        ],
        points: drawn
          .filter(({text}) => text)
          .map((group) => levelPoint(group, group.value, group.text)),
      };
    },
    {format, breaks: subject.details.breaks},
  );
}

// `tasks` have the same steps, and a chart of their load each.
function busiestChart(title, tasks, stacked) {
  const breaks = new Map(
    tasks
      .flatMap(({details}) => details.breaks ?? [])
      .filter(({unseen}) => unseen)
      .map((each) => [`${each.begin_us} ${each.end_us}`, each]),
  );
  const chart = new TimeChart(
    title,
    (from, to) => {
      const loads = tasks.map(({details}) =>
        levelsIn(details.levels[0], from, to, tasks[0].details.period_us),
      );
      const onTop = (groups, index) =>
        groups.map((group, step) => {
          const below = loads.slice(0, index + 1).map((each) => each[step].value);
          return {
            ...group,
            value: loads.every((each) => each[step].value === null) ? null : sum(below),
          };
        });
      return {
        datasets: loads.map((groups, index) => ({
          data: steppedLine(stacked ? onTop(groups, index) : groups),
          borderColor: colour(index),
          ...(stacked && {fill: 'origin', borderWidth: 0, backgroundColor: colour(index)}),
        })),
        points: loads[0].flatMap((group, step) => {
          const known = tasks
            .map(({title: name}, index) => [name, loads[index][step].value])
            .filter(([, load]) => load !== null)
            .sort((a, b) => b[1] - a[1]);
          const heights = known.map(([, load]) => load);
          return known.length === 0
            ? []
            : levelPoint(
                group,
                stacked ? sum(heights) : heights[0],
                known.map(([name, load]) => `${name} ${formatShare(load)}`).join(', '),
              );
        }),
      };
    },
    {format: formatShare, breaks: [...breaks.values()]},
  );
  chart.readout.before(
    legend(tasks.map((task, index) => [index, linkToSubject(element('a.name', task.title), task)])),
  );
  return chart;
}
