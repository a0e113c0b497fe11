// The page of one scenario.
/** @import { Report, Scenario } from './types.js' */
import {
  buildLink, checkBar, checkLegend, resultBadges, stateBadge, tagList, tallyChecks, testName, timeStamp, verdictBadge,
} from './badges.js';
import { definitionList, truncatedList, fileURL, h, mount, pageData } from './dom.js';
import { formatDuration } from './format.js';
import { icon } from './icons.js';
import { reasonsCard, rowFragment } from './reasons.js';
import { recording } from './recording.js';
import { excerpt, testCaseFile } from './source.js';
import { stepTree } from './steps.js';
import { topBar } from './widgets.js';

/** @param {Scenario} scenario */
function reportHeading({ report, digest, base, retried }) {
  const { run } = report;
  const attempt = retried ? `attempt ${run.attempts}, retried` : run.attempts > 1 && `attempt ${run.attempts} of ${run.attempts}`;
  /** @param {string} folder */
  const attemptURL = (folder) => fileURL(retried ? '../../' : base, `${folder}/${base ? 'report.md' : 'report.html'}`);
  return h('div', { class: 'heading' },
    h('h1', {}, report.verdict && verdictBadge(report.verdict), testName(run),
      attempt && h('span', { class: 'pill plain' }, icon('retry'), attempt), tagList(run.tags)),
    h('div', { class: 'meta' },
      stateBadge(run),
      digest && (run.result || digest.bugs > 0 || digest.warnings) && resultBadges({ ...digest, checks: {} }),
      h('span', {}, icon('clock', 'Duration'), formatDuration(report.timings.total_s * 1000)),
      h('span', {}, timeStamp(run.started), run.started_by && ` by ${run.started_by}`),
      report.earlier_attempts?.map(({ n, verdict, folder }) => h('a', { href: attemptURL(folder) }, `attempt ${n}: ${verdict}`)),
      run.build && h('span', {}, `build ${run.build}`, buildLink(run.build_url, 'Open the build')),
      run.env && h('span', {}, `on ${run.env}`),
      run.file && h('code', {}, run.file)));
}

/** @param {Scenario} scenario */
function warningsCard(scenario) {
  const { warnings } = scenario.report;
  return warnings && h('section', { class: 'card reasons warn', 'aria-label': 'Warnings' },
    h('div', { class: 'words' }, truncatedList(warnings, () => false, (warning) => h('div', { class: 'warning' },
      h('p', { class: 'reason' }, h('span', { class: 'pill warn' }, icon('warning'), warning.code), ' ', warning.message),
      definitionList([['Try', warning.try], ['Row', warning.row && h('a', { href: rowFragment(warning.row) }, warning.row)]]),
      warning.line > 0 && excerpt(scenario, { source: `${warning.file}:${warning.line}` })))));
}

/**
 * @param {Report} report
 * @param {string} base
 */
function checksCard(report, base) {
  if (!report.checks?.length && !report.groups?.length && !report.bugs?.length) return null;
  const tally = tallyChecks(report.checks ?? []);
  return h('section', { class: 'card', 'aria-label': 'Steps and checks' },
    h('header', {}, h('h2', {}, 'Steps and checks'), checkBar(tally), checkLegend(tally)),
    stepTree(report, { base, rowURL: rowFragment }));
}

/** @param {Scenario} scenario */
function showReport(scenario) {
  const { report } = scenario;
  const player = recording(scenario, { onChoose: ({ row }) => history.replaceState(null, '', row ? rowFragment(row.n) : '#recording') });
  mount(
    topBar(scenario.back?.map(({ label, url }) => h('a', { href: url }, label))),
    h('main', {}, reportHeading(scenario), reasonsCard(scenario), warningsCard(scenario),
      checksCard(report, scenario.base), player.element));

  /** @param {string} fragment */
  const follow = (fragment) => {
    const row = Number(/^#row=(\d+)$/.exec(fragment)?.[1]);
    if (!player.showLast((moment) => moment.row?.n === row) && fragment !== '#recording') return;
    player.panels.choose(0);
    player.element.scrollIntoView({ block: 'end' });
    player.focus();
  };
  if (!player.showLast((moment) => moment.row !== undefined && moment.row.n === report.failure?.row)) player.showLast(() => true);
  follow(location.hash);
  addEventListener('hashchange', () => follow(location.hash));
  // A link to the current fragment fires no hashchange event, but must still scroll to the row.
  document.addEventListener('click', (event) => {
    if (/** @type {Element} */ (event.target).closest('a')?.getAttribute('href') === location.hash) follow(location.hash);
  });
  document.addEventListener('keydown', player.onKey);
}

/**
 * Adds what a split page has in the scripts beside it.
 * @param {Scenario} scenario
 * @returns {Scenario}
 */
function withSharedParts(scenario) {
  /** @type {{ functions?: Scenario['functions'], source?: string }} */
  const { functions, source } = Reflect.get(globalThis, 'kasmstarShared') ?? {};
  const files = scenario.files?.map((file) => (file.path === testCaseFile && source ? { ...file, text: source } : file));
  return { ...scenario, files, functions: functions ?? scenario.functions };
}

showReport(withSharedParts(pageData()));
