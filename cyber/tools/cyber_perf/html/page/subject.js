// The chain, the channel or the task in view, with its charts and its cases.

const subjectHeading = element('h2', {tabindex: -1});

function revealSubject() {
  subjectHeading.focus({preventScroll: true});
  subjectHeading.closest('section').scrollIntoView();
}

const linkToSubject = (anchor, subject, moment) =>
  linkTo(
    anchor,
    {...showing(subject, moment), ...(subject.kind === 'CHAIN' && {path: subject.title})},
    revealSubject,
  );

// Returns a link to each case that the page holds, by its waterfall.
function caseLinks(subject) {
  return new Map(
    (subject.details?.waterfalls ?? []).map((waterfall) => {
      const {at_us = 0, seq, total_ns = 0, usual} = waterfall;
      return [
        waterfall,
        linkTo(
          element(
            'a.chip',
            element('b', formatDuration(total_ns)),
            usual ? ' usual' : ` ${seq === undefined ? `at ${formatOffset(at_us)}` : `seq ${seq}`}`,
          ),
          showing(subject, momentOf(waterfall)),
        ),
      ];
    }),
  );
}

function caseLists(subject, links) {
  const titleOf = ({reuse, seq}) =>
    reuse
      ? 'Oldest data'
      : subject.kind !== 'TASK'
        ? 'Slowest'
        : seq === undefined
          ? 'Runs'
          : 'Callbacks';
  const titles = new Set([...links.keys()].map(titleOf));
  return [...titles]
    .sort()
    .reverse()
    .map((title) =>
      element(
        'p.chips',
        element('span.muted', title),
        [...links].filter(([waterfall]) => titleOf(waterfall) === title).map(([, link]) => link),
      ),
    );
}

function withoutDetails({kind, name}) {
  return card(
    '',
    element('p', 'The page has no room for its charts.'),
    kind !== 'CHANGE' && [
      element('p', 'These commands show them, and its slowest case:'),
      command(`cyber_perf report --name=${shellWord(name)} --out=one.html ${page.same_time}`),
      command(`cyber_perf explain --name=${shellWord(name)} ${page.same_time}`),
    ],
  );
}

// The first chart and the waterfall stand beside the graph, and the other charts
// below both.
function subjectSections() {
  const main = element('section.subject', {id: 'subject'});
  const more = element('section.charts', {id: 'charts'});
  const momentCard = element('div.card', {id: 'moment'});
  let charts = [];
  let links;
  let current;

  const showSubject = (subject) => {
    const {peaks = [], levels = [], histograms = [], breakdowns = []} = subject.details ?? {};
    charts.forEach((chart) => chart.stop());
    const overTime = [
      ...peaks.map((each) => peaksChart(subject, each)),
      ...levels.map((each) => levelsChart(subject, each)),
    ];
    charts = [...overTime, ...histograms.map(histogramChart)];
    links = caseLinks(subject);
    const first = peaks.length > 0 && charts[0];
    refill(
      subjectHeading,
      subject.kind !== 'CHANGE' && element('span.muted', `${subject.kind.toLowerCase()} `),
      subject.kind === 'CHAIN' ? subject.title.replaceAll(',', ' → ') : subject.title,
    );
    refill(
      main,
      subjectHeading,
      !subject.details && withoutDetails(subject),
      first
        ? filled(first.card, [], caseLists(subject, links))
        : links.size > 0 && card('', caseLists(subject, links)),
      momentCard,
    );
    const rest = [
      charts.filter((chart) => chart !== first).map((chart) => chart.card),
      breakdowns.map(breakdownCard),
    ];
    // Without a first chart, the space beside the graph would stay empty.
    refill(more, first && rest);
    filled(main, [], [!first && element('div.charts', rest)]);
    charts.forEach((chart) => chart.start());
  };

  const update = () => {
    const {subject, ...asked} = shown();
    if (subject !== current) {
      showSubject((current = subject));
    }
    const slowest = [...links.keys()].find(({reuse}) => !reuse);
    const moment = (asked.at_us ?? asked.seq) !== undefined ? asked : slowest && momentOf(slowest);
    momentCard.hidden = !moment;
    refill(momentCard, moment && momentView(subject, moment));
    const opened = findWaterfall(subject, moment ?? {});
    for (const [waterfall, link] of links) {
      link.setAttribute('aria-current', waterfall === opened);
    }
  };
  return {main, more, start: () => watch(['show', 'at', 'seq', 'length'], update)};
}

// Timers and spans run inside tasks and inside each other, so their loads do not
// add up.
function loadSection() {
  const section = element('section.charts', {id: 'load'});
  const tasks = page.subjects
    .filter(({kind, details}) => kind === 'TASK' && details?.levels)
    .sort((a, b) => (b.details.load ?? 0) - (a.details.load ?? 0));
  let charts = [];
  const update = () => {
    const passes = currentFilter();
    charts.forEach((chart) => chart.stop());
    charts = [
      ['tasks, stacked', false],
      ['timers and spans', true],
    ].flatMap(([what, onThread]) => {
      const busiest = tasks
        .filter(
          ({title, modules, details}) =>
            Boolean(details.on_thread) === onThread && passes(title, modules),
        )
        .slice(0, SERIES_COLOURS);
      return busiest.length === 0
        ? []
        : busiestChart(`Load of the busiest ${what}; 100% is one processor`, busiest, !onThread);
    });
    refill(
      section,
      charts.map((chart) => chart.card),
    );
    charts.forEach((chart) => chart.start());
  };
  return {section, start: () => watch(['name', 'module'], update)};
}
