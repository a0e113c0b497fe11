// The list of tests, and the history of one.
/** @import { Column, Paged, Point, Test } from './types.js' */
import { checkLegend, tagList, testName, timeStamp } from '../../../page/web/badges.js';
import { empty, h, styled } from '../../../page/web/dom.js';
import { formatDuration, formatTime, plural } from '../../../page/web/format.js';
import { currentParams, historyURL, link, runURL } from './address.js';
import { runsBelow, testIDRemark } from './runs.js';
import { cells, figureRow, renderFromURL, pager, searchBox, table, tableHead } from './table.js';

/**
 * @param {number} count
 * @param {Test} test
 */
const shareOf = (count, test) => `${Math.round((100 * count) / test.recent.length)}%`;

/** @param {number} trend */
const trendText = (trend) => `${trend < 0 ? '−' : '+'}${Math.abs(Math.round(trend * 100))}%`;

/** @param {number | undefined} trend */
function trendTone(trend = 0) {
  if (Math.abs(trend) < 0.2) return '';
  return trend > 0 ? 'warn' : 'good';
}

/**
 * One bar for each run, the oldest first: its height is its duration, and its colour its standing.
 * @param {Point[]} points
 * @param {boolean} linked whether the keyboard stops at each bar
 */
function durationBars(points, linked) {
  const longest = Math.max(...points.map((point) => point.duration_s), 0.001);
  return h('div', { class: 'bars' }, points.map((point) => {
    const label = [
      point.standing, point.flaky && 'flaky', formatDuration(point.duration_s * 1000), formatTime(point.started),
      point.build && `build ${point.build}`,
    ].filter(Boolean).join(', ');
    return h('a',
      { href: runURL(point.id), class: point.flaky ? 'flaky' : undefined, title: label, 'aria-label': label, tabindex: linked ? 0 : -1 },
      styled(h('span', { class: `share ${point.standing}` }), { height: `${(100 * point.duration_s) / longest}%` }));
  }));
}

export function testsView() {
  /** @type {Column<Test>[]} */
  const columns = [
    { name: 'Test', sort: 'test', class: 'test', cell: ({ latest: { run } }) => [testName(run, historyURL(run)), testIDRemark(run)] },
    { name: 'Recent runs', cell: (test) => durationBars(test.recent, false) },
    {
      name: 'Flaky', sort: '-flaky', class: 'number',
      cell: (test) => test.flaky && h('span', { class: 'pill warn' }, shareOf(test.flaky, test)),
    },
    {
      name: 'Failed', sort: '-failed', class: 'number',
      cell: (test) => test.standings.failed && h('span', { class: 'pill bad' }, shareOf(test.standings.failed, test)),
    },
    { name: 'Median', sort: '-duration', class: 'number', cell: (test) => test.median_s && formatDuration(test.median_s * 1000) },
    {
      name: 'Trend', sort: '-trend', class: 'number',
      cell: ({ trend }) => trend !== undefined && h('span', { class: `state ${trendTone(trend) || 'plain'}` }, trendText(trend)),
    },
    { name: 'Runs', sort: '-runs', class: 'number', cell: (test) => test.runs },
    { name: 'Last run', class: 'muted', cell: ({ latest }) => timeStamp(latest.run.started) },
  ];
  const card = h('section', { class: 'card' });
  renderFromURL(card, () => `/api/tests${location.search}`, (/** @type {Paged<Test>} */ page) => (page.total === 0
    ? empty('No test matches.')
    : [table('Tests', tableHead(columns, '-flaky'), h('tbody', {}, page.items.map((test) => h('tr', {}, cells(columns, test))))),
      pager(page)]));
  return [h('div', { class: 'toolbar' }, searchBox('Search tests')), card];
}

export function testView() {
  let name = currentParams().get('name') ?? '';
  /** @type {string[] | undefined} */
  let namesakes;
  return runsBelow(() => link('/api/test', { name }), (/** @type {Test} */ test) => {
    // From here on the view keeps to this test, even if another one with its name runs later.
    name = test.latest.run.test_id;
    namesakes ??= test.namesakes;
    return testTotals(test, namesakes);
  }, (test) => ({ test: test.latest.run.test_id }));
}

/**
 * @param {Test} test
 * @param {string[] | undefined} namesakes the other tests that have the name in the address
 */
function testTotals(test, namesakes) {
  const { run } = test.latest;
  const { passed = 0, failed = 0 } = test.standings;
  const longest = Math.max(...test.recent.map((point) => point.duration_s));
  return [
    h('div', { class: 'heading' }, h('h1', {}, testName(run), tagList(run.tags)), h('div', { class: 'meta' }, h('code', {}, run.test_id))),
    namesakes && h('p', { class: 'callout warn' }, 'Other tests have run under this name too: ',
      namesakes.map((id, i) => [i > 0 && ', ', h('a', { href: historyURL({ test_id: id }) }, id)])),
    figureRow([
      ['Passed', shareOf(passed, test)], ['Failed', shareOf(failed, test), failed > 0 ? 'bad' : ''],
      ['Flaky', shareOf(test.flaky, test), test.flaky > 0 ? 'warn' : ''],
      passed > 0 && ['Median duration', formatDuration(test.median_s * 1000)],
      test.trend !== undefined && ['Duration trend', trendText(test.trend), trendTone(test.trend)]]),
    h('section', { class: 'card', 'aria-label': 'History' },
      h('header', {}, h('h2', {}, `Duration of the last ${plural(test.recent.length, 'run')}`), checkLegend(test.standings),
        test.flaky > 0 && h('span', { class: 'legend' }, h('span', {}, h('i', { class: 'flaky-dot' }), `${test.flaky} flaky`))),
      h('div', { class: 'chart' },
        h('div', { class: 'axis muted figure' }, [1, 0.5, 0].map((part) => h('span', {}, formatDuration(longest * part * 1000)))),
        durationBars(test.recent, true))),
  ];
}
