// One scenario, as it runs.
/** @import { Report, Scenario } from '../../../page/web/types.js' */
/** @import { LiveOptions, Status } from './types.js' */
import { fetchJSON, runWithErrorToast } from '../../../page/web/api.js';
import { checkBar, checkLegend, tagList, tallyChecks, testName, verdictBadge, verdictStyles } from '../../../page/web/badges.js';
import { fill, h } from '../../../page/web/dom.js';
import { icon } from '../../../page/web/icons.js';
import { recording } from '../../../page/web/recording.js';
import { chatBox } from './chat.js';

const frameIntervalMS = 200;

/**
 * @param {number} id
 * @param {Report} report
 * @param {LiveOptions} options
 */
export function watchScenario(id, report, options) {
  const url = `scenarios/${id}`;
  /** @type {Scenario} */
  const scenario = { report, base: `${url}/files/`, functions: options.functions };
  /** @type {Status | undefined} */
  let status;
  let following = true;
  let closed = false;
  /** @type {string | undefined} the URL of the latest screenshot */
  let frame;

  const chat = chatBox(scenario, `${url}/say`, options);
  const player = recording(scenario, {
    onChoose: () => setFollowing(false),
    chat: { name: 'Chat', icon: 'chat', render: () => chat.element },
  });
  /** @param {string} verb */
  const command = (verb) => () => runWithErrorToast(() => fetchJSON(`${url}/${verb}`, { method: 'POST' }));
  const follow = h('button', { hidden: true, onclick: () => setFollowing(true) }, icon('recording'), 'Back to live');
  const resume = h('button', { class: 'solid good', onclick: command('resume') }, icon('play'), 'Resume');
  const stop = h('button', { class: 'solid bad', onclick: command('stop') }, icon('stop'), 'Stop');
  const state = h('span', { role: 'status', 'aria-label': 'State' });
  const checks = h('div', { class: 'meta' });
  const banner = h('div', { role: 'alert', class: 'banner' });
  let lastStatusKey = '';

  const running = () => !closed && !scenario.report.verdict && status?.running !== false;

  /** @param {boolean} on */
  function setFollowing(on) {
    following = on;
    if (on) player.panels.choose(0);
    draw();
  }

  function draw() {
    const tally = tallyChecks(scenario.report.checks ?? []);
    fill(checks, checkBar(tally), checkLegend(tally));
    follow.hidden = following || !running();
    stop.disabled = !options.input || !running();
    resume.disabled = stop.disabled || !status?.pause;
    chat.refresh(running());
    drawStatus();
    if (!following) return;
    const failed = scenario.report.failure?.row;
    player.showLast((moment) => !failed || moment.row?.n === failed);
    if (frame) player.screen.showImage(frame, running() ? 'The screen now' : 'The last screen seen');
  }

  // Screen readers announce these, so they are redrawn only when they change.
  function drawStatus() {
    const { verdict, reasons } = scenario.report;
    const pause = running() ? status?.pause : undefined;
    const statusKey = JSON.stringify([verdict, pause, running()]);
    if (statusKey === lastStatusKey) return;
    lastStatusKey = statusKey;
    const [tone, word] = running() ? (pause ? ['warn', 'waiting for you'] : ['active', 'running']) : ['plain', 'ended'];
    fill(state, verdict ? verdictBadge(verdict) : h('span', { class: `pill ${tone}` }, h('i', { class: 'dot' }), word));
    fill(banner,
      verdict && reasons?.length && h('p', { class: `callout ${verdictStyles[verdict].tone}` }, reasons.slice(0, 3).join('\n')),
      pause && h('p', { class: 'callout warn' },
        h('strong', {}, pause.kind === 'ask' ? 'The scenario asks: ' : 'The agent needs a person: '), pause.question,
        h('span', { class: 'remark' },
          pause.kind === 'ask' ? 'Answer in the chat, or press Resume.' : 'Help it, say so in the chat if you like, and press Resume.',
          ` It waits until ${new Date(pause.until).toLocaleTimeString()}.`)));
    if (!pause) return;
    player.panels.choose(0);
    chat.focus();
  }

  // Only one screenshot request is in flight at a time, so a slow screen only lowers the frame rate.
  async function pollScreen() {
    while (running()) {
      if (!document.hidden) await fetchScreen().catch(() => {}); // the event stream reports a lost connection
      await new Promise((resolve) => setTimeout(resolve, frameIntervalMS));
    }
  }

  async function fetchScreen() {
    if (player.panels.isOpen('Files') || !scenario.files) scenario.files = (await fetchJSON(`${url}/files`)) ?? [];
    const response = following ? await fetch(`${url}/screen`) : undefined;
    if (response?.status !== 200) return;
    const before = frame;
    frame = URL.createObjectURL(await response.blob());
    if (following) player.screen.showImage(frame, 'The screen now');
    if (before) URL.revokeObjectURL(before);
  }

  draw();
  pollScreen();
  return {
    element: h('div', { class: 'watch' },
      h('div', { class: 'toolbar' },
        h('div', { class: 'heading' }, h('h1', {}, state, testName(report.run), tagList(report.run.tags))), checks,
        h('span', { class: 'buttons' }, follow, resume, stop)),
      banner, player.element),
    report,
    onKey: player.onKey,
    isFollowing: () => following,
    /** @param {Report} [whole] the report, once the scenario has ended */
    refresh(whole) {
      scenario.report = whole ?? scenario.report;
      player.refresh();
      draw();
    },
    /** @param {Status | undefined} now */
    setStatus(now) {
      status = now;
      draw();
    },
    close() {
      closed = true;
      draw();
    },
  };
}
