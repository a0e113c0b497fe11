// The page that lists the scenarios of one run.
/** @import { Digest, Run, Verdict } from './types.js' */
import { buildLink, checkBar, resultBadges, stateBadge, tagList, testName, timeStamp, verdictBadge, verdictStyles } from './badges.js';
import { empty, fileURL, fill, h, mount, pageData } from './dom.js';
import { formatDuration, plural } from './format.js';
import { icon } from './icons.js';
import { copyText, iconButton, topBar } from './widgets.js';

/** @typedef {Digest & { folder: string, rerun?: string }} Listed */
/** @typedef {{ verdict: Verdict, error?: string, duration_s: number, scenarios: Listed[] }} Summary */

const worstFirst = /** @type {Verdict[]} */ (Object.keys(verdictStyles));

/** @param {Listed} scenario */
function standing(scenario) {
  return scenario.verdict === 'pass' && scenario.run.result === 'skipped' ? 'skipped' : scenario.verdict;
}

/**
 * @param {Listed} scenario
 * @param {(run: Run) => string} subjectOf
 */
function scenarioLine(scenario, subjectOf) {
  const { run, verdict } = scenario;
  const style = standing(scenario) === 'skipped' ? { tone: 'plain', icon: 'skipped' } : verdictStyles[verdict];
  return h('li', { class: 'scenario' },
    h('span', { class: `outcome ${style.tone}` }, icon(style.icon, standing(scenario))),
    h('div', { class: 'what' },
      testName(run, fileURL('', `${scenario.folder}/report.html`)), ' ',
      subjectOf(run) && h('span', { class: 'muted' }, `${subjectOf(run)} `),
      tagList(run.tags, (tag) => `#${new URLSearchParams({ q: tag })}`),
      scenario.reason && h('span', { class: 'remark' }, scenario.reason)),
    scenario.rerun &&
      iconButton('terminal', `Copy the command that runs ${run.name} again`, () => copyText(scenario.rerun ?? '', 'command')),
    run.state !== 'completed' && stateBadge(run),
    resultBadges(scenario),
    h('span', { class: 'muted figure duration' }, formatDuration(scenario.duration_s * 1000)));
}

/**
 * One card for each suite, and one for each folder's scripts. Cards with the worst verdicts come first.
 * @param {Listed[]} scenarios
 * @param {(run: Run) => string} subjectOf
 */
function fileCards(scenarios, subjectOf) {
  /** @type {Map<string, Listed[]>} */
  const files = new Map();
  for (const scenario of scenarios.toSorted((a, b) => worstFirst.indexOf(a.verdict) - worstFirst.indexOf(b.verdict))) {
    const { name, file } = scenario.run;
    const inSuite = name.startsWith(`${file.replace(/^.*\/|\.star$/g, '')}.`);
    const heading = inSuite ? file : file.replace(/[^/]*$/, '') || 'Scripts';
    if (!files.get(heading)?.push(scenario)) files.set(heading, [scenario]);
  }
  return [...files].map(([file, members]) => h('section', { class: 'card', 'aria-label': file },
    h('header', {}, h('h2', {}, file), h('span', { class: 'muted' }, plural(members.length, 'scenario'))),
    h('ul', {}, members.map((scenario) => scenarioLine(scenario, subjectOf)))));
}

/**
 * Lists the values that a field has among some runs, of which a merge may have several.
 * @param {Run[]} runs
 * @param {'env' | 'build' | 'started_by'} field
 */
function valuesOf(runs, field) {
  return [...new Set(runs.map((run) => run[field] ?? ''))];
}

/** @param {Listed[]} scenarios */
function recordedRuns(scenarios) {
  return scenarios.map(({ run }) => run).filter((run) => run.id);
}

/**
 * Returns a function that names a run's build and environment, where they are not the same for all.
 * @param {Run[]} runs
 * @returns {(run: Run) => string}
 */
function subjectNamer(runs) {
  const buildsDiffer = valuesOf(runs, 'build').length > 1;
  const envsDiffer = valuesOf(runs, 'env').length > 1;
  return ({ build, env }) => [buildsDiffer && build && `build ${build}`, envsDiffer && env && `on ${env}`].filter(Boolean).join(' ');
}

/** @param {Summary} summary */
function indexHeading({ verdict, scenarios, duration_s: seconds }) {
  const runs = recordedRuns(scenarios);
  const [first] = runs.toSorted((a, b) => Date.parse(a.started) - Date.parse(b.started));
  const people = valuesOf(runs, 'started_by').filter(Boolean);
  const envs = valuesOf(runs, 'env').sort((a, b) => Number(!a) - Number(!b));
  /** @param {string[]} wanted */
  const count = (...wanted) => scenarios.filter((each) => wanted.includes(standing(each))).length;
  return h('div', { class: 'heading' },
    h('h1', {}, verdictBadge(verdict), plural(scenarios.length, 'scenario')),
    first && h('div', { class: 'meta' },
      checkBar({
        passed: count('pass', 'pass-with-concerns'), failed: count('app-failed'), blocked: count('test-error'), skipped: count('skipped'),
      }, 'Scenarios'),
      h('span', {}, icon('clock', 'Duration'), formatDuration(seconds * 1000)),
      h('span', {}, timeStamp(first.started), people.length > 0 && ` by ${people.join(', ')}`),
      valuesOf(runs, 'build').map((build) =>
        build && h('span', {}, `build ${build}`, buildLink(runs.find((run) => run.build === build)?.build_url, 'Open the build'))),
      envs[0] && h('span', {}, `on ${envs.map((env) => env || 'an unnamed environment').join(', ')}`)));
}

/** @param {Summary} summary */
function showIndex(summary) {
  const { scenarios } = summary;
  const subjectOf = subjectNamer(recordedRuns(scenarios));
  const chosen = () => new URLSearchParams(location.hash.slice(1));
  /**
   * @param {string} key
   * @param {string} value
   */
  const setFilter = (key, value) => {
    const params = chosen();
    if (value) params.set(key, value);
    else params.delete(key);
    history.replaceState(null, '', `#${params}`);
    draw();
  };
  /** @type {HTMLInputElement} */
  const search = h('input', {
    type: 'search', placeholder: 'Search names, tags and reasons', 'aria-label': 'Search', oninput: () => setFilter('q', search.value),
  });
  const choices = ['', ...worstFirst, 'skipped'].flatMap((only) => {
    const count = scenarios.filter((each) => !only || standing(each) === only).length;
    return count > 0
      ? h('button', { value: only, onclick: () => setFilter('only', only) }, only || 'All', ' ', h('span', { class: 'count' }, count))
      : [];
  });
  const cards = h('div', { class: 'cards' });

  function draw() {
    const only = chosen().get('only') ?? '';
    search.value = chosen().get('q') ?? '';
    const words = search.value.toLowerCase().split(/\s+/);
    for (const button of choices) button.setAttribute('aria-pressed', String(button.value === only));
    const shown = scenarios.filter((each) => {
      const text = [each.run.name, each.run.file, each.reason, subjectOf(each.run), ...(each.run.tags ?? [])].join('\n').toLowerCase();
      return (!only || standing(each) === only) && words.every((word) => text.includes(word));
    });
    fill(cards, shown.length > 0 ? fileCards(shown, subjectOf) : empty(summary.error ?? 'No scenario matches.'));
  }

  mount(topBar(), h('main', { class: 'narrow' }, indexHeading(summary),
    h('div', { class: 'toolbar' }, search, h('div', { class: 'segments', role: 'group', 'aria-label': 'Verdict' }, choices)), cards));
  addEventListener('hashchange', draw);
  draw();
}

showIndex(pageData());
