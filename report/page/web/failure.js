// Components that explain a failure.
/** @import { Child, Failure, Mismatch, Scenario } from './types.js' */
import { besideDiff, diffBlock } from './diff.js';
import { definitionList, fileURL, h } from './dom.js';

/**
 * An image that links to its full size.
 * @param {string} url
 * @param {string} caption
 * @param {Child} [overlay]
 */
export function imageFigure(url, caption, overlay) {
  return h('figure', { class: 'picture' },
    h('a', { href: url, target: '_blank' }, h('img', { src: url, alt: caption, loading: 'lazy' }), overlay),
    h('figcaption', {}, caption));
}

/**
 * @param {string} base
 * @param {Mismatch} mismatch
 */
export function mismatchImages(base, mismatch) {
  const all = [[mismatch.reference, 'Reference'], [mismatch.actual, 'Actual'], [mismatch.difference, 'Difference']];
  return h('div', { class: 'mismatch' }, all.map(([file, caption]) => file && imageFigure(fileURL(base, file), caption ?? '')));
}

/**
 * What was wanted, seen and tried, and the calls that led there.
 * @param {Scenario} scenario
 * @param {Failure} failure
 */
export function failureDetails(scenario, failure) {
  const links = failure.evidence?.map((file) => h('a', { href: fileURL(scenario.base, file), target: '_blank', class: 'evidence' }, file));
  return definitionList([
    ['Wanted', besideDiff(failure.wanted, failure.diff)],
    ['Seen', failure.seen?.includes('\n') ? h('code', {}, failure.seen) : besideDiff(failure.seen, failure.diff)],
    ['Diff', failure.diff && diffBlock(failure.diff)],
    ['Crash', failure.backtrace && h('code', {}, failure.backtrace)],
    ['Tried', failure.tried],
    ['Near', failure.near?.join('\n')],
    ['Called from', callers(failure.stack)],
    ['Services', failure.services && h('code', {}, failure.services)],
    ['Evidence', links],
  ]);
}

/** @param {string[] | undefined} stack */
export function callers(stack) {
  return stack && stack.length > 1 && h('code', {}, stack.join('\n'));
}
