// Lays the report out.

const labels = new Map(report.processes.map((p) => [p.path, p.label]));
const measured = (distribution) => distribution?.count > 0;
const sum = (rows, field) => rows.reduce((n, row) => n + Number(row[field]), 0);

// Tasks of one name in different programs get a row each.
const taskRows = report.tasks.flatMap((task) => task.programs.length === 0 ?
    [task] :
    task.programs.map((p) => ({...p, name: `${p.name} in ${p.program}`})));

const consumerRows = report.channels.flatMap(
    ({name, consumers}) => consumers.map((c) => ({...c, channel: name})));

const textColumn = (title, value) => ({title, value, text: true});
const processColumn = (title, field = 'path') =>
    textColumn(title, (row) => labels.get(row[field]) ?? row[field]);
const numberColumn = (title, field, format = formatCount) =>
    ({title, format, value: (row) => Number(row[field])});
const faultColumn = (title, field) =>
    ({...numberColumn(title, field), alarming: true});
const offsetColumn = (title) =>
    ({title, value: (row) => secondsAt(row.at_ns), format: formatOffset});

// Left out where it would be all zeros.
const rareFaultColumn = (rows, title, field) =>
    sum(rows, field) > 0 ? [faultColumn(title, field)] : [];

const percentileColumns = (title, field) =>
    ['p50', 'p99', 'max'].map((statistic, index) => ({
      title: index ? statistic : `${title} ${statistic}`,
      format: formatDuration,
      value: (row) =>
          measured(row[field]) ? Number(row[field][`${statistic}_ns`]) : null,
    }));

// These are for tasks and readers alike.
const hasUsage = (row) => measured(row.cpu_time);
const usageColumns = (rows) => [
  ...percentileColumns('CPU', 'cpu_time'),
  ...percentileColumns('Preempted', 'preempted_time'),
  ...percentileColumns('Blocked', 'blocked_time'),
  ...rows.some((row) => row.blocked_time.count !== row.cpu_time.count) ?
      percentileColumns('Off CPU', 'off_cpu_time') : [],
  ...rareFaultColumn(rows, 'Major faults', 'major_faults'),
  ...rows.some((row) => row.cpu_unseen) ? [{
    title: 'Unmeasured',
    value: (row) => row.cpu_unseen?.share ?? 0,
    format: formatShare,
  }] : [],
];

const worstMessage = ({seq, at_ns}) =>
    `seq ${seq} at ${formatOffset(secondsAt(at_ns))}`;

// For channels and readers alike.
const receiptColumns = (rows) => [
  numberColumn('Received', 'received'),
  {
    ...faultColumn('Lost', 'lost'),
    value: (row) =>
        measured(row.latency) || row.lost > 0 ? Number(row.lost) : null,
  },
  ...rareFaultColumn(rows, 'Maybe lost', 'maybe_lost'),
  ...rareFaultColumn(rows, 'Unpaired', 'unpaired'),
  ...rareFaultColumn(rows, 'Duplicates', 'duplicates'),
  ...sum(rows, 'history') > 0 ? [numberColumn('History', 'history')] : [],
  ...percentileColumns('Latency', 'latency'),
  {
    title: 'Worst',
    value: (row) => measured(row.latency) ? secondsAt(row.worst.at_ns) : null,
    format: (value, row) => worstMessage(row.worst),
  },
];

function section(id, title, subtitle, ...children) {
  const node = element(
      'section', element('h2', title, subtitle && element('small', subtitle)),
      children);
  node.id = id;
  return node;
}

const tableCard = (title, columns, rows) =>
    rows.length > 0 && card(title, table(columns, rows));

const tagged = (tag, text, command) =>
    element('li', element(`span.tag.${tag}`, tag),
        element('span', text, command && element('code.command', command)));

// A table, and under it the details of the selected row. That is at first the
// one that the findings name first, or else the one highest in `rank`.
function tableWithDetails(columns, rows, rank, details) {
  const named = report.findings.map(
      ({subject}) => rows.find((row) => row.name === subject)).find(Boolean);
  const panel = element('div.details');
  const selection = {
    initial: named ?? rows.reduce((a, b) => rank(b) > rank(a) ? b : a),
    show: (row) => replaceCharts(panel, element('h3', row.name), details(row)),
  };
  return [card('', table(columns, rows, selection)), panel];
}

function header() {
  const figure = (label, text, alarming) => element(
      'div', element(alarming ? 'b.problem' : 'b', text),
      element('small', label));
  const lost = sum(report.channels, 'lost');
  const skipped = sum(report.channels, 'skipped');
  const dropped = sum(report.files, 'dropped');
  const origin = new Date(Number(BigInt(report.origin_ns) / 1000000n));
  // The time between two recordings does not count.
  const span = 1e9 * report.recordings.reduce((seconds, recording) => {
    const [begin, end] = ['begin_ns', 'end_ns'].map(
        (edge) => [report, recording].map((of) => secondsAt(of[edge])));
    return seconds + Math.max(0, Math.min(...end) - Math.max(...begin));
  }, 0);
  return element(
      'header',
      element('div', element('h1', 'cyber_perf report'),
              element('small', `Times count from ${origin.toISOString()}`)),
      figure('traced', formatDuration(span)),
      figure('events', formatCount(report.events)),
      figure(report.processes.length === 1 ? 'process' : 'processes',
             formatCount(report.processes.length)),
      figure('messages lost',
             report.channels.some((channel) => measured(channel.latency)) ?
                 formatCount(lost) : 'unknown',
             lost > 0),
      consumerRows.length > 0 &&
          figure('messages skipped', formatCount(skipped), skipped > 0),
      figure('events dropped',
             dropped > 0 || report.files.every((file) => file.has_meta) ?
                 formatCount(dropped) : 'unknown',
             dropped > 0));
}

function findings() {
  const {complete, text} = report.completeness;
  const items = [
    tagged(complete ? 'NOTE' : 'WARNING', text),
    ...report.findings.map(({severity, text, command}, index) =>
      tagged(severity, `${index + 1}. ${text}`, command)),
    ...report.warnings.map((text) => tagged('WARNING', text)),
  ];
  return section('findings', 'Findings', '', card('', element('ul', items)));
}

function marks() {
  return incidents.length > 0 && section(
      'marks', 'Marks and clock steps', 'dashed lines in the charts',
      element(
          'div.row',
          tableCard('Marks', [
            offsetColumn('At'),
            processColumn('Process'),
            textColumn('Reason', (mark) => mark.reason),
          ], report.marks),
          tableCard('Clock steps, kept out of the figures', [
            offsetColumn('At'),
            numberColumn('Step', 'step_ns', formatDuration),
            processColumn('Seen by'),
          ], report.clock_steps)));
}

function chainSection(chain, index) {
  const hopName = (hop) => hop === chain.hops[0] ? hop.to : `→ ${hop.to}`;
  const rows = [
    ...chain.hops.map((hop) => ({
      ...hop, name: hopName(hop), unpaired: hop.unpaired_outputs,
    })),
    {...chain, name: 'End to end: data age', task: '', share: 1},
  ];
  const parts = chain.hops.some((hop) => measured(hop.work)) ?
      [['Queue', 'queue'], ['Work', 'work'], ['Transport', 'transport']] : [];
  const beyond = [
    {name: 'Reaction', task: '', time: chain.reaction},
    ...chain.first_callbacks.map(({task, callback_time}) => (
      {name: 'Before: callback, up to the send', task, time: callback_time})),
    ...chain.last_callbacks.flatMap(({task, queue_time, callback_time}) => [
      {name: 'After: queue', task, time: queue_time},
      {name: 'After: callback', task, time: callback_time},
    ]),
  ].filter((row) => measured(row.time));
  const summary = [
    chain.channels.join(' → '),
    measured(chain.latency) && `worst: ${worstMessage(chain.worst)}`,
    chain.exact && 'exact',
    chain.estimated && 'an estimate',
    chain.lower_bound && 'times are lower bounds',
  ];
  return section(
      `chain-${index}`, 'Chain', summary.filter(Boolean).join(' · '),
      element(
          'div.row',
          breakdownChart('Hops', chain.hops.map((h) => [hopName(h), h.latency])),
          latencyChart(chain.latency_over_time),
          histogramChart('Latency distribution', chain.latency)),
      tableCard('', [
        textColumn('Hop', (row) => row.name),
        textColumn('By task', (row) => row.task),
        numberColumn('Share', 'share', formatShare),
        ...percentileColumns('Latency', 'latency'),
        ...parts.map((part) => percentileColumns(...part)[0]),
        ...rareFaultColumn(rows, 'Unpaired', 'unpaired'),
      ], rows),
      tableCard('', [
        textColumn('Figure', (row) => row.name),
        textColumn('By task', (row) => row.task),
        ...percentileColumns('Time', 'time'),
      ], beyond));
}

function flow() {
  const cards = [
    tableCard('Readers', [
      textColumn('Channel', (row) => row.channel),
      textColumn('Reader', (row) => row.name),
      numberColumn('Callbacks', 'callbacks'),
      faultColumn('Skipped', 'skipped'),
      ...rareFaultColumn(consumerRows, 'Maybe skipped', 'maybe_skipped'),
      ...percentileColumns('Queue', 'queue_time'),
      ...percentileColumns('Callback', 'callback_time'),
    ], consumerRows),
    tableCard('Parts of a callback', [
      textColumn('Channel', (row) => row.channel),
      textColumn('Reader', (row) => row.name),
      ...usageColumns(consumerRows.filter(hasUsage)),
    ], consumerRows.filter(hasUsage)),
    tableCard('Services', [
      textColumn('Service', (row) => row.name),
      numberColumn('Calls', 'calls'),
      ...rareFaultColumn(report.services, 'Unanswered', 'unanswered'),
      ...percentileColumns('Round trip', 'round_trip'),
    ], report.services),
    tableCard('What feeds what', [
      textColumn('From', (edge) => edge.from),
      textColumn('To', (edge) => edge.to),
      textColumn('By task', (edge) => edge.task),
      numberColumn('Messages', 'messages'),
    ], report.edges),
  ];
  return cards.some(Boolean) && section('flow', 'Message flow', '', cards);
}

function channelDetails(channel) {
  const stageName = (stage) => `${stage.from} → ${stage.to}`;
  return element(
      'div.row.pairs',
      latencyChart(channel.latency_over_time),
      histogramChart('Latency distribution', channel.latency),
      rateChart(channel.messages_over_time),
      breakdownChart(
          'Stages', channel.stages.map((s) => [stageName(s), s.latency])),
      tableCard('Readers', [
        processColumn('Process'), ...receiptColumns(channel.readers),
      ], channel.readers),
      tableCard('Longest gaps', [
        numberColumn('Length', 'length_ns', formatDuration),
        numberColumn('After seq', 'after_seq', (_, gap) => gap.after_seq),
        offsetColumn('At'),
      ], channel.gaps));
}

function channels() {
  return report.channels.length > 0 && section(
      'channels', 'Channels', 'click a row for its charts, a heading to sort',
      tableWithDetails([
        textColumn('Channel', (channel) => channel.name),
        numberColumn('Rate', 'rate_hz', formatRate),
        numberColumn('Gaps', 'gap_count'),
        numberColumn('Sent', 'sent'),
        ...receiptColumns(report.channels),
      ], report.channels, (channel) => Number(channel.latency?.max_ns ?? 0),
      channelDetails));
}

function taskDetails(task) {
  return element(
      'div.row', histogramChart('Run time', task.run_time),
      histogramChart('Wait', task.wait),
      histogramChart('Activation: wake-up to the next wait for data',
                     task.activation_time));
}

function tasks() {
  const usageRows = taskRows.filter(hasUsage);
  const handedRows = taskRows.filter((task) => task.handed_over_parts).map(
      ({name, handed_over_parts, handed_over_cpu_load}) =>
          ({...handed_over_parts, name, handed_over_cpu_load}));
  const cpuLoad = {
    title: 'CPU',
    value: (task) => task.cpu_load ?? null,
    format: (load, task) => (task.cpu_unseen ? '≥ ' : '') + formatShare(load),
  };
  const overruns = {
    ...faultColumn('Overruns', 'overruns'),
    value: (task) => task.period_ns > 0 ? Number(task.overruns) : null,
  };
  return taskRows.length > 0 && section(
      'tasks', 'Tasks', '',
      activityChart('Load of the busiest tasks, stacked',
                    taskRows.filter((task) => !task.on_thread), true),
      // These run inside tasks and inside each other, so they do not add up.
      activityChart('Load of the busiest timers and spans',
                    taskRows.filter((task) => task.on_thread), false),
      tableWithDetails([
        textColumn('Task', (task) => task.name),
        numberColumn('Load', 'load', formatShare),
        ...usageRows.length > 0 ? [cpuLoad] : [],
        numberColumn('Runs', 'runs'),
        ...percentileColumns('Run', 'run_time'),
        ...percentileColumns('Wait', 'wait'),
        ...percentileColumns('Activation', 'activation_time'),
      ], taskRows, (task) => task.load, taskDetails),
      tableCard('Parts of a run', [
        textColumn('Task', (task) => task.name),
        ...usageColumns(usageRows),
        ...usageRows.some((task) => task.overruns > 0) ? [overruns] : [],
      ], usageRows),
      tableCard('Parts of the work that a task handed over', [
        textColumn('Task', (row) => row.name),
        numberColumn('CPU load', 'handed_over_cpu_load', formatShare),
        ...usageColumns(handedRows),
      ], handedRows),
      tableCard('Pinned processors', [
        processColumn('Process'),
        numberColumn('Processor', 'id'),
        numberColumn('Busy', 'utilization', formatShare),
        numberColumn('Runs', 'runs'),
        textColumn('Tasks', (processor) => processor.tasks.join(', ')),
      ], report.processors));
}

function sources() {
  const suggestions = report.suggested_chains.filter(
      ({name}) => !report.chains.some((chain) => chain.channels.join() === name));
  return section(
      'trace', 'About this trace', '',
      tableCard('', [
        textColumn('File', (file) => file.path),
        processColumn('Process', 'process'),
        numberColumn('Events', 'events'),
        {
          ...faultColumn('Dropped', 'dropped'),
          value: (file) => file.has_meta ? Number(file.dropped) : null,
        },
        faultColumn('Bad lines', 'bad_lines'),
        ...rareFaultColumn(report.files, 'Damaged bytes', 'damaged_bytes'),
      ], report.files),
      tableCard('Stops: no thread of the process ran', [
        processColumn('Process'),
        faultColumn('Stops', 'stops'),
        numberColumn('Longest', 'length_ns', formatDuration),
        offsetColumn('At'),
      ], report.processes.filter((process) => process.longest_stop).map(
          ({stops, longest_stop}) => ({...longest_stop, stops}))),
      suggestions.length > 0 && card(
          'Chains that it suggests, for --chain',
          element('ul', suggestions.map(
              ({name, guess}) => element(
                  'li', element('code', name),
                  guess && element('small', ' a guess from timing alone'))))),
      element('ul.muted', report.notes.map((note) => element('li', note))));
}

document.body.append(
    header(),
    element('main', findings(), marks(), report.chains.map(chainSection),
            channels(), flow(), tasks(), sources()));
