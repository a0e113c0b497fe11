// The recording: rows, screen, panels and timeline, all showing one chosen moment.
/** @import { Moment, Scenario } from './types.js' */
/** @import { Seek } from './screen.js' */
/** @import { Tab } from './widgets.js' */
import { fill, h } from './dom.js';
import { icon } from './icons.js';
import { momentNames, momentsOf } from './moments.js';
import { chatPanel, detailsPanel, filesPanel, functionsPanel, momentPanel, taskPanel, todoPanel } from './panels.js';
import { momentList } from './rows.js';
import { screenPane } from './screen.js';
import { lanesOf, timeline } from './timeline.js';
import { trafficTabs } from './traffic.js';
import { iconButton, tabs } from './widgets.js';

const slideIntervalMS = 600;
const videoIntervalMS = 50;

/**
 * @param {Scenario} scenario
 * @param {object} options
 * @param {(moment: Moment) => void} options.onChoose called when a person picks a moment
 * @param {Tab} [options.chat] a chat to put first, in place of the transcript
 */
export function recording(scenario, { onChoose, chat }) {
  /** @type {Moment[]} */
  let moments = [];
  let selected = -1;
  /** @type {number | undefined} */
  let playTimer;

  const list = momentList(choose);
  const line = timeline(choose);
  const screen = screenPane(showElements);
  /** @type {Tab} */
  const rowTab = { name: 'Row', icon: 'code', render: () => momentPanel(scenario, moments[selected]) };
  /** @type {Tab} */
  const elementsTab = { name: 'Elements', icon: 'zoom', render: () => screen.inspector };
  /** The tabs that show the chosen moment. */
  const following = [rowTab, ...(scenario.elements ? [elementsTab] : []), ...trafficTabs(scenario, () => moments[selected])];
  const openFollowing = () => following.find((tab) => panels.isOpen(tab.name));
  /** @type {Tab[]} */
  const allTabs = [
    ...(chat ? [chat] : []),
    ...following,
    { name: 'Task', icon: scenario.report.run.type, render: () => taskPanel(scenario) },
    { name: 'To-do', icon: 'todo', render: () => todoPanel(scenario.report) },
    { name: 'Files', icon: 'folder', render: () => filesPanel(scenario) },
    { name: 'Functions', icon: 'connected', render: () => functionsPanel(scenario) },
    ...(chat ? [] : [{ name: 'Chat', icon: 'chat', render: () => chatPanel(scenario) }]),
    { name: 'Details', icon: 'info', render: () => detailsPanel(scenario.report) },
  ];
  const panels = tabs('Panels', allTabs);
  const playButton = iconButton('play', 'Play', togglePlay);

  /**
   * @param {number} index
   * @param {Seek} seek
   */
  function select(index, seek = 'end') {
    selected = index;
    list.select(index);
    line.select(index);
    screen.show(scenario, moments[index], seek);
    const open = openFollowing();
    if (open && open !== elementsTab) panels.choose(allTabs.indexOf(open));
  }

  /** @param {number} index */
  function choose(index) {
    if (!moments[index]) return;
    pause();
    select(index);
    if (!openFollowing()) panels.choose(allTabs.indexOf(rowTab));
    onChoose(moments[index]);
  }

  function showElements() {
    if (!panels.isOpen(elementsTab.name)) panels.choose(allTabs.indexOf(elementsTab));
  }

  /** @param {number} step */
  function changeLane(step) {
    const lane = lanesOf(moments)[lanesOf(moments).indexOf(moments[selected]?.lane) + step];
    const inLane = list.shown().filter((i) => moments[i].lane === lane);
    const distance = (/** @type {number} */ i) => Math.abs(i - selected);
    if (inLane.length > 0) choose(inLane.reduce((best, i) => (distance(i) < distance(best) ? i : best)));
  }

  function togglePlay() {
    if (playTimer !== undefined) return pause();
    if (moments.length === 0) return;
    select(selected >= moments.length - 1 ? 0 : selected, 'start');
    onChoose(moments[selected]);
    showPlaying(true);
    playTimer = window.setTimeout(advance, screen.playVideo() === undefined ? slideIntervalMS : videoIntervalMS);
  }

  // With a video, playback follows the video's time. Without one, each moment is shown for the same time.
  function advance() {
    const at = screen.playVideo();
    const next = at === undefined ? selected + 1 : moments.findLastIndex((moment) => moment.at <= at);
    if (next > selected && next < moments.length) {
      select(next, at === undefined || moments[next].player !== moments[selected].player ? 'start' : 'none');
    }
    if (selected >= moments.length - 1) return pause();
    playTimer = window.setTimeout(advance, screen.playVideo() === undefined ? slideIntervalMS : videoIntervalMS);
  }

  function pause() {
    clearTimeout(playTimer);
    playTimer = undefined;
    screen.pauseVideo();
    showPlaying(false);
  }

  /** @param {boolean} on */
  function showPlaying(on) {
    playButton.ariaLabel = playButton.title = on ? 'Pause' : 'Play';
    fill(playButton, icon(on ? 'pause' : 'play'));
  }

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
    if (target.closest('input, textarea, select, pre, dialog')) return;
    /** @type {Record<string, (() => void) | undefined>} */
    const actions = {
      ArrowLeft: () => list.move(-1),
      ArrowRight: () => list.move(1),
      ...(target === line.element && {
        ArrowUp: () => changeLane(-1), ArrowDown: () => changeLane(1),
        Home: () => list.move(-Infinity), End: () => list.move(Infinity), ' ': togglePlay,
      }),
    };
    if (!actions[event.key]) return;
    event.preventDefault();
    actions[event.key]?.();
  }

  /** Redraws after events have been added to the scenario. */
  function refresh() {
    moments = momentsOf(scenario.report);
    list.show(moments);
    line.show(moments);
  }

  refresh();
  const controls = h('div', { class: 'pane-bar controls' },
    iconButton('left', 'Previous event', () => list.move(-1)), playButton,
    iconButton('right', 'Next event', () => list.move(1)),
    h('span', { class: 'muted keys' }, h('kbd', {}, '←'), h('kbd', {}, '→'), ' events ', h('kbd', {}, '↑'), h('kbd', {}, '↓'), ' lanes'),
    h('span', { class: 'legend' }, Object.entries(momentNames).map(([type, name]) => h('span', { class: type }, icon(type), name))));
  return {
    element: h('section', { class: 'recording card', 'aria-label': 'Recording' },
      list.element, screen.element, panels.element, h('div', { class: 'transport' }, controls, line.element)),
    screen,
    panels,
    onKey,
    refresh,
    /**
     * Shows the last moment that passes a test, and reports whether there is one.
     * @param {(moment: Moment) => boolean} wanted
     */
    showLast(wanted) {
      const index = moments.findLastIndex(wanted);
      if (index >= 0 || moments.length === 0) select(index);
      return index >= 0;
    },
    focus: () => line.element.focus({ preventScroll: true }),
  };
}
