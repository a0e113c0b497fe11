// The live view: the list of the run's scenarios, and which of them is shown.
/** @import { Connection, LiveOptions, Page, ScenarioList, Status } from './types.js' */
import { fetchJSON } from '../../../page/web/api.js';
import { empty, fill, h, mount, pageData } from '../../../page/web/dom.js';
import { icon } from '../../../page/web/icons.js';
import { topBar } from '../../../page/web/widgets.js';
import { commandButton } from './commands.js';
import { draftOf } from './drafts.js';
import { nameOf, scenarioToFollow, stateOf } from './status.js';
import { eventStream } from './stream.js';
import { beginReport } from './trace.js';
import { watchScenario } from './watch.js';

// A person counts as typing for this long after a key, which covers the gap between two messages.
const typingMS = 1500;

/** @type {Record<Connection, string>} */
const connectionTexts = {
  open: '', lost: 'The run does not answer. It may be over.', over: 'The run is over. Its record is in the output folder.',
};

/** @param {LiveOptions} options */
function showLive(options) {
  /** @type {ScenarioList} */
  let list = { run: '', scenarios: [], stop_all: false };
  /** @type {Connection} */
  let connection = 'open';
  /** @type {ReturnType<typeof watchScenario> | undefined} */
  let watch;
  // These are run ids: of the attempt that was picked from the list, and of one that a person asked for and that is on its way.
  let pinned = '';
  let requested = '';
  /** @type {number | undefined} */
  let typingTimer;
  let lastListKey = '';

  const picker = h('select', { 'aria-label': 'Scenario', hidden: true, onchange: pick });
  const stopAll = commandButton('', 'Stop all', () => fetchJSON(`stop?run=${list.run}`, { method: 'POST' }));
  const connectionText = h('span', { class: 'muted connection', role: 'status', 'aria-label': 'Connection' });
  const main = h('main', {}, empty('Waiting for a scenario to start.'));
  /** @type {Page} */
  const page = {
    options,
    backToLive: h('button', { onclick: backToLive }, icon('recording'), 'Back to live'),
    otherQuestions: h('div', { class: 'banner', role: 'status', 'aria-label': 'Other questions' }),
    connection: () => connection,
    isTyping: () => typingTimer !== undefined,
    update,
  };
  const stream = eventStream({
    list(now) {
      list = now;
      connection = 'open';
      update();
    },
    connection(now) {
      connection = now;
      update();
    },
    trace: showTrace,
    report: (report) => watch?.finish(report),
  });

  const statusOf = (/** @type {string | undefined} */ attempt) => list.scenarios.find((each) => each.run_id === attempt);
  const isBusy = () => watch !== undefined && (page.isTyping() || watch.hasDraft() || watch.isBrowsing());
  const liveScenario = () => scenarioToFollow(list.scenarios, statusOf(watch?.attempt));

  /** Returns the run id of the attempt to show. The page moves by itself only while nobody types or reads earlier rows. */
  function wanted() {
    const chosen = statusOf(requested) ?? statusOf(pinned);
    if (chosen) return chosen.run_id;
    if (watch && isBusy()) return watch.attempt;
    const withDraft = watch ? undefined : list.scenarios.find((each) => each.running && draftOf(each.key)); // after a reload
    return (withDraft ?? liveScenario())?.run_id ?? stream.attempt();
  }

  function update() {
    if (!statusOf(pinned)) pinned = '';
    if (connection !== 'over') stream.follow(wanted());
    const isElsewhere = (pinned !== '' || isBusy()) && liveScenario()?.run_id !== watch?.attempt;
    page.backToLive.hidden = connection !== 'open' || !(watch?.isBrowsing() || isElsewhere);
    stopAll.element.hidden = !list.stop_all || !options.input || connection === 'over';
    stopAll.setSubject(list.stop_all && connection === 'open' ? list.run : '');
    drawList();
    watch?.setStatus(statusOf(watch.attempt));
  }

  // Redrawing would disturb an open menu, a click and a screen reader, so it is done only after a change.
  function drawList() {
    const listKey = JSON.stringify([list, connection, pinned, watch?.attempt]);
    if (listKey === lastListKey) return;
    lastListKey = listKey;
    fill(picker, h('option', { value: '' }, 'Follow the run'), list.scenarios.map((each) =>
      h('option', { value: each.id, selected: each.run_id === pinned }, `${nameOf(each)}: ${stateOf(each, connection).word}`)));
    picker.hidden = list.scenarios.length < 2;
    picker.disabled = connection !== 'open';
    connectionText.textContent = connectionTexts[connection];
    const waiting = connection === 'open' ? list.scenarios.filter((each) => each.pause) : [];
    document.title = `${waiting.length > 0 ? 'Waiting for you' : 'Live'} · kasmstar`;
    fill(page.otherQuestions, waiting.filter((each) => each.run_id !== watch?.attempt).map((each) =>
      h('p', { class: 'callout warn notice' }, h('span', {}, h('strong', {}, `${nameOf(each)} is waiting: `), each.pause?.question),
        h('button', { onclick: () => goTo(each, false) }, 'Go to the question'))));
  }

  /**
   * Shows a scenario that a person asked for.
   * @param {Status | undefined} status
   * @param {boolean} pin whether the page stays there
   */
  function goTo(status, pin) {
    const attempt = status?.run_id ?? '';
    pinned = pin ? attempt : '';
    requested = attempt === watch?.attempt ? '' : attempt;
    if (!requested) watch?.backToLive();
    update();
  }

  function pick() {
    const picked = list.scenarios.find((each) => String(each.id) === picker.value);
    goTo(picked ?? liveScenario(), picked !== undefined);
  }

  function backToLive() {
    const picked = statusOf(pinned);
    if (picked?.running && watch?.isBrowsing()) goTo(picked, true);
    else goTo(liveScenario(), false);
  }

  /**
   * @param {string[]} lines
   * @param {number} first
   */
  function showTrace(lines, first) {
    const status = statusOf(stream.attempt());
    if (!status) return;
    const isNew = watch?.attempt !== status.run_id;
    if (isNew) {
      // Keys that were meant for the scenario before must not become an answer to this one.
      const takesFocus = requested === status.run_id || !watch?.hasCursor();
      if (requested) stopTyping();
      requested = '';
      watch?.close();
      watch = watchScenario(status, beginReport(JSON.parse(lines[0]).data), page, takesFocus);
      fill(main, watch.element);
    }
    watch?.addLines(lines, first);
    if (isNew) update();
  }

  function stopTyping() {
    clearTimeout(typingTimer);
    typingTimer = undefined;
  }

  /** @param {Event} event */
  function noteTyping({ target }) {
    if (!(target instanceof HTMLTextAreaElement || target instanceof HTMLInputElement)) return;
    stopTyping();
    typingTimer = window.setTimeout(() => {
      stopTyping();
      update();
    }, typingMS);
    if (connection !== 'over') stream.follow(wanted()); // calls off a move that has begun
  }

  mount(topBar(h('span', { class: 'muted' }, 'Live'), picker, stopAll.element, connectionText), main);
  for (const type of ['keydown', 'input']) document.addEventListener(type, noteTyping, true);
  document.addEventListener('keydown', (event) => watch?.onKey(event));
  update();
}

showLive(pageData());
