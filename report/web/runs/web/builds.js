// The list of builds, one build, and what changed between two.
/** @import { Build, Column, Comparison, Difference, Entry, Paged } from './types.js' */
import { buildLink, checkBar, resultBadges, stateBadge, tagList, timeStamp } from '../../../page/web/badges.js';
import { empty, h } from '../../../page/web/dom.js';
import { formatDuration, plural } from '../../../page/web/format.js';
import { icon } from '../../../page/web/icons.js';
import { currentParams, link, navigate, runURL } from './address.js';
import { runsBelow, testCell, testIDRemark } from './runs.js';
import { cells, figureRow, renderFromURL, pager, searchBox, table, tableHead } from './table.js';

/** @param {Build} build */
function compareLink({ name, previous }) {
  return previous && h('a', { href: link('/compare', { base: previous, head: name }) }, `Compare with ${previous}`);
}

export function buildsView() {
  /** @type {Column<Build>[]} */
  const columns = [
    {
      name: 'Build',
      cell: (build) => [h('a', { href: link('/build', { name: build.name }) }, h('strong', {}, build.name)), ' ',
        buildLink(build.url, `Open build ${build.name}`)],
    },
    { name: 'Results', class: 'long-bar', cell: (build) => checkBar(build.standings, 'Runs') },
    { name: 'Runs', class: 'number', cell: (build) => build.runs },
    { name: 'Failed', class: 'number', cell: ({ standings }) => standings.failed && h('span', { class: 'pill bad' }, standings.failed) },
    {
      name: 'Inconclusive', class: 'number',
      cell: ({ standings }) => standings.blocked && h('span', { class: 'pill warn' }, standings.blocked),
    },
    { name: 'Bugs reviewed', class: 'number', cell: (build) => build.bugs && `${build.reviewed}/${build.bugs}` },
    { name: 'Test time', class: 'number', cell: (build) => formatDuration(build.duration_s * 1000) },
    { name: 'First run', class: 'muted', cell: (build) => timeStamp(build.first) },
    { name: 'Env', cell: (build) => tagList(build.envs) },
    { name: 'Changes', cell: compareLink },
  ];
  const card = h('section', { class: 'card' });
  renderFromURL(card, () => `/api/builds${location.search}`, (/** @type {Paged<Build>} */ page) => (page.total === 0
    ? empty('No build matches. A run names its build with --build.')
    : [table('Builds', tableHead(columns, ''), h('tbody', {}, page.items.map((build) => h('tr', {}, cells(columns, build))))),
      pager(page)]));
  return [h('div', { class: 'toolbar' }, searchBox('Search builds')), card];
}

export function buildView() {
  const name = currentParams().get('name') ?? '';
  return runsBelow(() => link('/api/build', { name }), buildTotals, (build) => ({ build: build.name }));
}

/** @param {Build} build */
function buildTotals(build) {
  const { passed = 0, failed = 0, blocked = 0 } = build.standings;
  return [
    h('div', { class: 'heading' }, h('h1', {}, `Build ${build.name}`, buildLink(build.url, `Open build ${build.name}`)),
      h('div', { class: 'meta' }, h('span', {}, 'first run ', timeStamp(build.first)), tagList(build.envs), compareLink(build))),
    figureRow([
      ['Passed', String(passed), passed > 0 ? 'good' : ''], ['Failed', String(failed), failed > 0 ? 'bad' : ''],
      ['Inconclusive', String(blocked), blocked > 0 ? 'warn' : ''],
      build.bugs > 0 && ['Bugs reviewed', `${build.reviewed}/${build.bugs}`], ['Test time', formatDuration(build.duration_s * 1000)]]),
  ];
}

const differenceKinds = [
  ['broke', 'Newly failing', 'bad'], ['blocked', 'Newly inconclusive', 'warn'], ['more-bugs', 'More bugs', 'bug'],
  ['fixed', 'Fixed', 'good'], ['fewer-bugs', 'Fewer bugs', 'good'], ['failing', 'Still not passing', 'bad'],
  ['slower', 'Slower', 'warn'], ['faster', 'Faster', 'good'], ['added', 'New', 'active'], ['skipped', 'Now skipped', 'plain'],
  ['removed', 'No longer run', 'plain'], ['same', 'Unchanged', 'plain'],
];

export function compareView() {
  const holder = h('div', { class: 'cards' });
  renderFromURL(holder, () => `/api/compare${location.search}`, (/** @type {Comparison} */ { base, head, builds = [], differences }) => {
    if (!differences) return h('section', { class: 'card' }, empty('A comparison needs two builds. A run names its build with --build.'));
    /**
     * @param {'base' | 'head'} key
     * @param {string} label
     */
    const picker = (key, label) => h('select',
      { 'aria-label': label, 'data-key': key, onchange: (event) => navigate({ base, head, [key]: event.target.value }) },
      [...new Set([...builds, base, head])].map((name) => h('option', { value: name, selected: name === { base, head }[key] }, name)));
    return [
      h('div', { class: 'toolbar' }, h('h1', {}, 'What changed'), 'from', picker('base', 'From build'), 'to', picker('head', 'To build')),
      differenceKinds.map(([kind, title, tone]) => {
        const members = differences.filter((each) => each.kind === kind);
        return members.length > 0 && h('details',
          { class: 'card', open: kind !== 'same' || members.length === differences.length, 'aria-label': title },
          h('summary', {}, icon('right'), h('h2', {}, title), h('span', { class: `pill ${tone}` }, plural(members.length, 'test'))),
          differenceTable(title, members, base, head));
      }),
    ];
  });
  return holder;
}

/** @param {Difference} difference */
function envOf({ base, head }) {
  const text = [...new Set([base?.run.env, head?.run.env])].filter(Boolean).join(' → ');
  return h('span', { title: text }, text);
}

/**
 * @param {string} title
 * @param {Difference[]} differences
 * @param {string} base
 * @param {string} head
 */
function differenceTable(title, differences, base, head) {
  /** @param {Entry | undefined} entry */
  const side = (entry) => (entry
    ? h('span', { class: 'result' }, entry.run.state !== 'completed' && stateBadge(entry.run), resultBadges(entry),
      h('a', { class: 'figure', href: runURL(entry.run.id), title: 'Open this run' }, formatDuration(entry.duration_s * 1000)))
    : h('span', { class: 'muted' }, 'not run'));
  /** @param {Difference} difference */
  const either = (difference) => /** @type {Entry} */ (difference.head ?? difference.base);
  /** @type {Column<Difference>[]} */
  const columns = [
    { name: 'Test', class: 'test', cell: (each) => [testCell(either(each)), testIDRemark(either(each).run)] },
    { name: 'Env', class: 'tenth short', cell: envOf },
    { name: base, class: 'quarter', cell: (each) => side(each.base) },
    { name: head, class: 'quarter', cell: (each) => side(each.head) },
  ];
  return table(title, tableHead(columns, ''), h('tbody', {}, differences.map((each) => h('tr', {}, cells(columns, each)))));
}
