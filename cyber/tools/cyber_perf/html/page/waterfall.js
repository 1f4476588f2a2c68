// One message or one run: its steps, its cause, and what ran beside it.

// Steps of one colour ask for the same kind of remedy.
const STEP_GROUPS = [
  ['moving', 'transport', ['TRANSPORT']],
  ['working', 'working', ['COMPUTING', 'RUNNING']],
  ['denied', 'denied a CPU', ['PREEMPTED', 'PROCESSOR', 'WORKER', 'STOPPED']],
  ['blocked', 'blocked', ['BLOCKED', 'OFF_CPU', 'SERVICE', 'SUSPENDED']],
  ['queued', 'waiting its turn', ['QUEUE', 'NEXT_TICK', 'OVERRUN']],
  ['unknown', 'not divided', ['UNDIVIDED']],
];
const groupOf = ({kind}) =>
  STEP_GROUPS.find(([, , kinds]) => kinds.includes(kind)) ?? STEP_GROUPS.at(-1);

const momentOf = ({at_us = 0, seq, total_ns = 0}) => ({at_us, seq, length_ns: total_ns});

// Returns the waterfall of a moment, if the page holds it. With a length, the
// moment is when it was sent or due. Without, it is a moment of its work. A moment
// may also be a seq alone, for the first way that the message took.
function findWaterfall(subject, {at_us, seq, length_ns}) {
  const held = (subject.details?.waterfalls ?? []).filter((waterfall) => {
    const {at_us: due = 0, begin_us: begin = 0, total_ns: total = 0} = waterfall;
    if (seq !== undefined && waterfall.seq !== seq) {
      return false;
    }
    return at_us === undefined
      ? !waterfall.reuse
      : length_ns !== undefined
        ? due === at_us && total === length_ns
        : begin === at_us || (begin < at_us && at_us < due + total / 1000);
  });
  // Without a seq, a run comes before the callback that lies in it.
  return highest(
    held,
    (waterfall) => (waterfall.seq === seq) * 2 + ((waterfall.begin_us ?? 0) === at_us),
  );
}

// A seq may come again, reach several readers, or share its time with a run.
function explainCommand({kind, name}, {at_us, seq, length_ns}) {
  return [
    `cyber_perf explain --${kind === 'CHAIN' ? 'chain' : 'name'}=${shellWord(name)}`,
    seq !== undefined && `--seq=${seq}`,
    at_us >= 0 && `--at=${seconds(at_us)}s`,
    length_ns !== undefined && `--took=${(length_ns / 1e6).toFixed(6)}ms`,
    page.same_time,
  ]
    .filter(Boolean)
    .join(' ');
}

// Returns each step with the times, from the start, between which it is drawn.
function placedSteps({steps = []}) {
  let reached = 0;
  return steps.map(({length_ns = 0, ...step}) => ({
    ...step,
    length_ns,
    begin: reached,
    end: (reached += length_ns),
  }));
}

const stepBar = (step, whole) =>
  bar(
    `i.span.${groupOf(step)[0]}`,
    step.begin,
    step.end,
    whole,
    `${step.stage}: ${step.title}, ${formatDuration(step.length_ns)}`,
  );

function barRow(selector, label, time, usual, ...bars) {
  return element(
    selector,
    element('th', {scope: 'row'}, label),
    element('td', time),
    element('td.muted', usual),
    element('td.track', bars),
  );
}

const headingRow = (selector, ...text) =>
  element(selector, element('th', {colspan: 4, scope: 'rowgroup'}, text));

// A stage of one step, such as a transport, takes only one row.
function stepRows(waterfall, whole) {
  return placedSteps(waterfall).map((step, index, steps) => {
    const isFirst = step.stage !== steps[index - 1]?.stage;
    const isAlone = isFirst && step.stage !== steps[index + 1]?.stage;
    return [
      isFirst && !isAlone && headingRow('tr.stage', step.stage),
      barRow(
        `tr.step.${isAlone ? 'stage' : ''}.${step.cause ? 'cause' : ''}`,
        [
          isAlone && [element('b', step.stage), ' '],
          step.title,
          step.cause && element('span.tag.PROBLEM', 'cause'),
        ],
        formatDuration(step.length_ns),
        step.usual_ns ? formatDuration(step.usual_ns) : '-',
        stepBar(step, whole),
        step.usual_ns && bar('i.usual', step.begin, step.begin + step.usual_ns, whole),
      ),
    ];
  });
}

// Returns the row, after its likely time on a CPU. Its figures are the time
// within the waterfall, and the share of the whole runs that was on a CPU.
function laneRow({task, place, on_the_way, edges_ns, cpu_ns = 0}, total, whole) {
  const runs = edges_ns.flatMap((edge, i) => (i % 2 ? [] : [[edge, edges_ns[i + 1]]]));
  const within = sum(runs.map(([begin, end]) => Math.min(end, total) - Math.max(begin, 0)));
  const share = cpu_ns < 0 ? 1 : cpu_ns / Math.max(sum(runs.map(([begin, end]) => end - begin)), 1);
  const style = `i.span.${on_the_way ? 'own' : 'other'}.${share < 0.1 ? 'idle' : ''}`;
  return [
    within * share,
    barRow(
      'tr.lane',
      [task, element('small', place)],
      formatDuration(within),
      cpu_ns >= 0 && `${Math.round(share * 100)}% CPU`,
      runs.map(([begin, end]) =>
        bar(style, begin, end, whole, `${task} ran for ${formatDuration(end - begin)}`),
      ),
    ),
  ];
}

const LANES_AT_FIRST = 6;

function laneRows({lanes = [], more_runs, placed, resolution_ns, total_ns = 0}, whole) {
  const rowsOf = (chosen) =>
    chosen
      .map((lane) => laneRow(lane, total_ns, whole))
      .sort(([a], [b]) => b - a)
      .map(([, row]) => row);
  const others = rowsOf(lanes.filter(({on_the_way}) => !on_the_way));
  const own = rowsOf(lanes.filter(({on_the_way}) => on_the_way));
  const rest = others.splice(LANES_AT_FIRST);
  const more = headingRow(
    'tr.more',
    button(`Show ${rest.length} more`, () => more.replaceWith(...rest)),
  );
  const title = placed ? 'What else ran on those processors' : 'What else ran in those processes';
  return (
    resolution_ns && [
      headingRow(
        'tr.part',
        title,
        element(
          'small',
          others.length > 0 && 'A bar is a whole run, with its time off the CPU. ',
          more_runs
            ? `The page leaves out ${counted(more_runs, 'shorter run')}.`
            : `${others.length > 0 ? '' : 'None was found. '}Untraced threads are missing, ` +
                `and runs under ${formatDuration(resolution_ns)} may be.`,
        ),
      ),
      others,
      rest.length > 0 && more,
      own.length > 0 && [headingRow('tr.part', 'Where its own tasks ran'), own],
    ]
  );
}

function waterfallView(subject, waterfall) {
  const {headline, sentences, steps_title, total_ns = 0, usual_ns = 0} = waterfall;
  const usual = subject.details.waterfalls.find(
    (other) =>
      other.usual &&
      other !== waterfall &&
      (other.seq === undefined) === (waterfall.seq === undefined),
  );
  const whole = Math.max(total_ns, usual?.total_ns ?? 0, 1);
  const strip = (of) => placedSteps(of).map((step) => stepBar(step, whole));
  const groups = new Set([waterfall, usual ?? {}].flatMap(({steps = []}) => steps.map(groupOf)));
  const next = waterfall.reuse && {seq: `${BigInt(waterfall.seq) + 1n}`};
  return [
    element('h3.headline', headline),
    sentences.map((sentence) => element('p', sentence)),
    next && element('p', linkTo(element('a', 'Show the next message'), showing(subject, next))),
    element(
      'table.bars.waterfall',
      element('caption', steps_title),
      element(
        'tr',
        ['Step', 'Time', 'Usual'].map((text) => element('th', {scope: 'col'}, text)),
        element(
          'th.scale',
          {scope: 'col'},
          element('span', '0'),
          element('span', formatDuration(whole)),
        ),
      ),
      barRow(
        'tr.total',
        'total',
        formatDuration(total_ns),
        formatDuration(usual_ns),
        strip(waterfall),
      ),
      usual &&
        barRow(
          'tr.total',
          linkTo(element('a', 'a usual one'), showing(subject, momentOf(usual))),
          formatDuration(usual.total_ns ?? 0),
          '',
          strip(usual),
        ),
      stepRows(waterfall, whole),
      laneRows(waterfall, whole),
    ),
    element(
      'ul.legend',
      STEP_GROUPS.filter((group) => groups.has(group)).map(([name, label]) =>
        element('li', element(`i.${name}`), label),
      ),
      element('li', element('i.usual'), 'usual length'),
    ),
    element('small', 'Within a stage, the kinds of time may have alternated.'),
    command(explainCommand(subject, momentOf(waterfall))),
  ];
}

function momentView(subject, moment) {
  const waterfall = findWaterfall(subject, moment);
  if (waterfall) {
    return waterfallView(subject, waterfall);
  }
  const {at_us, seq} = moment;
  return [
    element(
      'h3.headline',
      `The page does not hold ${seq === undefined ? 'the run' : `seq ${seq}`}` +
        `${at_us === undefined ? '' : ` at ${formatOffset(at_us)}`}.`,
    ),
    element('p', 'This command lays it out from the trace:'),
    command(explainCommand(subject, moment)),
  ];
}
