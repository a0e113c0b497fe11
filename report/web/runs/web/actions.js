// The actions on a run: summary, details, review, export and delete.
/** @import { Report } from '../../../page/web/types.js' */
/** @import { Entry } from './types.js' */
/** @import { MenuItem } from './menu.js' */
import { fetchJSON, runWithErrorToast, post } from '../../../page/web/api.js';
import { fill, h } from '../../../page/web/dom.js';
import { formatDuration, formatTime, plural } from '../../../page/web/format.js';
import { icon } from '../../../page/web/icons.js';
import { detailsPanel } from '../../../page/web/panels.js';
import { copyText, iconButton, openDialog, toast } from '../../../page/web/widgets.js';
import { historyURL, link, runURL, settings } from './address.js';
import { menuButton } from './menu.js';
import { errorCallout } from './table.js';

/** @param {Entry} entry */
const runAPI = (entry) => `/api/runs/${encodeURIComponent(entry.run.id)}`;

/**
 * @param {Entry} entry
 * @returns {Promise<{ report: Report, rows: number }>}
 */
export function loadOutline(entry) {
  return fetchJSON(runAPI(entry));
}

/**
 * @param {Entry} entry
 * @param {number[]} bugs none means all
 * @param {boolean} reviewed
 * @returns {Promise<Entry>}
 */
export function saveReview(entry, bugs, reviewed) {
  return post(`${runAPI(entry)}/review`, { bugs, reviewed });
}

/**
 * @param {Entry} entry
 * @param {() => unknown} reload
 */
export function runActions(entry, reload) {
  const { id } = entry.run;
  const more = { class: 'icon-button', 'aria-label': 'More actions', title: 'More actions', 'data-key': `more-${id}` };
  return h('span', { class: 'actions' },
    h('a', { class: 'icon-button', href: `${runURL(id)}#recording`, 'aria-label': 'Recording', title: 'Recording' }, icon('recording')),
    iconButton('summary', 'Summary', () => runWithErrorToast(() => showSummary(entry))),
    iconButton('info', 'Details', () => runWithErrorToast(() => showDetails(entry))),
    menuButton(more, icon('menu'), () => {
      const allReviewed = entry.reviewed?.length === entry.bugs;
      return [
        { label: 'Copy run id', run: () => copyText(id, 'run id') },
        { label: 'Copy job id', run: () => copyText(entry.job, 'job id') },
        { label: 'Show the runs of this job', href: link('/', { job: entry.job }) },
        { label: 'Show the history of this test', href: historyURL(entry.run) },
        entry.bugs > 0 && {
          label: allReviewed ? 'Mark bugs not reviewed' : 'Mark bugs reviewed',
          run: () => runWithErrorToast(() => saveReview(entry, [], !allReviewed).then(reload)),
        },
        ...exportItems(new URLSearchParams({ id }), reload),
        { label: 'Delete…', danger: true, run: () => confirmDelete(entry, reload) },
      ];
    }));
}

/**
 * @param {URLSearchParams} filter
 * @param {() => unknown} reload
 * @returns {MenuItem[]}
 */
export function exportItems(filter, reload) {
  return [
    { label: 'Export as JSON', href: `/export/json?${filter}` },
    { label: 'Export as CSV', href: `/export/csv?${filter}` },
    {
      label: 'Export to TestRail…',
      unavailable: settings.no_testrail,
      // The runs are fixed now, so that one that is stored while the dialog is open is not sent uncounted.
      run: () => runWithErrorToast(async () => askForTestRailRun(await fetchJSON(`/api/ids?${filter}`), reload)),
    },
  ];
}

/** @param {Entry} entry */
async function showSummary(entry) {
  const { report, rows } = await loadOutline(entry);
  const text = summaryText(entry, report, rows);
  openDialog('Summary', h('pre', {}, text), h('footer', {}, h('button', { onclick: () => copyText(text, 'summary') }, 'Copy')));
}

/**
 * A plain-text summary of a run, for a ticket or a chat.
 * @param {Entry} entry
 * @param {Report} report
 * @param {number} rows
 */
function summaryText({ run, verdict, checks, duration_s: seconds }, report, rows) {
  const maxLines = 20;
  /**
   * @param {string} title
   * @param {string[] | undefined} lines
   */
  const section = (title, lines) => (lines?.length
    ? ['', title, ...lines.slice(0, maxLines).map((line) => `- ${line}`),
      ...(lines.length > maxLines ? [`- and ${lines.length - maxLines} more`] : [])]
    : []);
  const counts = Object.entries(checks).map(([outcome, count]) => `${count} ${outcome}`).join(', ');
  return [
    `${run.name}: ${verdict} (${[run.state, run.result].filter(Boolean).join(', ')})`,
    [formatTime(run.started), run.build && `build ${run.build}`, run.env && `on ${run.env}`].filter(Boolean).join(', '),
    `${plural(rows, 'row')} in ${formatDuration(seconds * 1000)}${counts && `; checks: ${counts}`}`,
    ...section('Reasons', report.reasons),
    ...section('Steps', report.groups?.map((step) => `${step.name}: ${step.outcome}`)),
    ...section('Rows that failed', report.steps?.map((row) => `${row.n}. ${row.action}: ${row.result}`)),
    ...section('Bugs', report.bugs?.map((bug) => `${bug.title} (${bug.severity}${bug.attempt ? `, in attempt ${bug.attempt}` : ''})`)),
    ...section('The agent', report.agentic.model_summary ? [report.agentic.model_summary] : []),
  ].join('\n');
}

/** @param {Entry} entry */
async function showDetails(entry) {
  const { report } = await loadOutline(entry);
  openDialog('Details', detailsPanel(report, [
    ['Job id', h('code', {}, entry.job)], ['Test', entry.run.name], ['Test id', h('code', {}, entry.run.test_id)],
    ['Sent to TestRail', entry.testrail_run && `run R${entry.testrail_run}`]]));
}

/**
 * @param {Entry} entry
 * @param {() => unknown} reload
 */
function confirmDelete(entry, reload) {
  const confirm = h('button', { class: 'solid bad' }, 'Delete');
  confirm.addEventListener('click', async () => {
    confirm.disabled = true;
    ignoreSecondClick();
    await runWithErrorToast(() => fetchJSON(runAPI(entry), { method: 'DELETE' }).then(() => toast('Deleted the run')));
    dialog.close();
    reload();
  });
  /** @type {HTMLDialogElement} */
  const dialog = openDialog('Delete this run?',
    h('p', {}, h('strong', {}, entry.run.name), ` of ${formatTime(entry.run.started)} and all its files will be gone for good.`),
    h('footer', {}, h('button', { onclick: () => dialog.close() }, 'Cancel'), confirm));
}

/** Keeps the second half of a double click from acting again, or on what a closed dialog has uncovered. */
function ignoreSecondClick() {
  addEventListener('click', (event) => {
    if (event.detail < 2) return;
    event.preventDefault();
    event.stopPropagation();
  }, { capture: true, once: true });
}

/**
 * @param {string[]} ids
 * @param {() => unknown} reload
 */
function askForTestRailRun(ids, reload) {
  const count = ids.length;
  const field = h('input', { required: true, pattern: '[Rr]?[0-9]{1,9}', placeholder: 'R42', value: settings.testrail_run || '' });
  const send = h('button', { class: 'solid active' }, 'Send');
  const outcome = h('div', { role: 'status' });
  /** @param {SubmitEvent} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    send.disabled = true;
    ignoreSecondClick();
    fill(outcome, 'Sending…');
    try {
      const receipt = await post('/api/testrail', { run_id: Number(field.value.replace(/^r/i, '')), ids });
      fill(outcome, h('p', { class: `callout ${receipt.unknown ? 'warn' : 'good'}` }, receipt.text));
    } catch (error) {
      fill(outcome, errorCallout(error));
    }
    send.disabled = false;
    reload();
  };
  openDialog('Export to TestRail',
    h('p', {},
      `Adds a result for each case that ${count === 1 ? 'this run names' : `these ${plural(count, 'run')} name`} in scenario(testrail=).`),
    h('form', { class: 'toolbar', onsubmit }, h('label', {}, 'TestRail run ', field), send), outcome);
  field.focus();
}
