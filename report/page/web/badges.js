// Badges for a run's verdict, state, result, checks and bugs.
/** @import { Check, Digest, Outcome, Run, Tally, Verdict } from './types.js' */
import { h, styled } from './dom.js';
import { formatTime, plural } from './format.js';
import { icon } from './icons.js';
import { withTooltip } from './widgets.js';

/** @type {Outcome[]} */
const outcomeOrder = ['passed', 'failed', 'blocked', 'skipped', 'never-reached'];

/** @type {Record<Verdict, { tone: string, icon: string }>} */
export const verdictStyles = {
  'app-failed': { tone: 'bad', icon: 'failed' },
  'test-error': { tone: 'broken', icon: 'warning' },
  'pass-with-concerns': { tone: 'warn', icon: 'warning' },
  pass: { tone: 'good', icon: 'passed' },
};

/** @type {Record<string, string>} */
const wordTones = {
  passed: 'good', success: 'good', 'no bugs': 'good',
  failed: 'bad', 'no success': 'bad',
  blocked: 'warn', timeout: 'warn', incomplete: 'warn',
  error: 'broken',
};

/** @param {string} word a state, a result or an outcome */
export function toneOf(word) {
  return Object.hasOwn(wordTones, word) ? wordTones[word] : 'plain';
}

/** @param {Verdict} verdict */
export function verdictBadge(verdict) {
  const style = verdictStyles[verdict];
  return h('span', { class: `pill ${style.tone}` }, icon(style.icon), verdict);
}

/** @param {Outcome} outcome */
export function outcomeIcon(outcome) {
  return h('span', { class: `outcome ${toneOf(outcome)}` }, icon(outcome, outcome.replace('-', ' ')));
}

/**
 * How a run ended, with who stopped it or its code and message as a hint.
 * @param {Run} run
 */
export function stateBadge(run) {
  const state = run.state ?? 'running';
  const why = [run.stopped_by && `Stopped by ${run.stopped_by}`, run.state_code, run.state_reason].filter(Boolean).join('\n');
  const badge = h('span', { class: `state ${toneOf(state)}` }, state);
  if (why && state !== 'completed') badge.append(withTooltip(h('span', { class: 'why' }, icon('info', 'Why')), why));
  return badge;
}

/** @param {Check[]} checks */
export function tallyChecks(checks) {
  /** @type {Tally} */
  const tally = {};
  for (const { outcome } of checks) tally[outcome] = (tally[outcome] ?? 0) + 1;
  return tally;
}

/** @param {Tally} tally */
function tallyParts(tally) {
  return outcomeOrder.flatMap((outcome) => {
    const count = tally[outcome] ?? 0;
    return count > 0 ? [{ outcome, count, text: `${count.toLocaleString('en')} ${outcome.replace('-', ' ')}` }] : [];
  });
}

/**
 * A stacked bar with one segment for each outcome.
 * @param {Tally} tally
 * @param {string} label
 */
export function checkBar(tally, label = 'Checks') {
  const parts = tallyParts(tally);
  if (parts.length === 0) return null;
  const text = `${label}: ${parts.map((part) => part.text).join(', ')}`;
  return h('span', { class: 'check-bar', role: 'img', 'aria-label': text, title: text },
    parts.map((part) => styled(h('span', { class: `share ${part.outcome}` }), { flexGrow: String(part.count) })));
}

/** @param {Tally} tally */
export function checkLegend(tally) {
  return h('span', { class: 'legend' },
    tallyParts(tally).map((part) => h('span', {}, h('i', { class: `share ${part.outcome}` }), part.text)));
}

/**
 * Badges for a completed run's result, and for any run's warnings and bugs.
 * @param {Digest} digest
 */
export function resultBadges(digest) {
  const { result, type, attempts } = digest.run;
  const counted = tallyParts(digest.checks).reduce((sum, part) => sum + part.count, 0);
  const concern = digest.verdict === 'pass-with-concerns' && toneOf(result ?? '') === 'good';
  return h('span', { class: 'result' },
    result && result !== 'bugs' && h('span', { class: `pill ${toneOf(result)}` }, result),
    result && type === 'verification' && counted > 0 && [
      checkBar(digest.checks), h('span', { class: 'muted figure' }, `${digest.checks.passed ?? 0}/${counted}`)],
    concern && withTooltip(
      h('span', { class: 'outcome warn' }, icon(attempts > 1 ? 'retry' : 'warning', 'Has concerns')), digest.reason ?? ''),
    digest.warnings && warningBadge(digest.warnings),
    digest.bugs > 0 && bugBadge(digest));
}

/** @param {string[]} codes */
function warningBadge(codes) {
  const label = plural(codes.length, 'warning');
  const badge = h('span', { class: 'pill warn', role: 'img', 'aria-label': label }, icon('warning'), codes.length);
  return withTooltip(badge, [`${label}:`, ...new Set(codes)].join('\n'));
}

/** @param {Digest} digest */
function bugBadge(digest) {
  const breakdown = (digest.bugs_by_step ?? []).map(({ step, bugs }) => `${step || 'Outside any step'}: ${plural(bugs, 'bug')}`);
  const badge = h('span', { class: 'pill bug', role: 'img', 'aria-label': plural(digest.bugs, 'bug') }, icon('bug'), digest.bugs);
  return withTooltip(badge, breakdown.join('\n'));
}

/**
 * A test's name between its type and its version.
 * @param {Run} run
 * @param {string} [href]
 */
export function testName(run, href) {
  const players = run.players ?? [];
  return h('span', { class: 'test-name' },
    icon(run.type, `Type: ${run.type}`),
    run.version && h('span', { class: 'version', title: 'Version' }, /^\d/.test(run.version) ? `v${run.version}` : run.version),
    h(href ? 'a' : 'span', { href, class: 'name', title: run.name }, run.name),
    players.length > 1 && icon('players', `Players: ${players.join(', ')}`));
}

/**
 * A link to where a build was made, when that is a web address.
 * @param {string | undefined} url
 * @param {string} label
 */
export function buildLink(url, label) {
  if (!url || !/^https?:\/\//i.test(url)) return null;
  return h('a', { href: url, rel: 'noreferrer noopener', target: '_blank', class: 'outward', title: label, 'aria-label': label },
    icon('external'));
}

/**
 * @param {string[] | undefined} tags
 * @param {(tag: string) => string} [href]
 */
export function tagList(tags, href) {
  if (!tags?.length) return null;
  return h('span', { class: 'tags' }, tags.map((tag) => h(href ? 'a' : 'span', { class: 'tag', href: href?.(tag) }, tag)));
}

/** @param {string} stamp */
export function timeStamp(stamp) {
  return h('time', { datetime: stamp, title: stamp }, formatTime(stamp));
}
