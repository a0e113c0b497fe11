// One attempt at a scenario, as it runs.
/** @import { Report, Scenario } from '../../../page/web/types.js' */
/** @import { Page, Status, Target } from './types.js' */
import { fetchJSON } from '../../../page/web/api.js';
import { checkBar, checkLegend, tagList, tallyChecks, testName, verdictBadge, verdictStyles } from '../../../page/web/badges.js';
import { fill, h } from '../../../page/web/dom.js';
import { icon } from '../../../page/web/icons.js';
import { recording } from '../../../page/web/recording.js';
import { chatBox } from './chat.js';
import { commandButton, sendCommand } from './commands.js';
import { messageForm } from './compose.js';
import { draftOf } from './drafts.js';
import { scrollTracker } from './scroll.js';
import { instructionsFor, stateOf } from './status.js';
import { addEntry } from './trace.js';

const frameIntervalMS = 200;

/**
 * @param {Status} status
 * @param {Report} report
 * @param {Page} page
 * @param {boolean} takesFocus whether a question that is already open gets the cursor
 */
export function watchScenario(status, report, page, takesFocus) {
  const { run_id: attempt, key } = status;
  const url = `scenarios/${attempt}`;
  /** @type {Scenario} */
  const scenario = { report, base: `${url}/files/`, functions: page.options.functions };
  let linesRead = 0;
  let rowChosen = false;
  let lastRowShown = false;
  let closed = false;
  /** @type {string | undefined} the URL of the latest screenshot */
  let frame;
  // These are ids of questions. The stream tells of this page's own answer only a moment later.
  let answered = 0;
  let offered = takesFocus ? 0 : status.pause?.id ?? 0;
  let lastStatusKey = '';

  const ended = () => closed || page.connection() === 'over' || !status.running || scenario.report.verdict !== undefined;
  const reachable = () => !ended() && page.connection() === 'open';
  /** @returns {Target} */
  const target = () => ({ attempt, pause: ended() || status.pause?.id === answered ? undefined : status.pause });

  const form = messageForm(key, page, () => ({ target: target(), ended: ended() }), (sent) => {
    if (sent.attempt === attempt && sent.pause?.kind === 'ask') answered = sent.pause.id;
  });
  const chat = chatBox(scenario, page.options.input ? form.element : undefined);
  const player = recording(scenario, {
    onChoose() {
      rowChosen = true;
      page.update();
    },
    chat: { name: 'Chat', icon: 'chat', render: () => chat.element },
  });
  const scrolling = scrollTracker(/** @type {Element} */ (player.element.querySelector('[role="listbox"]')), page.update);
  const resume = commandButton('solid good', [icon('play'), 'Resume'], async () => {
    const sent = target();
    await sendCommand('resume', sent);
    answered = sent.pause?.id ?? answered;
    draw();
  });
  const stop = commandButton('solid bad', [icon('stop'), 'Stop'], () => sendCommand('stop', target()));
  const state = h('span', { role: 'status', 'aria-label': 'State' });
  const checks = h('div', { class: 'meta' });
  const banner = h('div', { role: 'alert', class: 'banner' });

  function draw() {
    const tally = tallyChecks(scenario.report.checks ?? []);
    fill(checks, checkBar(tally), checkLegend(tally));
    const { pause } = target();
    const takesCommands = page.options.input && reachable();
    stop.setSubject(takesCommands && !status.stopping ? attempt : '');
    resume.setSubject(takesCommands && pause ? String(pause.id) : '');
    form.draw();
    drawStatus();
    if (pause && pause.id > offered) {
      offered = pause.id;
      if (!page.isTyping()) openChat(true);
    }
    scrolling.change(showLatest);
  }

  /** @param {boolean} withCursor */
  function openChat(withCursor) {
    if (!player.panels.isOpen('Chat')) player.panels.choose(0); // choosing it again would take the cursor out of the form
    if (withCursor) form.focus();
  }

  /** @param {boolean} mayScroll */
  function showLatest(mayScroll) {
    if (rowChosen) return;
    const failed = scenario.report.failure?.row;
    if (mayScroll && !lastRowShown) player.showLast((moment) => !failed || moment.row?.n === failed);
    lastRowShown = mayScroll;
    showFrame();
  }

  function showFrame() {
    if (frame && !rowChosen) player.screen.showImage(frame, reachable() ? 'The screen now' : 'The last screen seen');
  }

  // Screen readers announce these, so they are redrawn only when they change.
  function drawStatus() {
    const { verdict, reasons } = scenario.report;
    const pause = reachable() ? target().pause : undefined;
    const { tone, word } = stateOf({ ...status, running: !ended(), pause }, page.connection());
    const statusKey = JSON.stringify([verdict, pause, word]);
    if (statusKey === lastStatusKey) return;
    lastStatusKey = statusKey;
    fill(state, verdict ? verdictBadge(verdict) : h('span', { class: `pill ${tone}` }, h('i', { class: 'dot' }), word));
    fill(banner,
      verdict && reasons?.length && h('p', { class: `callout ${verdictStyles[verdict].tone}` }, reasons.slice(0, 3).join('\n')),
      pause && h('p', { class: 'callout warn' },
        h('strong', {}, pause.kind === 'ask' ? 'The scenario asks: ' : 'The agent needs a person: '), pause.question,
        h('span', { class: 'remark' }, instructionsFor(pause))));
  }

  // Only one screenshot request is in flight at a time, so a slow screen only lowers the frame rate.
  async function poll() {
    while (!ended()) {
      if (!document.hidden && reachable()) await fetchScreen().catch(() => {}); // the event stream reports a lost connection
      await new Promise((resolve) => setTimeout(resolve, frameIntervalMS));
    }
  }

  async function fetchFiles() {
    scenario.files = (await fetchJSON(`${url}/files`)) ?? [];
  }

  async function fetchScreen() {
    if (player.panels.isOpen('Files') || !scenario.files) await fetchFiles();
    const response = rowChosen ? undefined : await fetch(`${url}/screen`);
    if (response?.status !== 200) return;
    const before = frame;
    frame = URL.createObjectURL(await response.blob());
    showFrame();
    if (before) URL.revokeObjectURL(before);
  }

  function refresh() {
    lastRowShown = false;
    scrolling.change(player.refresh);
    chat.refresh();
    draw();
  }

  poll();
  return {
    element: h('div', { class: 'watch' },
      h('div', { class: 'toolbar' },
        h('div', { class: 'heading' }, h('h1', {}, state, testName(report.run),
          status.attempt > 1 && h('span', { class: 'tag' }, `attempt ${status.attempt}`), tagList(report.run.tags))),
        checks, h('span', { class: 'buttons' }, page.backToLive, resume.element, stop.element)),
      banner, page.otherQuestions, player.element),
    attempt,
    onKey: player.onKey,
    /** Reports whether a person is looking at earlier rows. */
    isBrowsing: () => rowChosen || scrolling.isScrolledUp(),
    hasDraft: () => draftOf(key) !== undefined,
    /** Reports whether a person who starts to type would be writing to this scenario. */
    hasCursor: () => !ended() && form.hasFocus(),
    backToLive() {
      rowChosen = lastRowShown = false;
      scrolling.reset();
      openChat(target().pause !== undefined);
    },
    /**
     * @param {string[]} lines
     * @param {number} first the number of lines before these; a stream that reconnects repeats some
     */
    addLines(lines, first) {
      for (const line of lines.slice(linesRead - first)) addEntry(scenario.report, JSON.parse(line));
      linesRead = Math.max(linesRead, first + lines.length);
      refresh();
    },
    /** @param {Report} whole the report, once the scenario has ended */
    finish(whole) {
      scenario.report = whole;
      refresh();
      fetchFiles().catch(() => {}); // the run may end first
    },
    /** @param {Status | undefined} now is missing for an attempt that the run no longer lists */
    setStatus(now) {
      status = now ?? { ...status, running: false };
      draw();
    },
    close() {
      closed = true;
      if (frame) URL.revokeObjectURL(frame);
    },
  };
}
