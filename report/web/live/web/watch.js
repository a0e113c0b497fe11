// One scenario, as it runs.
/** @import { Report, Scenario } from '../../../page/web/types.js' */
/** @import { Offer, Status } from './types.js' */
import { ask, attempt } from '../../../page/web/api.js';
import { checkBar, checkLegend, tagList, tallyChecks, testName, verdictBadge, verdictLooks } from '../../../page/web/badges.js';
import { fill, h } from '../../../page/web/dom.js';
import { icon } from '../../../page/web/icons.js';
import { recording } from '../../../page/web/recording.js';
import { chatBox } from './chat.js';

const framePauseMS = 200;

/**
 * @param {number} id
 * @param {Report} report
 * @param {Offer} offer
 */
export function watchScenario(id, report, offer) {
  const url = `scenarios/${id}`;
  /** @type {Scenario} */
  const scenario = { report, base: `${url}/files/`, functions: offer.functions };
  /** @type {Status | undefined} */
  let status;
  let following = true;
  let closed = false;
  /** @type {string | undefined} the URL of the latest screenshot */
  let frame;

  const chat = chatBox(scenario, `${url}/say`, offer);
  const player = recording(scenario, { onChoose: () => setFollowing(false), chat: { name: 'Chat', icon: 'chat', render: () => chat.element } });
  /** @param {string} verb */
  const command = (verb) => () => attempt(() => ask(`${url}/${verb}`, { method: 'POST' }));
  const follow = h('button', { hidden: true, onclick: () => setFollowing(true) }, icon('recording'), 'Back to live');
  const resume = h('button', { class: 'solid good', onclick: command('resume') }, icon('play'), 'Resume');
  const stop = h('button', { class: 'solid bad', onclick: command('stop') }, icon('stop'), 'Stop');
  const state = h('span', { role: 'status', 'aria-label': 'State' });
  const checks = h('div', { class: 'meta' });
  const banner = h('div', { role: 'alert', class: 'banner' });
  let lastNews = '';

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
    stop.disabled = !offer.input || !running();
    resume.disabled = stop.disabled || !status?.pause;
    chat.refresh(running());
    drawNews();
    if (!following) return;
    const failed = scenario.report.failure?.row;
    player.showLast((moment) => !failed || moment.row?.n === failed);
    if (frame) player.screen.showPicture(frame, running() ? 'The screen now' : 'The last screen seen');
  }

  // Screen readers announce these, so they are redrawn only when they change.
  function drawNews() {
    const { verdict, reasons } = scenario.report;
    const pause = running() ? status?.pause : undefined;
    const news = JSON.stringify([verdict, pause, running()]);
    if (news === lastNews) return;
    lastNews = news;
    const [tone, word] = running() ? (pause ? ['warn', 'waiting for you'] : ['active', 'running']) : ['plain', 'ended'];
    fill(state, verdict ? verdictBadge(verdict) : h('span', { class: `pill ${tone}` }, h('i', { class: 'dot' }), word));
    fill(banner,
      verdict && reasons?.length && h('p', { class: `callout ${verdictLooks[verdict].tone}` }, reasons.slice(0, 3).join('\n')),
      pause && h('p', { class: 'callout warn' },
        h('strong', {}, pause.kind === 'ask' ? 'The scenario asks: ' : 'The agent needs a person: '), pause.question,
        h('span', { class: 'remark' }, pause.kind === 'ask' ? 'Answer in the chat, or press Resume.' : 'Help it, say so in the chat if you like, and press Resume.',
          ` It waits until ${new Date(pause.until).toLocaleTimeString()}.`)));
    if (!pause) return;
    player.panels.choose(0);
    chat.focus();
  }

  // Only one screenshot request is in flight at a time, so a slow screen only lowers the frame rate.
  async function keepLooking() {
    while (running()) {
      if (!document.hidden) await look().catch(() => {}); // the event stream reports a lost connection
      await new Promise((resolve) => setTimeout(resolve, framePauseMS));
    }
  }

  async function look() {
    if (player.panels.isOpen('Files') || !scenario.files) scenario.files = (await ask(`${url}/files`)) ?? [];
    const response = following ? await fetch(`${url}/screen`) : undefined;
    if (response?.status !== 200) return;
    const before = frame;
    frame = URL.createObjectURL(await response.blob());
    if (following) player.screen.showPicture(frame, 'The screen now');
    if (before) URL.revokeObjectURL(before);
  }

  draw();
  keepLooking();
  return {
    element: h('div', { class: 'watch' },
      h('div', { class: 'toolbar' }, h('div', { class: 'heading' }, h('h1', {}, state, testName(report.run), tagList(report.run.tags))), checks,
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
