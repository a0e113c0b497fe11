// A run's steps, each with its checks and bugs.
/** @import { Bug, Check, Child, Group, Outcome, Report } from './types.js' */
import { checkBar, outcomeIcon, tallyChecks } from './badges.js';
import { folded } from './diff.js';
import { truncatedList, empty, fileURL, h } from './dom.js';
import { plural } from './format.js';
import { icon } from './icons.js';

/**
 * @typedef {object} StepLinks
 * @property {string} base the URL prefix of the run's files
 * @property {(row: number) => string} rowURL
 * @property {(bug: Bug) => Child} [review] a control to put beside a bug
 */

/** @typedef {{ group?: Group, check?: Check, bug?: Bug, items: StepItem[], row: number }} StepItem */

const maxOpenSteps = 6;

/**
 * @param {Pick<Report, 'groups' | 'checks' | 'bugs'>} report
 * @param {StepLinks} links
 */
export function stepTree(report, links) {
  const top = nestSteps(report);
  if (top.length === 0) return empty('This run has no steps, checks or bugs.');
  const allOpen = (report.groups?.length ?? 0) <= maxOpenSteps;

  /**
   * @param {StepItem[]} items
   * @returns {HTMLElement}
   */
  const list = (items) => truncatedList(items, needsAttention, (item) => {
    if (item.check) return checkLine(item.check, links);
    if (item.bug) return bugLine(item.bug, links);
    return item.group && stepSection(item.group, item.items, allOpen || needsAttention(item), list);
  });
  return h('div', { class: 'steps' }, list(top));
}

/**
 * Puts each check, bug and inner step under its step, in the order of their rows.
 * @param {Pick<Report, 'groups' | 'checks' | 'bugs'>} report
 */
function nestSteps({ groups = [], checks = [], bugs = [] }) {
  /** @type {StepItem} */
  const root = { items: [], row: 0 };
  /** @type {Map<number | string | undefined, StepItem>} */
  const steps = new Map();
  for (const group of groups) {
    const step = { group, items: [], row: Infinity };
    ((group.parent && steps.get(group.parent)) || root).items.push(step);
    // A name that is used twice points to neither step.
    steps.set(group.id, step).set(group.name, steps.has(group.name) ? root : step);
  }
  for (const check of checks) {
    (steps.get(check.group_id ?? check.group) ?? root).items.push({ check, items: [], row: check.row ?? Infinity });
  }
  for (const bug of bugs) {
    ((!bug.attempt && steps.get(bug.group_id ?? bug.group)) || root).items.push({ bug, items: [], row: bug.row ?? Infinity });
  }
  sortByRow(root);
  return root.items;
}

/** @param {StepItem} parent */
function sortByRow(parent) {
  // A step with no row of its own stays before the step that followed it.
  let next = Infinity;
  for (const step of parent.items.filter((item) => item.group).reverse()) {
    sortByRow(step);
    const precedesTest = step.group?.hook && step.group.name === 'before_each';
    next = step.row = Math.min(step.items[0]?.row ?? (precedesTest ? 0 : Infinity), next);
  }
  parent.items.sort((a, b) => (a.row === b.row ? 0 : a.row - b.row));
}

/**
 * @param {StepItem} item
 * @returns {boolean}
 */
function needsAttention(item) {
  const outcome = (item.group ?? item.check)?.outcome;
  return Boolean(item.bug) || outcome === 'failed' || outcome === 'blocked' || item.items.some(needsAttention);
}

/**
 * @param {Group} group
 * @param {StepItem[]} items
 * @param {boolean} open
 * @param {(items: StepItem[]) => HTMLElement} list
 */
function stepSection(group, items, open, list) {
  const bugs = items.filter((item) => item.bug).length;
  const shownBelow = open && group.reason && items.some((item) => item.check?.detail === group.reason);
  const heading = [
    outcomeIcon(group.outcome),
    h('span', { class: 'what' }, h('strong', {}, group.name), !shownBelow && remark(group.reason, group.outcome)),
    bugs > 0 && h('span', { class: 'pill bug', title: plural(bugs, 'bug') }, icon('bug'), bugs),
    checkBar(tallyChecks(items.flatMap((item) => item.check ?? []))),
  ];
  if (items.length === 0) return h('div', { class: 'step-line' }, heading);
  const section = h('details', { open }, h('summary', { class: 'step-line' }, icon('right'), heading));
  const render = () => section.open && section.children.length === 1 && section.append(list(items));
  section.addEventListener('toggle', render);
  render();
  return section;
}

/**
 * @param {string | undefined} text
 * @param {Outcome} outcome
 */
function remark(text, outcome) {
  if (outcome === 'never-reached') return h('span', { class: 'muted', 'aria-hidden': true }, ' · never reached');
  return text && outcome !== 'passed' && h('span', { class: 'remark' }, folded(text));
}

/**
 * @param {Check} check
 * @param {StepLinks} links
 */
function checkLine(check, links) {
  return h('div', { class: 'step-line' },
    outcomeIcon(check.outcome), h('span', { class: 'what' }, folded(check.name), remark(check.detail, check.outcome)),
    h('span', { class: 'muted source' }, check.source?.replace(/^.*\/|:\d+$/g, '')), rowLink(check.row, links));
}

/**
 * @param {Bug} bug
 * @param {StepLinks} links
 */
function bugLine(bug, links) {
  return h('div', { class: 'step-line' },
    h('span', { class: 'outcome bug' }, icon('bug', 'bug')),
    h('span', { class: 'what' }, bug.title, ' ', bug.severity && h('span', { class: 'tag' }, bug.severity),
      bug.attempt && h('span', { class: 'muted' }, ` · in attempt ${bug.attempt}`, bug.group && `, step ${bug.group}`),
      remark(bug.detail, 'failed')),
    links.review?.(bug),
    bug.screenshot && h('a', { href: fileURL(links.base, bug.screenshot), target: '_blank' }, 'screenshot'),
    rowLink(bug.row, links));
}

/**
 * @param {number | undefined} row
 * @param {StepLinks} links
 */
function rowLink(row, links) {
  return row ? h('a', { href: links.rowURL(row), class: 'row-link' }, `row ${row}`) : h('span', { class: 'row-link' });
}
