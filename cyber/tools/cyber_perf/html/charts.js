// The report's charts, on Chart.js. Each function returns a card, or false if
// there is nothing to draw.

const report = JSON.parse(document.getElementById('report').textContent);

// Stamps have more digits than a Number keeps.
const secondsAt = (stamp) =>
    Number(BigInt(stamp) - BigInt(report.origin_ns)) / 1e9;

const PALETTE = [
  '#3b78e0', '#f0932b', '#22a699', '#d9527c', '#8a63d2', '#7fa832', '#2bb3e0',
  '#b5754a', '#d4b017', '#8793a5',
];
const colour = (index) => PALETTE[index % PALETTE.length];
const themed = (name) =>
    getComputedStyle(document.body).getPropertyValue(name).trim();

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.color = themed('--muted');
Chart.defaults.borderColor = themed('--line');
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Object.assign(Chart.defaults.plugins.legend.labels, {boxWidth: 10, boxHeight: 10});
Chart.defaults.plugins.legend.position = 'bottom';

const tickLabel = (format) => (value) => Number(value) === 0 ?
    '0' : format(value).replace(/\.0+(?!\d)|(\.\d)0(?!\d)/, '$1');
const shortened = (name) => name.length > 44 ? `…${name.slice(-43)}` : name;

function chartCard(title, config) {
  const canvas = element('canvas');
  canvas.setAttribute('role', 'img');
  canvas.setAttribute('aria-label', title);
  // A chart takes its size from the page, which the card has yet to join.
  queueMicrotask(() => new Chart(canvas, config));
  return card(title, element('div.chart', canvas));
}

function replaceCharts(parent, ...children) {
  parent.querySelectorAll('canvas').forEach((c) => Chart.getChart(c)?.destroy());
  parent.replaceChildren(element('div', children));
}

const incidents = [
  ...report.marks.map((mark) => [secondsAt(mark.at_ns), mark.reason]),
  ...report.clock_steps.map((step) => [secondsAt(step.at_ns), 'clock step']),
];

// Draws marks and clock steps across a chart over time.
const incidentLines = {
  id: 'incidents',
  afterDatasetsDraw({ctx, chartArea, scales}) {
    ctx.save();
    ctx.strokeStyle = ctx.fillStyle = themed('--problem');
    ctx.setLineDash([4, 3]);
    let labelledUpTo = -Infinity;
    for (const [seconds, text] of incidents) {
      const x = scales.x.getPixelForValue(seconds);
      if (x < chartArea.left || x > chartArea.right) {
        continue;
      }
      ctx.stroke(new Path2D(`M${x} ${chartArea.top}V${chartArea.bottom}`));
      if (x > labelledUpTo) {
        ctx.fillText(shortened(text), x + 4, chartArea.top + 10);
        labelledUpTo = x + 8 + ctx.measureText(shortened(text)).width;
      }
    }
    ctx.restore();
  },
};

// The steps of a series, from `first` on and `group` at a time, as
// {x, seconds, count, sum, max}.
function steps(series, group = 1, first = 0) {
  const step = series.step_ns / 1e9;
  const origin = secondsAt(series.begin_ns);
  const result = [];
  for (let i = first; i < series.count.length; i += group) {
    const part = (values) => values.slice(i, i + group).map(Number);
    const total = (values) => part(values).reduce((a, b) => a + b, 0);
    const begin = Math.max(origin + i * step, secondsAt(report.begin_ns));
    const end = Math.min(origin + (i + group) * step, secondsAt(report.end_ns));
    result.push({
      x: (begin + end) / 2,
      seconds: end - begin,
      count: total(series.count),
      sum: total(series.sum_ns),
      max: Math.max(...part(series.max_ns)),
    });
  }
  return result;
}

// A sliver at either end of the trace would show a wild rate.
function wholeSteps(series, group, first) {
  const all = steps(series, group, first);
  const longest = Math.max(...all.map((step) => step.seconds));
  return all.filter((step) => step.seconds > longest / 2);
}

function timeChart(title, datasets, format,
                   {stacked = false, legend = datasets.length > 1} = {}) {
  return chartCard(title, {
    type: 'line',
    data: {datasets},
    plugins: [incidentLines],
    options: {
      interaction: {mode: 'index', intersect: false},
      elements: {point: {radius: 0}, line: {borderWidth: 1.5}},
      scales: {
        x: {
          type: 'linear',
          min: secondsAt(report.begin_ns),
          max: secondsAt(report.end_ns),
          grid: {display: false},
          ticks: {
            includeBounds: false,
            maxRotation: 0,
            maxTicksLimit: 9,
            callback: (seconds) => `${+seconds.toFixed(6)} s`,
          },
        },
        y: {
          stacked,
          beginAtZero: true,
          ticks: {maxTicksLimit: 6, callback: tickLabel(format)},
        },
      },
      plugins: {
        legend: {display: legend},
        tooltip: {
          callbacks: {
            title: ([item]) => formatOffset(item.parsed.x),
            label: (item) => `${item.dataset.label}: ${format(item.parsed.y)}`,
          },
        },
      },
    },
  });
}

function line(label, index, points, y, extra) {
  return {
    label: shortened(label),
    data: points.map((point) => ({x: point.x, y: y(point)})),
    borderColor: colour(index),
    backgroundColor: colour(index),
    pointRadius: points.length < 16 ? 2 : 0,
    ...extra,
  };
}

function latencyChart(series) {
  const points = series ? steps(series).filter((step) => step.count > 0) : [];
  const lines = [line('mean', 0, points, (point) => point.sum / point.count)];
  if (points.some((point) => point.count > 1)) {
    lines.push(line('max', 1, points, (point) => point.max));
  } else {
    lines[0].label = 'latency';
  }
  return points.length > 0 &&
      timeChart('Latency over time', lines, formatDuration);
}

function rateChart(series) {
  const counts = (series?.count ?? []).map(Number);
  const total = counts.reduce((sum, count) => sum + count, 0);
  if (total < 2) {
    return false;
  }
  // With few messages to a step, one more or less would look like a swing.
  const first = counts.findIndex(Boolean);
  const active = counts.findLastIndex(Boolean) + 1 - first;
  const group = Math.ceil(Math.min(active * 12 / total, active / 4));
  const corners = wholeSteps(series, group, first).flatMap(
      ({x, seconds, count}) => [-0.5, 0.5].map(
          (side) => ({x: x + side * seconds, rate: count / seconds})));
  return timeChart(
      'Rate over time',
      [line('rate', 2, corners, (corner) => corner.rate,
            {fill: true, backgroundColor: `${colour(2)}30`, pointRadius: 0})],
      formatRate);
}

function activityChart(title, tasks, stacked) {
  const busiest = tasks.filter((task) => task.run_over_time?.count.length)
                      .sort((a, b) => b.load - a.load)
                      .slice(0, PALETTE.length);
  const lines = busiest.map((task, index) => line(
      task.name, index, wholeSteps(task.run_over_time, 4),
      (point) => point.sum / 1e9 / point.seconds,
      stacked && {fill: index ? '-1' : 'origin', backgroundColor: `${colour(index)}b0`}));
  return lines.length > 0 && timeChart(
      `${title}; 100% is one processor`, lines, formatShare,
      {stacked, legend: true});
}

// Joins buckets into at most 48 bars of equal width on a logarithmic scale.
// Times of zero and below share the first.
function histogramBars(buckets) {
  const positive = buckets.filter((bucket) => bucket.low_ns > 0);
  const eighth = (bucket) => {
    const doubling = Math.floor(Math.log2(bucket.low_ns));
    return doubling * 8 + Math.floor((bucket.low_ns / 2 ** doubling - 1) * 8);
  };
  const edge = (index) => 2 ** Math.floor(index / 8) * (1 + index % 8 / 8);
  const bars = [];
  if (positive.length > 0) {
    const [low, high] = [positive[0], positive.at(-1)].map(eighth);
    const width = [1, 2, 4, 8].find((n) => (high - low) / n < 48) ?? 16;
    const first = Math.max(0, Math.min(low - low % width, high - 8));
    for (let i = first; i <= Math.max(high, first + 16); i += width) {
      const [from, to] = [edge(i), edge(i + width)].map(formatDuration);
      bars.push({label: from, range: `${from} to ${to}`, count: null});
    }
    for (const bucket of positive) {
      bars[Math.floor((eighth(bucket) - first) / width)].count +=
          Number(bucket.count);
    }
  }
  const rest = buckets.filter((bucket) => bucket.low_ns <= 0)
                   .reduce((sum, bucket) => sum + Number(bucket.count), 0);
  return rest ? [{label: '≤ 0', range: '0 or less', count: rest}, ...bars] : bars;
}

function histogramChart(title, distribution) {
  const bars = histogramBars(distribution?.histogram ?? []);
  return bars.length > 0 && chartCard(title, {
    type: 'bar',
    data: {
      labels: bars.map((bar) => bar.label),
      datasets: [{
        data: bars.map((bar) => bar.count),
        backgroundColor: colour(0),
        categoryPercentage: 1,
        minBarLength: 3,  // The rare cases are the ones looked for.
      }],
    },
    options: {
      interaction: {mode: 'index', intersect: false},
      scales: {
        x: {grid: {display: false}, ticks: {maxRotation: 0, maxTicksLimit: 6}},
        y: {ticks: {maxTicksLimit: 6, precision: 0}},
      },
      plugins: {
        legend: {display: false},
        tooltip: {callbacks: {title: ([item]) => bars[item.dataIndex].range}},
      },
    },
  });
}

// Bars for parts, each [name, distribution], that follow one another.
function breakdownChart(title, parts) {
  const bars = (label, index, field) => ({
    label,
    data: parts.map(([, values]) => Number(values?.[field] ?? 0)),
    backgroundColor: colour(index),
    maxBarThickness: 14,
  });
  return parts.length > 0 && chartCard(title, {
    type: 'bar',
    data: {
      labels: parts.map(([name]) => shortened(name)),
      datasets: [bars('mean', 0, 'mean_ns'), bars('p99', 1, 'p99_ns')],
    },
    options: {
      indexAxis: 'y',
      scales: {
        x: {ticks: {maxRotation: 0, maxTicksLimit: 5, callback: tickLabel(formatDuration)}},
        y: {grid: {display: false}, ticks: {autoSkip: false, font: {size: 11}}},
      },
      plugins: {
        tooltip: {
          callbacks: {
            label: (item) => `${item.dataset.label}: ${formatDuration(item.raw)}`,
          },
        },
      },
    },
  });
}
