// The list of a recording's events. It is virtualized: only the rows in view are in the DOM.
/** @import { Moment } from './types.js' */
import { fill, h, styled } from './dom.js';
import { formatDuration } from './format.js';
import { icon } from './icons.js';
import { momentNames } from './moments.js';
import { highlight } from './source.js';
import { uniqueID } from './widgets.js';

const rowHeight = 30;
const overscanRows = 10;
const maxTitleLength = 200;

/** @param {(index: number) => void} onChoose */
export function momentList(onChoose) {
  /** @type {Moment[]} */
  let moments = [];
  /** @type {number[]} the indexes of the moments that pass the filter */
  let shown = [];
  let selected = -1;
  const id = uniqueID();
  const spacer = h('div', { class: 'spacer' });
  const box = h('div', { class: 'moment-list', role: 'listbox', 'aria-label': 'Rows', tabindex: 0, onscroll: draw, onkeydown }, spacer);
  const filter = h('input', { type: 'search', placeholder: 'Filter rows', 'aria-label': 'Filter rows', oninput: refilter });
  /** @type {Map<number, HTMLElement>} */
  let drawn = new Map();
  let height = Infinity;
  // A resize keeps the chosen row in view, unless a person has scrolled away from it.
  new ResizeObserver(() => {
    const top = shown.indexOf(selected) * rowHeight - box.scrollTop;
    if (top > -rowHeight && top < height) reveal();
    else draw();
    height = box.clientHeight || Infinity;
  }).observe(box);

  function refilter() {
    const wanted = filter.value.toLowerCase();
    shown = moments.flatMap((moment, i) => (!wanted || searchText(moment).includes(wanted) ? i : []));
    styled(spacer, { height: `${shown.length * rowHeight}px` });
    drawn.clear();
    fill(spacer);
    draw();
  }

  // Options that stay in view are kept, so that a screen reader keeps its place.
  function draw() {
    const first = Math.max(0, Math.floor(box.scrollTop / rowHeight) - overscanRows);
    const inView = shown.slice(first, first + Math.ceil(box.clientHeight / rowHeight) + 2 * overscanRows);
    const next = new Map(inView.map((index, i) => [index, drawn.get(index) ?? option(index, first + i)]));
    for (const [index, element] of drawn) if (!next.has(index)) element.remove();
    let cursor = spacer.firstChild;
    for (const [index, element] of next) {
      if (element === cursor) cursor = cursor.nextSibling;
      else spacer.insertBefore(element, cursor);
      element.setAttribute('aria-selected', String(index === selected));
    }
    drawn = next;
    box.setAttribute('aria-activedescendant', next.get(selected)?.id ?? '');
  }

  /**
   * @param {number} index
   * @param {number} position
   */
  function option(index, position) {
    const moment = moments[index];
    const title = moment.title.slice(0, maxTitleLength);
    return styled(h('div', {
      id: `${id}-${index}`, role: 'option', class: `moment ${moment.type} ${moment.failed ? 'failed' : ''} ${moment.row ? '' : 'aside'}`,
      'aria-posinset': position + 1, 'aria-setsize': shown.length, onmousedown: () => onChoose(index),
    },
    h('span', { class: 'number' }, moment.row?.n),
    moment.failed ? icon('failed', 'Failed') : icon(moment.type, momentNames[moment.type]),
    moment.player && moment.row && h('span', { class: 'tag' }, moment.player),
    h('span', { class: 'title' }, moment.row ? highlight(title) : title),
    h('span', { class: 'muted figure' }, moment.row && (moment.row.running ? 'running' : formatDuration(moment.duration)))),
    { top: `${position * rowHeight}px` });
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const page = Math.floor(box.clientHeight / rowHeight);
    const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }[event.key];
    if (!step) return;
    event.preventDefault();
    move(step);
  }

  /**
   * Chooses the moment that is some places away among those that pass the filter. The chosen one need not pass it.
   * @param {number} step
   */
  function move(step) {
    const ahead = step > 0 ? shown.filter((index) => index > selected) : shown.filter((index) => index < selected).reverse();
    const index = (Number.isFinite(step) ? ahead[Math.abs(step) - 1] : undefined) ?? shown.at(step > 0 ? -1 : 0);
    if (index !== undefined) onChoose(index);
  }

  function reveal() {
    const top = shown.indexOf(selected) * rowHeight;
    if (top >= 0) box.scrollTop = Math.min(top - rowHeight, Math.max(box.scrollTop, top + 2 * rowHeight - box.clientHeight));
    draw();
  }

  return {
    element: h('div', { class: 'moments' }, h('div', { class: 'pane-bar' }, filter), box),
    move,
    shown: () => shown,
    /** @param {Moment[]} all */
    show(all) {
      moments = all;
      refilter();
    },
    /** @param {number} index */
    select(index) {
      selected = index;
      reveal();
    },
  };
}

/** @param {Moment} moment */
function searchText(moment) {
  return [moment.title, moment.lane, moment.row?.result, moment.row?.group, moment.failed && 'failed']
    .filter(Boolean).join('\n').toLowerCase();
}
