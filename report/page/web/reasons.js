// The card that says why a scenario did not simply pass. Each failure has its own facts, source line and picture.
/** @import { Failure, Report, Scenario } from './types.js' */
import { verdictStyles } from './badges.js';
import { fileURL, h, svg, truncatedList } from './dom.js';
import { failureDetails, imageFigure, mismatchImages } from './failure.js';
import { icon } from './icons.js';
import { targetOutline } from './outline.js';
import { outlineOn } from './pictures.js';
import { excerpt } from './source.js';

/** @typedef {{ text: string, failure?: Failure }} Reason */

/** @param {number} row */
export const rowFragment = (row) => `#row=${row}`;

/** @param {Scenario} scenario */
export function reasonsCard(scenario) {
  const { report } = scenario;
  const reasons = reasonsOf(report);
  if (reasons.length === 0) return null;
  return h('section', { class: `card reasons ${verdictStyles[report.verdict ?? 'pass'].tone}`, 'aria-label': 'Reasons' },
    truncatedList(reasons, ({ failure }) => Boolean(failure) && failure === report.failure, (reason) => reasonBlock(scenario, reason)));
}

/**
 * Pairs each reason with the failure that it describes. Both are in the order in which they happened, except for the ending.
 * @param {Report} report
 * @returns {Reason[]}
 */
function reasonsOf(report) {
  const { failure: main, warnings = [] } = report;
  // A row whose failure a retry discarded has no failed check or step.
  const counted = new Set([...report.checks ?? [], ...report.groups ?? []].map(({ row }) => row));
  /** @type {Failure[]} */
  const unused = (report.steps ?? []).flatMap(({ n, source, code, failure }) =>
    (failure && counted.has(n) && n !== main?.row ? { source, code, ...failure, row: n } : []));
  if (main) unused.push(main);
  unused.sort((a, b) => (a.row ?? Infinity) - (b.row ?? Infinity));
  // A warning that counts as a concern is shown once, on its own card.
  const texts = report.reasons?.filter((text) => !warnings.some(({ code }) => text.startsWith(`warning[${code}]`))) ?? [];
  /** @type {Reason[]} */
  const reasons = texts.map((text) => {
    // Equal reasons in a row, as from a loop, have been merged.
    const matches = unused.filter((failure) => describes(text, failure));
    const exact = matches.filter(({ wanted = '', seen = '' }) => text.includes(wanted) && text.endsWith(seen));
    const best = exact.length > 0 ? exact : matches;
    const failure = main && best.includes(main) && texts.indexOf(text) === texts.lastIndexOf(text) ? main : best[0];
    if (failure) unused.splice(unused.indexOf(failure), 1);
    return { text, failure };
  });
  if (main && unused.includes(main)) reasons.push({ text: main.message, failure: main });
  return reasons;
}

/**
 * @param {string} reason
 * @param {Failure} failure
 */
function describes(reason, { source = '', message }) {
  const line = source.replace(/(:\d+):\d+$/, '$1');
  return reason.includes(line && `${line}:`) && (reason.includes(message) || reason.includes(JSON.stringify(message)));
}

/**
 * @param {Scenario} scenario
 * @param {Reason} reason
 */
function reasonBlock(scenario, { text, failure }) {
  // The reason ends with the wanted and seen text, which is shown separately below it.
  const headline = failure?.wanted ? text.split(`; wanted: ${failure.wanted}`)[0] : text;
  return h('div', { class: failure ? 'finding explained' : 'finding', role: failure && 'group', 'aria-label': failure && headline },
    h('div', { class: 'words' }, h('p', { class: 'reason' }, headline), failure && [
      failureDetails(scenario, failure),
      excerpt(scenario, failure),
      failure.mismatch && mismatchImages(scenario.base, failure.mismatch),
      failure.row && h('a', { class: 'button', href: rowFragment(failure.row) }, icon('recording'), 'Show in the recording'),
    ]),
    failure && !failure.mismatch && failureScreenshot(scenario, failure));
}

/**
 * @param {Scenario} scenario
 * @param {Failure} failure
 */
function failureScreenshot({ report, base }, failure) {
  const file = failure.evidence?.find((each) => each.startsWith('screenshots/'));
  const shot = report.screenshots?.find((each) => (file ? each.file === file : failure.row && each.row === failure.row && !each.part));
  if (!shot) return null;
  const { box, outline } = outlineOn(report.steps?.find((row) => row.n === failure.row), shot);
  return imageFigure(fileURL(base, shot.file), 'The screen at the failure',
    box && svg('svg', { class: 'overlay', viewBox: `0 0 ${shot.width} ${shot.height}` }, targetOutline(box, outline === 'solid')));
}
