// The table of runs.
/** @import { Bug, Child, Outcome } from '../../../page/web/types.js' */
/** @import { Column, Entry, RunsPage } from './types.js' */
import { runWithErrorToast } from '../../../page/web/api.js';
import { buildLink, checkBar, resultBadges, stateBadge, tagList, testName, timeStamp, toneOf } from '../../../page/web/badges.js';
import { empty, fill, h } from '../../../page/web/dom.js';
import { formatDuration, plural } from '../../../page/web/format.js';
import { icon } from '../../../page/web/icons.js';
import { stepTree } from '../../../page/web/steps.js';
import { exportItems, loadOutline, runActions, saveReview } from './actions.js';
import { currentParams, link, navigate, runURL } from './address.js';
import { filterControls } from './filters.js';
import { menuButton } from './menu.js';
import { cells, renderFromURL, pager, errorCallout, errorView, refill, searchBox, table, tableHead } from './table.js';

/**
 * @param {Record<string, string>} fixed a filter that the view always applies
 * @param {() => unknown} reloadTotals redraws what the view shows above the table, after a run has changed
 */
export function runsTable(fixed = {}, reloadTotals = () => {}) {
  const filter = () => {
    const params = currentParams();
    if (Object.keys(fixed).length > 0) params.delete('name');
    for (const [key, value] of Object.entries(fixed)) params.set(key, value);
    return params;
  };
  /** @type {Set<string>} the ids of the runs whose steps are expanded */
  const expanded = new Set();
  const filters = h('div', { class: 'contents' });
  const card = h('section', { class: 'card' });

  const reload = () => Promise.all([reloadTable(), reloadTotals()]);
  // The table is redrawn only if it would list other runs, so that the next box stays under the pointer.
  const reviewed = (/** @type {Entry} */ entry) =>
    (filter().getAll('bugs').includes('unreviewed') && entry.reviewed?.length === entry.bugs ? reload() : reloadTotals());

  /** @type {() => Promise<void>} */
  const reloadTable = renderFromURL(card, () => `/api/runs?${filter()}`, (/** @type {RunsPage} */ page) => {
    refill(filters, () => filterControls(page.facets, fixed));
    if (page.total === 0) {
      return empty(filter().size > 0
        ? 'No run matches.'
        : 'The store is empty. Add runs with kasmstar run --store, or kasmstar runs import.');
    }
    const columns = runColumns(page, reload);
    return [
      h('header', {}, h('h2', {}, plural(page.total, 'run')), checkBar(page.standings, 'Runs'), standingButtons(page),
        menuButton({ class: 'push-right', 'data-key': 'export' }, [icon('download'), 'Export all'],
          () => exportItems(filter(), reload))),
      table('Runs', tableHead([{ name: 'Steps', class: 'tight unlabelled', cell: () => null }, ...columns], '-started'),
        page.items.map((entry) => runRows(entry, columns, expanded, reviewed))),
      pager(page),
    ];
  }, (error) => {
    refill(filters, () => filterControls({}, fixed));
    return errorView(error);
  });
  return [h('div', { class: 'toolbar' }, searchBox('Search tests, reasons, tags, ids'), filters), card];
}

/**
 * The table of one build's or test's runs, below totals that follow each change to them.
 * @template T
 * @param {() => string} url of the totals
 * @param {(totals: T) => Child} render
 * @param {(totals: T) => Record<string, string>} filterOf
 */
export function runsBelow(url, render, filterOf) {
  const [top, runs] = [h('div', { class: 'contents' }), h('div', { class: 'contents' })];
  /** @type {() => Promise<void>} */
  const reloadTotals = renderFromURL(top, url, (/** @type {T} */ totals) => {
    if (!runs.hasChildNodes()) fill(runs, runsTable(filterOf(totals), reloadTotals));
    runs.hidden = false;
    return render(totals);
  }, (error) => {
    runs.hidden = true;
    return errorView(error);
  });
  return [top, runs];
}

/** @param {RunsPage} page */
function standingButtons({ standings }) {
  const chosen = currentParams().getAll('standing');
  const names = { passed: 'passed', failed: 'failed', blocked: 'inconclusive', skipped: 'skipped' };
  return h('span', { class: 'legend' }, Object.entries(names).map(([standing, name]) => {
    const count = standings[/** @type {Outcome} */ (standing)];
    return count && h('button',
      {
        'aria-pressed': chosen.includes(standing), 'data-key': standing,
        onclick: () => navigate({ standing: chosen.join() === standing ? '' : standing }),
      },
      h('i', { class: `share ${standing}` }), `${count.toLocaleString('en')} ${name}`);
  }));
}

/**
 * @param {RunsPage} page
 * @param {() => unknown} reload
 * @returns {Column<Entry>[]}
 */
function runColumns({ facets }, reload) {
  /** @type {(Column<Entry> | false)[]} */
  const columns = [
    { name: 'Actions', class: 'tight', cell: (entry) => runActions(entry, reload) },
    { name: 'Test', sort: 'test', class: 'test', cell: testCell },
    facets.bugs && { name: 'Review', sort: '-review', class: 'review', cell: reviewCount },
    { name: 'State', sort: 'state', cell: ({ run }) => stateBadge(run) },
    { name: 'Result', sort: '-result', cell: resultBadges },
    { name: 'Started', sort: '-started', class: 'muted started', cell: ({ run }) => timeStamp(run.started) },
    { name: 'Env', sort: 'env', class: 'short', cell: ({ run }) => h('span', { title: run.env }, run.env) },
    {
      name: 'Build', sort: '-build', class: 'short',
      cell: ({ run }) => run.build && [h('a', { href: link('/build', { name: run.build }), title: run.build }, run.build), ' ',
        buildLink(run.build_url, `Open build ${run.build}`)],
    },
    { name: 'Started by', sort: 'by', class: 'short', cell: ({ run }) => h('span', { title: run.started_by }, run.started_by) },
    { name: 'Duration', sort: '-duration', class: 'number', cell: (entry) => formatDuration(entry.duration_s * 1000) },
    {
      name: 'Tags', class: 'tag-cell',
      cell: ({ run }) => h('span', { title: run.tags?.join(', ') }, tagList(run.tags, (tag) => link('/', { tag }))),
    },
    {
      name: 'Export', class: 'tight pinned',
      cell: ({ run: { id } }) => menuButton({ class: 'icon-button', 'aria-label': 'Export', title: 'Export' }, icon('download'),
        () => exportItems(new URLSearchParams({ id }), reload)),
    },
  ];
  return columns.flatMap((column) => column || []);
}

/**
 * The test's id, where its name leaves a doubt about which file it is in.
 * @param {Entry['run']} run
 */
export function testIDRemark(run) {
  return run.test_id.includes('/') && h('span', { class: 'remark', title: run.test_id }, run.test_id);
}

/** @param {Entry} entry */
export function testCell(entry) {
  const explained = entry.standing === 'failed' || entry.standing === 'blocked';
  return [testName(entry.run, runURL(entry.run.id)),
    explained && h('span', { class: 'remark', title: entry.reason }, entry.reason?.replace(/^\S+\.star:\d+(:\d+)?: /, ''))];
}

/** @param {Entry} entry */
function reviewCount({ bugs, reviewed = [] }) {
  const label = `${reviewed.length} of ${plural(bugs, 'bug')} reviewed`;
  return bugs > 0 && h('span', { class: `pill ${reviewed.length < bugs ? 'bug' : 'good'}`, title: label }, `${reviewed.length}/${bugs}`);
}

/**
 * A run's row, and the row of its steps below it.
 * @param {Entry} entry
 * @param {Column<Entry>[]} columns
 * @param {Set<string>} expanded
 * @param {(entry: Entry) => unknown} reviewed
 */
function runRows(entry, columns, expanded, reviewed) {
  const { id } = entry.run;
  const toggle = h('button',
    { class: 'icon-button expander', 'aria-label': `Steps of ${entry.run.name}`, 'aria-expanded': false }, icon('right'));
  const row = h('tr', {}, h('td', { class: 'tight' }, toggle), cells(columns, entry));
  const steps = h('div');
  const stepsRow = h('tr', { class: 'expansion' }, h('td', { colspan: columns.length + 1 }, steps));

  /** @param {Bug} bug */
  const review = (bug) => {
    const box = h('input',
      { type: 'checkbox', checked: entry.reviewed?.includes(bug.id) ?? false, 'aria-label': `Reviewed: ${bug.title}` });
    box.addEventListener('change', () => runWithErrorToast(async () => {
      try {
        entry.reviewed = (await saveReview(entry, [bug.id], box.checked)).reviewed;
        reviewed(entry);
      } finally {
        box.checked = entry.reviewed?.includes(bug.id) ?? false;
        fill(/** @type {Element} */ (row.querySelector('.review')), reviewCount(entry));
      }
    }));
    return h('label', { class: 'review-box' }, box, 'reviewed');
  };

  /** @param {boolean} open */
  const setOpen = async (open) => {
    expanded[open ? 'add' : 'delete'](id);
    toggle.ariaExpanded = String(open);
    if (!open) return stepsRow.remove();
    const links = { base: `${runURL(id)}files/`, rowURL: (/** @type {number} */ n) => `${runURL(id)}#row=${n}`, review };
    fill(steps, await loadOutline(entry).then(({ report }) => [
      report.reasons?.length && h('p', { class: `callout ${toneOf(entry.standing === 'passed' ? 'blocked' : entry.standing)}` },
        report.reasons.slice(0, 5).join('\n')),
      stepTree(report, links),
    ], errorCallout));
    if (expanded.has(id)) row.after(stepsRow);
  };
  toggle.addEventListener('click', () => setOpen(!expanded.has(id)));
  if (expanded.has(id)) setOpen(true);
  return h('tbody', {}, row);
}
