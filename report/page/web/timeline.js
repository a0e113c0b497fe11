// The timeline: one lane for each player or agent, and a typed marker for each event.
/** @import { Moment, MomentType } from './types.js' */
import { fill, h, styled } from './dom.js';
import { formatDuration } from './format.js';
import { icon } from './icons.js';
import { momentNames } from './moments.js';

const markerWidth = 22;
const tickWidth = 70;

/** @typedef {{ index: number, type: MomentType, x: number, failed: boolean }} Marker */

/** @param {(index: number) => void} onChoose */
export function timeline(onChoose) {
  /** @type {Moment[]} */
  let moments = [];
  /** @type {number[]} where each moment lies, from 0 to 1 */
  let positions = [];
  let selected = -1;
  const names = h('div', { class: 'lane-names' });
  const lanes = h('div');
  const playhead = h('div', { class: 'playhead' });
  const track = h('div', { class: 'track', onclick }, lanes, playhead);
  const element = h('div', { class: 'timeline', role: 'slider', 'aria-label': 'Timeline', 'aria-valuemin': 1, tabindex: 0 }, names, track);
  new ResizeObserver(draw).observe(track);

  /** @param {MouseEvent} event */
  function onclick(event) {
    const marker = /** @type {Element} */ (event.target).closest('[data-index]');
    const { left, width } = track.getBoundingClientRect();
    const wanted = (event.clientX - left) / width;
    const nearest = positions.reduce((best, x, i) => (Math.abs(x - wanted) < Math.abs(positions[best] - wanted) ? i : best), 0);
    if (moments.length > 0) onChoose(marker ? Number(marker.getAttribute('data-index')) : nearest);
  }

  function draw() {
    const width = track.clientWidth;
    const all = lanesOf(moments);
    fill(names, all.map((lane) => h('div', { class: 'lane-name', title: lane }, lane)));
    fill(lanes, h('div', { class: 'ticks' }, ticks(width)), all.map((lane) =>
      h('div', { class: 'lane' }, dropOverlapping(markersOf(lane), width).map(markerElement))));
    movePlayhead();
  }

  /** @param {string} lane */
  function markersOf(lane) {
    return moments.flatMap((moment, index) => {
      if (moment.lane !== lane) return [];
      const own = { index, type: moment.type, x: positions[index], failed: moment.failed };
      if (!moment.shot || moment.type === 'screenshot') return [own];
      let before = index;
      while (moments[before + 1]?.at < Math.min(moment.shot.at_ms, moment.at + moment.duration)) before++;
      const x = (positions[before] + (positions[before + 1] ?? 1)) / 2;
      return [own, { index, type: /** @type {const} */ ('screenshot'), x, failed: false }];
    }).sort((a, b) => a.x - b.x);
  }

  /** @param {Marker} marker */
  function markerElement({ index, type, x, failed }) {
    const title = `${momentNames[type]} at ${formatDuration(moments[index].at)}\n${moments[index].title.slice(0, 200)}`;
    return styled(h('span', { class: `marker ${type} ${failed ? 'failed' : ''}`, 'data-index': index, title }, icon(type)),
      { left: `${x * 100}%` });
  }

  /** @param {number} width */
  function ticks(width) {
    let free = 0;
    return moments.flatMap((moment, i) => {
      if (positions[i] * width < free) return [];
      free = positions[i] * width + tickWidth;
      return styled(h('span', { class: 'tick' }, formatDuration(moment.at)), { left: `${positions[i] * 100}%` });
    });
  }

  function movePlayhead() {
    const moment = moments[selected];
    playhead.hidden = !moment;
    if (!moment) return;
    styled(playhead, { left: `${positions[selected] * 100}%` });
    element.setAttribute('aria-valuenow', String(selected + 1));
    element.setAttribute('aria-valuemax', String(moments.length));
    element.setAttribute('aria-valuetext', `${moment.lane}: ${moment.title.slice(0, 200)}`);
    for (const marker of lanes.querySelectorAll('.marker')) {
      marker.classList.toggle('selected', marker.getAttribute('data-index') === String(selected));
    }
    for (const name of names.children) name.classList.toggle('selected', name.textContent === moment.lane);
  }

  return {
    element,
    /** @param {Moment[]} all */
    show(all) {
      moments = all;
      positions = placeMoments(all);
      draw();
    },
    /** @param {number} index */
    select(index) {
      selected = index;
      movePlayhead();
    },
  };
}

/** @param {Moment[]} moments */
export function lanesOf(moments) {
  return [...new Set(moments.map((moment) => moment.lane))];
}

/**
 * Positions depend half on time and half on order. With time alone, one slow launch would squeeze fifty quick
 * clicks into one pixel.
 * @param {Moment[]} moments
 */
function placeMoments(moments) {
  const total = Math.max(1, moments.at(-1)?.at ?? 0);
  return moments.map((moment, i) => (moment.at / total + i / Math.max(1, moments.length - 1)) / 2);
}

/**
 * Keeps as many markers as fit side by side, preferring failures and rare types.
 * @param {Marker[]} markers
 * @param {number} width
 */
function dropOverlapping(markers, width) {
  /** @param {Marker} marker */
  const rank = (marker) =>
    (marker.failed ? 10 : 0) + ['code', 'screenshot', 'interaction', 'connected', 'chat', 'end'].indexOf(marker.type);
  /** @type {Marker[]} */
  const kept = [];
  for (const marker of markers) {
    const last = kept.at(-1);
    if (!last || (marker.x - last.x) * width >= markerWidth * 0.6) kept.push(marker);
    else if (rank(marker) > rank(last)) kept[kept.length - 1] = marker;
  }
  return kept;
}
