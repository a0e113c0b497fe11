// Shows the difference between what was wanted and what was seen.
import { h } from './dom.js';

const maxUnfolded = 300;

/** @param {string} diff */
export function diffBlock(diff) {
  return h('pre', { class: 'diff', tabindex: 0 }, diff.split('\n').map((line, i) =>
    h('span', { class: (i > 0 && { '-': 'wanted', '+': 'seen' }[line[0]]) || 'muted' }, `${line}\n`)));
}

/**
 * Folds a long value away, where a diff says what matters in it.
 * @param {string | undefined} text
 * @param {string | undefined} diff
 */
export function besideDiff(text, diff) {
  return diff ? folded(text) : text;
}

/**
 * Shows the start of a long text, and the whole on a click.
 * @param {string | undefined} text
 */
export function folded(text) {
  if (!text || text.length <= maxUnfolded) return text;
  return h('details', { class: 'folded' },
    h('summary', {}, h('span', {}, `${text.slice(0, maxUnfolded)}… `), h('span', { class: 'toggle' }, 'Whole text')), text);
}
