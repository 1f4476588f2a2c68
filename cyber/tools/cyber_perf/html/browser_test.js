// browser_test.sh appends this script to a report, and reads the result from the
// page's title.

function expect(what, actual, expected) {
  if (JSON.stringify(actual) !== JSON.stringify(expected)) {
    throw new Error(`${what}: ${JSON.stringify(actual)}`);
  }
}

const all = (selector, parent = document) =>
    [...parent.querySelectorAll(selector)];
const chartIn = (id, title) => Chart.getChart(
    document.querySelector(`#${id} canvas[aria-label^="${title}"]`));
const channelTable = () => document.querySelector('#channels table');
const channelRows = () => [...channelTable().tBodies[0].rows];
const channelNames = () => channelRows().map((row) => row.cells[0].textContent);
const SCRIPT = '<' + '/script><' + 'script>window.injected=1<' + '/script><' + '!--';

// Axes and labels are grey; only data has colour.
function hasDrawnData(canvas) {
  const {data} =
      canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  const {top, bottom} = Chart.getChart(canvas).chartArea;
  const [from, to] = [top, bottom].map((y) => Math.round(y) * canvas.width * 4);
  let coloured = 0;
  for (let i = from; i < to; i += 4) {
    coloured += data[i + 3] > 100 && Math.abs(data[i] - data[i + 2]) > 100;
  }
  return coloured > 50;
}

function checkCharts() {
  expect('charts', all('canvas').length, 11);
  expect('blank charts',
         all('canvas').filter((c) => !hasDrawnData(c)).map((c) => c.ariaLabel), []);
}

async function checkSelection() {
  channelRows()[channelNames().indexOf('/sensor/imu')].click();
  await null;  // Charts are made in a microtask.
  const counts = chartIn('channels', 'Latency distribution').data.datasets[0].data;
  expect('messages in the histogram', counts.reduce((a, b) => a + b), 200);
  const rates = chartIn('channels', 'Rate').data.datasets[0].data
                    .map((point) => point.y).sort((a, b) => a - b);
  expect('median rate, to 20 Hz', Math.round(rates[rates.length >> 1] / 20), 5);
  checkCharts();
}

function checkSorting() {
  const sortBy = (title) => all('th button', channelTable())
                                .find((button) => button.textContent === title)
                                .click();
  const column = (index) => channelRows().map((row) => row.cells[index].textContent);
  sortBy('Sent');
  expect('descending', column(3), ['200', '20', '20', '3', '3']);
  sortBy('Sent');
  expect('ascending', column(3), ['3', '3', '20', '20', '200']);
  sortBy('Rate');
  expect('by value, not by text', column(1).slice(0, 3),
         ['1.00 kHz', '1.00 kHz', '99.9 Hz']);
}

function checkNames() {
  expect('a name ran as code', window.injected, undefined);
  expect('elements from names', all('img, main b, main script').length, 0);
  expect('markup', channelNames().includes(SCRIPT), true);
  expect('odd bytes', channelNames().includes('\\xff\\x1b[31m'), true);
  expect('task', all('#tasks td').some((c) => c.textContent.startsWith('<img')), true);
  expect('reader, callbacks and skips',
         all('#flow td').slice(1, 4).map((c) => c.textContent.slice(0, 4)),
         ['<img', '2', '1']);
  expect('mark', all('#marks td').at(-1).textContent, SCRIPT);
}

(async () => {
  try {
    expect('first section', all('section')[0].id, 'findings');
    expect('requests', performance.getEntriesByType('resource').length, 0);
    await checkSelection();
    checkSorting();
    checkNames();
    document.title = 'passed';
  } catch (error) {
    document.title = `failed: ${error.message}`;
  }
})();
