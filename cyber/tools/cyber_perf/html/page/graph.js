// The system as a picture, which dagre lays out.

// A picture with more than this is hard to read, and slow to lay out.
const MAX_NODES = 48;
const MAX_MODULE_ARROWS = 40;

const graph = {nodes: [], arrows: [], paths: [], ...page.graph};
graph.nodes = graph.nodes.map((node) => {
  const subject = page.subjects[node.subject];
  return {...node, subject, label: subject?.title ?? node.label, neighbours: []};
});
graph.arrows = graph.arrows.map(({from = 0, to = 0, guess}) => ({
  from: graph.nodes[from],
  to: graph.nodes[to],
  guess,
}));
for (const {from, to} of graph.arrows) {
  from.neighbours.push(to);
  to.neighbours.push(from);
}

const withNeighbours = (nodes) => [...nodes, ...nodes.flatMap(({neighbours}) => neighbours)];
const isMarked = (node) => Boolean(node.lost_messages || node.lost_time);

function chosenPath() {
  const {subject} = shown();
  const named = (name) => graph.paths.find((path) => path.name === name);
  return named(view.path) ?? named(subject?.title) ?? graph.paths[0];
}

// A picture is {nodes, arrows, path, note}, where the path is a list of nodes.
function pictureOfNodes(wanted, path, note) {
  const all = new Set(wanted);
  const nodes = [...all].slice(0, MAX_NODES);
  return {
    nodes,
    arrows: graph.arrows.filter(({from, to}) => nodes.includes(from) && nodes.includes(to)),
    path,
    note: [
      note,
      all.size > nodes.length &&
        `${formatCount(all.size - nodes.length)} more have no room; filter by name to see them.`,
    ],
  };
}

function pictureOfModules(path) {
  const all = page.modules.map(({name, fault, channels = 0}, module) => {
    const members = graph.nodes.filter((node) => node.module === module);
    const losing = (field, what) => {
      const places = members.filter((node) => node[field]).length;
      return places > 0 && `${what} lost in ${counted(places, 'place')}`;
    };
    return {
      label: name,
      opensModule: true,
      caption: `writes ${counted(channels, 'channel')}`,
      lost_messages: fault ?? losing('lost_messages', 'messages'),
      lost_time: losing('lost_time', 'time'),
    };
  });
  const nodes = [...all].sort((a, b) => isMarked(b) - isMarked(a)).slice(0, MAX_NODES);
  const arrows = new Map();
  for (const {from, to} of graph.arrows) {
    if (from.module !== to.module && [from, to].every(({module}) => nodes.includes(all[module]))) {
      const key = `${from.module} ${to.module}`;
      const arrow = arrows.get(key) ?? {from: all[from.module], to: all[to.module], weight: 0};
      arrow.weight += path.includes(from) && path.includes(to) ? graph.arrows.length : 1;
      arrows.set(key, arrow);
    }
  }
  return {
    nodes,
    arrows: [...arrows.values()].sort((a, b) => b.weight - a.weight).slice(0, MAX_MODULE_ARROWS),
    path: path
      .map(({module}) => all[module])
      .filter((node, i, list) => node && node !== list[i - 1]),
    note: [
      'Choose a module to see its tasks and channels.',
      arrows.size > MAX_MODULE_ARROWS &&
        ` Of ${arrows.size} links, those with the most channels are drawn.`,
      all.length > nodes.length && ` ${counted(all.length - nodes.length, 'module')} have no room.`,
    ],
  };
}

// A large system shows its modules, until something in it is chosen.
function currentPicture() {
  const path = (chosenPath()?.nodes ?? []).map((node) => graph.nodes[node]);
  const byInterest = (nodes) => [
    ...nodes.filter((node) => path.includes(node)),
    ...nodes.filter(isMarked),
    ...nodes,
  ];
  if (isFiltered()) {
    const passes = currentFilter();
    const matching = graph.nodes.filter(({label, module}) => passes(label, [module]));
    return pictureOfNodes(
      withNeighbours(byInterest(matching)),
      path,
      matching.length > 0
        ? 'What the filter passes, and its neighbours. '
        : 'Nothing in the picture passes the filter.',
    );
  }
  if (graph.nodes.length <= MAX_NODES) {
    return pictureOfNodes(graph.nodes, path);
  }
  const around = graph.nodes.filter(({subject}) => subject && subject.key === view.show);
  if (around.length > 0 || view.path || subjectsByKey.get(view.show)?.kind === 'CHAIN') {
    const all = linkTo(element('a', 'Show the whole system.'), {show: undefined, path: undefined});
    return pictureOfNodes(withNeighbours(around.length > 0 ? withNeighbours(around) : path), path, [
      all,
      ' ',
    ]);
  }
  return page.modules.length > 1
    ? pictureOfModules(path)
    : pictureOfNodes(withNeighbours(byInterest(graph.nodes)), path);
}

const LINE_HEIGHT = 15;
// A picture wider than this many pixels may be narrower on its side.
const WIDE_PICTURE = 700;
const ruler = element('canvas').getContext('2d');

function widthOf([style, text]) {
  ruler.font = `${style === 'caption' ? '11px' : '600 12px'} ${Chart.defaults.font.family}`;
  return ruler.measureText(text).width;
}

// A channel has only the colour of its writer's module.
const linesOf = ({label, caption, lost_messages, lost_time, module, channel}) =>
  [
    [
      'caption',
      !channel && page.modules.length > 1 && shortened(page.modules[module]?.name ?? '', 36),
    ],
    ['label', shortened(label, 36)],
    ['caption', caption],
    ['problem', lost_messages],
    ['concern', lost_time],
  ].filter(([, text]) => text);

function layOut({nodes, arrows, path}, rankdir) {
  const layout = new dagre.graphlib.Graph().setGraph({
    rankdir,
    nodesep: 14,
    edgesep: 12,
    ranksep: 22,
    marginx: 4,
    marginy: 4,
  });
  nodes.forEach((node, id) => {
    const lines = linesOf(node);
    layout.setNode(`${id}`, {
      node,
      width: Math.max(...lines.map(widthOf)) + 20,
      height: lines.length * LINE_HEIGHT + 8,
    });
  });
  for (const {from, to, guess} of arrows) {
    const isOnPath = path.some((node, i) => node === from && path[i + 1] === to);
    layout.setEdge(`${nodes.indexOf(from)}`, `${nodes.indexOf(to)}`, {
      guess,
      isOnPath,
      weight: isOnPath ? 8 : 1,
    });
  }
  dagre.layout(layout);
  return layout;
}

// Their order gives their colours, so that few in one picture share any.
const modulesIn = ({nodes}) =>
  [...new Set(nodes.map(({module}) => module))].filter((module) => module !== undefined);

function nodeShape({node, x, y, width, height}, picture) {
  const tint = modulesIn(picture).indexOf(node.module);
  const classes = [
    picture.path.includes(node) && 'on-path',
    node.subject && node.subject === shown().subject && 'chosen',
    node.lost_messages ? 'lost-messages' : node.lost_time && 'lost-time',
  ]
    .filter(Boolean)
    .join('.');
  const opens = node.subject || node.opensModule;
  const shape = svg(
    `${opens ? 'a' : 'g'}.node.${classes}`,
    svg('title', node.label),
    svg(
      'rect',
      {x: x - width / 2, y: y - height / 2, width, height, rx: node.channel ? 16 : 3},
      tint >= 0 && {style: `--module: var(--series-${tint % SERIES_COLOURS})`},
    ),
    linesOf(node).map(([style, text], line) =>
      svg(`text.${style}`, {x, y: y - height / 2 + (line + 1) * LINE_HEIGHT}, text),
    ),
  );
  return !opens
    ? shape
    : node.subject
      ? linkToSubject(shape, node.subject)
      : linkTo(shape, {module: node.label});
}

function arrowShape({points, guess, isOnPath}) {
  const middle = (a, b) => `${(a.x + b.x) / 2} ${(a.y + b.y) / 2}`;
  const curves = points
    .slice(1, -1)
    .map((point, i) => `Q${point.x} ${point.y} ${middle(point, points[i + 2])}`);
  const [first, last] = [points[0], points.at(-1)];
  return svg(`path.arrow.${guess ? 'guess' : ''}.${isOnPath ? 'on-path' : ''}`, {
    d: `M${first.x} ${first.y}L${middle(first, points[1])}${curves.join('')}L${last.x} ${last.y}`,
    'marker-end': `url(#${isOnPath ? 'path-head' : 'head'})`,
  });
}

function drawing(picture) {
  let layout = layOut(picture, 'TB');
  if (layout.graph().width > WIDE_PICTURE) {
    layout = highest([layout, layOut(picture, 'LR')], (each) => -each.graph().width);
  }
  const {width, height} = layout.graph();
  return svg(
    'svg',
    {viewBox: `0 0 ${width} ${height}`, role: 'group', 'aria-label': 'The system'},
    {style: `width: clamp(${width * 0.75}px, 100%, ${width}px)`},
    ['head', 'path-head'].map((id) =>
      svg(
        'marker',
        {id, viewBox: '0 0 8 8', refX: 7, refY: 4, orient: 'auto'},
        {markerUnits: 'userSpaceOnUse', markerWidth: 8, markerHeight: 8},
        svg('path', {d: 'M0 0L8 4L0 8Z'}),
      ),
    ),
    layout.edges().map((edge) => arrowShape(layout.edge(edge))),
    layout.nodes().map((id) => nodeShape(layout.node(id), picture)),
  );
}

function moduleLegend(picture) {
  return legend(
    modulesIn(picture).map((module, tint) => {
      const {name, fault} = page.modules[module];
      return [
        tint,
        [
          linkTo(element('a.name', name), {module: name}),
          fault && element('b.problem', ` ${fault}`),
        ],
      ];
    }),
  );
}

function pathChooser() {
  const select = element(
    'select',
    graph.paths.map(({name}) => element('option', {value: name}, name)),
  );
  select.onchange = () => {
    const chain = subjectsByKey.get(`chain:${select.value}`);
    go({path: select.value, ...(chain && showing(chain))});
  };
  watch(['path', 'show'], () => void (select.value = chosenPath().name));
  return element('label.path', 'Path', select);
}

function graphSection() {
  const frame = element('div.scroll.picture');
  const note = element('div');
  const section = element(
    'section.card.system',
    {id: 'system'},
    element('h2', 'The system'),
    graph.paths.length > 0 && pathChooser(),
    note,
    frame,
    element(
      'small',
      'Round boxes are channels and square ones tasks. Red marks lost messages, ',
      'and orange the costliest cause of delay. ',
      graph.partial && 'It has only the channels and tasks that have charts here. ',
      graph.arrows.some(({guess}) => guess) && 'Timing alone suggests a dashed arrow.',
    ),
  );
  watch(['name', 'module', 'show', 'path'], () => {
    const picture = currentPicture();
    refill(note, element('small', picture.note), moduleLegend(picture));
    refill(frame, picture.nodes.length > 0 && drawing(picture));
  });
  return section;
}
