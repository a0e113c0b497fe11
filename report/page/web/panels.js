// The panels beside the recording.
/** @import { Builtin, Child, Message, Moment, Report, Row, RunFile, Scenario } from './types.js' */
import { buildLink, outcomeIcon, tagList, testName, timeStamp } from './badges.js';
import { conversationOf } from './conversation.js';
import { besideDiff } from './diff.js';
import { truncatedList, empty, definitionList, fileURL, h } from './dom.js';
import { callers, failureDetails, mismatchImages } from './failure.js';
import { formatBytes, formatDuration } from './format.js';
import { icon } from './icons.js';
import { excerpt, highlight, listing, testCaseFile } from './source.js';

/**
 * @param {Scenario} scenario
 * @param {Moment | undefined} moment
 */
export function momentPanel(scenario, moment) {
  if (!moment) return empty('Nothing has happened yet.');
  if (moment.row) return rowPanel(scenario, moment.row);
  const ending = moment.type === 'end' ? scenario.report : undefined;
  return [
    moment.message ? chatMessage(scenario.base, moment.message) : h('h3', {}, moment.title),
    definitionList([
      ['At', formatDuration(moment.at)],
      ['Player', !ending && moment.player],
      ['Detail', moment.connection?.detail],
      ['State', ending?.run.state],
      ['Result', ending?.run.result],
      ['Reasons', ending?.reasons?.join('\n')],
    ]),
  ];
}

/**
 * @param {Scenario} scenario
 * @param {Row} row
 */
function rowPanel(scenario, row) {
  const { failure, post } = row;
  const call = besideDiff(row.action, failure?.diff);
  return [
    h('h3', { class: 'call' }, call === row.action ? highlight(call) : call),
    !row.ok && !row.running && h('p', { class: 'callout bad' }, failure?.message ?? row.result),
    failure && failureDetails(scenario, { ...failure, tried: undefined, stack: undefined }),
    failure?.mismatch && mismatchImages(scenario.base, failure.mismatch),
    excerpt(scenario, row),
    definitionList([
      ['Result', row.ok && row.result],
      ['Time', row.running ? 'running' : `${formatDuration(row.duration_ms)}, from ${formatDuration(row.at_ms)}`],
      ['Attempts', row.tried ?? failure?.tried ?? (row.ok && row.kind !== 'note' && 'no waiting')],
      ['Step', row.group],
      ['Player', row.player],
      ['Backend', [row.backend, row.via && `via ${row.via}`, row.rung && `aimed by ${row.rung}`].filter(Boolean).join(', ')],
      ['Target', row.target && `${row.target.w}×${row.target.h} at ${row.target.x}, ${row.target.y}`],
      ['URL', row.url],
      ['Expect', !post && row.expect],
      ['Called from', callers(row.stack)],
    ]),
    post && [h('h4', {}, 'Postconditions'), post.map((each) => h('div', { class: 'item' },
      outcomeIcon(each.held ? 'passed' : 'failed'),
      h('span', { class: 'what' }, `${each.kind} ${each.arg}`, each.detail && h('span', { class: 'remark' }, each.detail)),
      h('span', { class: 'muted figure' }, formatDuration(each.ms))))],
  ];
}

/** @param {Scenario} scenario */
export function taskPanel({ report, files }) {
  const source = files?.find((file) => file.path === testCaseFile)?.text;
  return [
    h('h3', {}, testName(report.run)),
    definitionList([['Type', report.run.type], ['File', report.run.file], ['App', report.app], ['Goal', report.agentic.goal],
      ["Agent's verdict", report.agentic.model_verdict], ["Agent's summary", report.agentic.model_summary]]),
    source && h('div', { class: 'excerpt' }, listing(source.trimEnd().split(/\r?\n/), 1)),
  ];
}

/** @param {Report} report */
export function todoPanel({ agentic }) {
  if (!agentic.todo?.length) return empty(agentic.enabled ? 'The agent kept no to-do list.' : 'No agent ran, so there is no to-do list.');
  return agentic.todo.map((todo) => h('div', { class: 'item' },
    h('span', { class: `outcome ${todo.done ? 'good' : 'plain'}` }, todo.done ? icon('passed', 'done') : icon('never-reached', 'open')),
    h('span', { class: 'what' }, todo.text)));
}

/** @param {Scenario} scenario */
export function filesPanel({ report, files = [], base }) {
  /** @param {RunFile} file */
  const fileLine = (file) => {
    const line = [h('span', { class: 'what' }, h('a', { href: fileURL(base, file.path), target: '_blank' }, file.path)),
      file.bytes >= 0 && h('span', { class: 'muted figure' }, formatBytes(file.bytes))];
    if (!file.text) return h('div', { class: 'item' }, icon('file'), line);
    return h('details', {}, h('summary', { class: 'item' }, icon('right'), line), h('pre', { class: 'preview', tabindex: 0 }, file.text));
  };
  const { knowledge, memory } = report.agentic;
  return [
    files.length > 0 ? truncatedList(files, (file) => !file.path.startsWith('screenshots/'), fileLine) : empty('No files yet.'),
    definitionList([['Knowledge', knowledge?.join('\n')], ['Memory', memory],
      ['Transfers', report.transfers?.map((each) => `${each.action}: ${each.result}`).join('\n')]]),
  ];
}

const backendNames = [
  ['xtest', 'Pointer and keys'], ['atspi', 'Accessibility'], ['cdp', 'Browser'],
  ['vision', 'Pixels and model'], ['shell', 'Processes, files, HTTP'],
];

/** @param {Scenario} scenario */
export function functionsPanel({ report, functions = [] }) {
  const offered = new Set(report.agentic.tool_set);
  /** @type {Map<string, Builtin[]>} */
  const groups = new Map();
  for (const each of functions) groups.set(each.group, [...(groups.get(each.group) ?? []), each]);
  return [
    h('h4', {}, 'Backends'),
    backendNames.map(([usual, purpose]) => {
      const backend = usual === 'cdp' && report.backends?.some((each) => each.backend === 'bidi') ? 'bidi' : usual;
      const { state, detail } = backendState(report, backend);
      return h('div', { class: 'item' },
        h('span', { class: 'what' }, h('code', {}, backend), ' ', purpose, detail && h('span', { class: 'remark' }, detail)),
        h('span', { class: `pill ${{ connected: 'good', 'not connected': 'bad' }[state] ?? 'plain'}` }, state));
    }),
    offered.size > 0 && [h('h4', {}, 'Tools offered to the agent'), tagList([...offered])],
    groups.size > 0 && h('h4', {}, 'Functions'),
    [...groups].map(([group, members]) => h('details', {},
      h('summary', { class: 'item' },
        icon('right'), h('span', { class: 'what' }, group), h('span', { class: 'muted figure' }, members.length)),
      members.map((each) => h('div', { class: 'function' },
        h('code', {}, highlight(each.signature)), h('span', { class: 'remark' }, each.doc))))),
  ];
}

/**
 * @param {Report} report
 * @param {string} backend
 */
function backendState(report, backend) {
  const latest = report.backends?.findLast((each) => each.backend === backend);
  if (latest) return { state: latest.connected ? 'connected' : 'not connected', detail: latest.detail };
  if (backend === 'cdp' && report.cdp) {
    return { state: report.cdp.available ? 'connected' : 'not connected', detail: report.cdp.error ?? report.cdp.browser };
  }
  if (backend === 'atspi' && report.atspi) {
    return { state: report.atspi.status === 'ok' ? 'connected' : 'not connected', detail: report.atspi.error };
  }
  return { state: report.steps?.some((row) => (row.via ?? row.backend) === backend) ? 'connected' : 'not used' };
}

/**
 * @param {string} base
 * @param {Message} message
 */
export function chatMessage(base, message) {
  return h('div', { class: `message ${message.from === 'person' ? 'own' : ''}` },
    h('div', { class: 'muted' }, h('strong', {}, message.from), ` at ${formatDuration(message.at_ms)}`),
    h('div', { class: 'text' }, message.text),
    message.attachments?.map((file) =>
      h('a', { href: fileURL(base, file), target: '_blank' }, icon('attach'), ' ', file.split('/').at(-1))));
}

/** @param {Scenario} scenario */
export function chatPanel({ report, base }) {
  const messages = conversationOf(report);
  if (messages.length === 0) return empty('No agent or person said anything.');
  return truncatedList(messages, () => false, (message) => chatMessage(base, message));
}

/**
 * Everything about a run as a whole.
 * @param {Report} report
 * @param {[string, Child][]} more
 */
export function detailsPanel(report, more = []) {
  const { run, probes, plan, escalation } = report;
  const timings = Object.entries(report.timings).filter(([, seconds]) => seconds > 0);
  return definitionList([
    ['Run id', h('code', {}, run.id)],
    ...more,
    ['File', run.file],
    ['App', report.app],
    ['Verdict', report.outcome === report.verdict ? report.verdict : `${report.verdict} (${report.outcome})`],
    ['State', [run.state, run.state_code, run.state !== 'completed' && run.state_reason].filter(Boolean).join(': ')],
    ['Stopped by', run.stopped_by],
    ['Result', run.result],
    ['Attempts', run.attempts > 1 && run.attempts],
    ['Started', timeStamp(run.started)],
    ['Started by', run.started_by],
    ['Build', run.build && [run.build, ' ', buildLink(run.build_url, 'Open the build')]],
    ['Environment', run.env],
    ['Tags', tagList(run.tags)],
    ['Players', run.players?.join(', ')],
    ['TestRail cases', run.testrail?.map((id) => `C${id}`).join(', ')],
    ['Timings', timings.map(([name, seconds]) => `${name.replace(/_s$/, '')} ${formatDuration(seconds * 1000)}`).join(', ')],
    ['Screen', report.screen],
    ['Boot', probes?.boot],
    ['Process', probes?.process],
    ['Window', probes?.window],
    ['Baseline', report.visual?.baseline.assessment],
    ['Plan', plan && `${plan.completed} of ${plan.steps} steps completed${plan.reason ? `: ${plan.reason}` : ''}`],
    ['Escalation', escalation && `${escalation.reason} (paused ${formatDuration(escalation.paused_s * 1000)})`],
    ['People', report.inbox?.summary],
    ['Model', report.agent?.vision?.model],
    ['Runner version', report.agent?.version],
    ['Notes', report.notes?.join('\n')],
  ]);
}
