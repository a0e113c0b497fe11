// Starlark source, coloured and numbered.
import { h } from './dom.js';

const starlarkToken = new RegExp([
  /("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')/,
  /(#.*)/,
  /\b(def|for|in|if|elif|else|while|return|load|lambda|not|and|or|pass|break|continue|True|False|None)\b/,
  /\b(\d[\d.]*)\b/,
].map((token) => token.source).join('|'), 'g');
const tokenClasses = ['string', 'comment', 'keyword', 'number'];
const maxHighlightedLength = 2000;

/** @param {string} line */
export function highlight(line) {
  if (line.length > maxHighlightedLength) return [line];
  /** @type {(string | HTMLElement)[]} */
  const parts = [];
  let done = 0;
  for (const match of line.matchAll(starlarkToken)) {
    const kind = tokenClasses[match.slice(1).findIndex(Boolean)];
    parts.push(line.slice(done, match.index), h('span', { class: `token-${kind}` }, match[0]));
    done = match.index + match[0].length;
  }
  return [...parts, line.slice(done)];
}

/**
 * @param {string[]} lines
 * @param {number} first the number of the first line
 * @param {number} [marked] the number of the line to point at
 */
export function listing(lines, first, marked) {
  return h('pre', { class: 'listing', tabindex: 0 }, lines.map((line, i) =>
    h('span', { class: first + i === marked ? 'line marked' : 'line', 'data-line': first + i || '' }, highlight(line), '\n')));
}

/** The copy of the scenario's file in an output folder. */
export const testCaseFile = 'test-case.txt';

/**
 * Shows the source line of a position, with the lines around it if the file was saved.
 * @param {import('./types.js').Scenario} scenario
 * @param {{ source?: string, code?: string }} at
 */
export function excerpt(scenario, at) {
  const [, file, number] = /^(.*?):(\d+)(?::\d+)?$/.exec(at.source ?? '') ?? [];
  const line = Number(number ?? 0);
  const kept = file === scenario.report.run.file && scenario.files?.find((each) => each.path === testCaseFile)?.text;
  const lines = kept ? kept.trimEnd().split(/\r?\n/) : [];
  const first = Math.max(1, line - 2);
  const body = line <= lines.length && kept
    ? listing(lines.slice(first - 1, line + 2), first, line)
    : at.code && listing([at.code], line, line);
  return (at.source || body) && h('div', { class: 'excerpt' }, at.source && h('div', { class: 'where' }, at.source), body);
}
