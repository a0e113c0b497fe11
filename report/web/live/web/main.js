// The live view: follows the run's scenarios through a stream of events.
/** @import { LiveOptions, ScenarioList, Status } from './types.js' */
import { fetchJSON, runWithErrorToast } from '../../../page/web/api.js';
import { empty, fill, h, mount, pageData } from '../../../page/web/dom.js';
import { topBar } from '../../../page/web/widgets.js';
import { addEntry, beginReport } from './trace.js';
import { watchScenario } from './watch.js';

/** @param {Status} status */
function statusLabel({ name, attempt: number, running, verdict, pause }) {
  const state = running ? (pause ? 'waiting for you' : 'running') : verdict ?? 'ended';
  return `${name}${number > 1 ? `, attempt ${number}` : ''}: ${state}`;
}

/**
 * Picks the scenario to follow: a paused one, else the current one while it runs, else another running one.
 * @param {Status[]} scenarios
 * @param {number} current
 */
function scenarioToFollow(scenarios, current) {
  const shown = scenarios.find((each) => each.id === current);
  if (shown?.pause) return shown;
  return scenarios.find((each) => each.pause) ?? (shown?.running ? shown : scenarios.find((each) => each.running)) ??
    shown ?? scenarios.at(-1);
}

/** @param {LiveOptions} options */
function showLive(options) {
  /** @type {EventSource | undefined} */
  let events;
  /** @type {ReturnType<typeof watchScenario> | undefined} */
  let watch;
  /** @type {Status[]} */
  let scenarios = [];
  let current = 0;

  const picker = h('select', { 'aria-label': 'Scenario', hidden: true, onchange: choose });
  const stopAll = h('button', { hidden: true, onclick: () => runWithErrorToast(() => fetchJSON('stop', { method: 'POST' })) }, 'Stop all');
  const connection = h('span', { class: 'muted', role: 'status', 'aria-label': 'Connection' });
  const main = h('main', {}, empty('Waiting for a scenario to start.'));

  function choose() {
    const wanted = Number(picker.value) || (watch?.isFollowing() === false ? current : scenarioToFollow(scenarios, current)?.id ?? 0);
    if (wanted !== current) connect(wanted);
  }

  /** @param {ScenarioList} list */
  function showScenarioList(list) {
    scenarios = list.scenarios;
    const chosen = picker.value;
    fill(picker, h('option', { value: '' }, 'Follow the run'),
      scenarios.map((each) => h('option', { value: each.id, selected: String(each.id) === chosen }, statusLabel(each))));
    picker.hidden = scenarios.length < 2;
    stopAll.hidden = !list.stop_all || !options.input;
    document.title = `${scenarios.some((each) => each.pause) ? 'Waiting for you' : 'Live'} · kasmstar`;
    watch?.setStatus(scenarios.find((each) => each.id === current));
    choose();
  }

  /** @param {string} lines */
  function showTrace(lines) {
    for (const entry of lines.split('\n').map((line) => JSON.parse(line))) {
      // A stream that reconnects starts again from the first line.
      if (entry.type === 'started') {
        watch?.close();
        watch = watchScenario(current, beginReport(entry.data), options);
        fill(main, watch.element);
        watch.setStatus(scenarios.find((each) => each.id === current));
      }
      if (watch) addEntry(watch.report, entry);
    }
    watch?.refresh();
  }

  /** @param {string} why */
  function finish(why) {
    events?.close();
    watch?.close();
    picker.disabled = stopAll.hidden = true;
    connection.textContent = why;
  }

  /** @param {number} id */
  function connect(id) {
    current = id;
    events?.close();
    events = new EventSource(`events?scenario=${id}`);
    events.addEventListener('open', () => (connection.textContent = ''));
    events.addEventListener('error', () => (connection.textContent = 'The run does not answer. It may be over.'));
    events.addEventListener('scenarios', ({ data }) => showScenarioList(JSON.parse(data)));
    events.addEventListener('trace', ({ data }) => showTrace(data));
    events.addEventListener('report', ({ data }) => watch?.refresh(JSON.parse(data)));
    events.addEventListener('over', () => finish('The run is over. Its record is in the output folder.'));
  }

  mount(topBar(h('span', { class: 'muted' }, 'Live'), picker, stopAll, connection), main);
  document.addEventListener('keydown', (event) => watch?.onKey(event));
  connect(0);
}

showLive(pageData());
