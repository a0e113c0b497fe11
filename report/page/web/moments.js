// Converts a report to moments: the events of the recording, in time order.
/** @import { Message, Moment, MomentType, Report, Row, Screenshot } from './types.js' */
import { conversationOf } from './conversation.js';

/** @type {Record<MomentType, string>} */
export const momentNames = {
  connected: 'Connected', code: 'Code', interaction: 'Interaction', screenshot: 'Screenshot', chat: 'Chat', end: 'End',
};

/**
 * @param {Report} report
 * @returns {Moment[]}
 */
export function momentsOf(report) {
  const rows = report.steps ?? [];
  const shots = report.screenshots ?? [];
  const shotOfFile = new Map(shots.map((shot) => [shot.file, shot]));
  const shotOfRow = new Map(shots.map((shot) => [shot.row, shot]));
  const moments = rows.map((row) => rowMoment(row, shotOfFile.get(row.screenshot ?? '') ?? shotOfRow.get(row.n)));
  const shown = new Set(moments.map((moment) => moment.shot));
  const defaultLane = moments[0]?.lane ?? 'scenario';
  /**
   * @param {MomentType} type
   * @param {string} title
   * @param {{ at_ms: number, player?: string }} event
   * @returns {Moment}
   */
  const instant = (type, title, { at_ms: at, player = '' }) =>
    ({ type, title, at, duration: 0, player, lane: player || defaultLane, failed: false });

  for (const connection of report.backends ?? []) {
    const title = `${connection.backend} ${connection.connected ? 'connected' : 'not connected'}`;
    moments.push({ ...instant('connected', title, connection), connection });
  }
  for (const shot of shots) {
    if (!shown.has(shot)) moments.push({ ...instant('screenshot', `Screenshot: ${shot.label}`, shot), shot, surface: shot.surface });
  }
  for (const message of conversationOf(report)) {
    if (message.from === 'tool') continue; // a tool's message duplicates its row
    moments.push({ ...instant('chat', `${message.from}: ${message.text}`, message), lane: messageLane(message, defaultLane), message });
  }
  // Within one millisecond, an event follows the row that it names.
  const order = (/** @type {Moment} */ moment) => moment.row?.n ?? (moment.message?.row ?? 0) + 0.5;
  moments.sort((a, b) => a.at - b.at || order(a) - order(b));
  if (report.verdict) {
    const at = moments.reduce((latest, each) => Math.max(latest, each.at + each.duration), report.timings.total_s * 1000);
    const failed = report.verdict === 'app-failed' || report.verdict === 'test-error';
    moments.push({ ...instant('end', `End: ${report.verdict}`, { at_ms: at }), failed });
  }
  inheritSurfaces(moments);
  return moments;
}

/**
 * @param {Row} row
 * @param {Screenshot | undefined} shot
 * @returns {Moment}
 */
function rowMoment(row, shot) {
  const actor = row.actor === 'mcp' ? 'MCP client' : row.actor;
  return {
    type: rowType(row),
    at: row.at_ms,
    duration: row.duration_ms,
    lane: [row.player, actor].filter(Boolean).join(' · ') || 'scenario',
    player: row.player ?? '',
    surface: row.surface,
    title: row.action,
    failed: !row.ok && !row.running,
    row,
    shot,
  };
}

/**
 * @param {Row} row
 * @returns {MomentType}
 */
function rowType(row) {
  if (/^(tool:)?screenshot\(/.test(row.action)) return 'screenshot';
  return isInteraction(row) ? 'interaction' : 'code';
}

/** @param {Row} row */
export function isInteraction(row) {
  return row.kind === 'act' && (row.via ?? row.backend) !== 'shell';
}

/**
 * @param {Message} message
 * @param {string} defaultLane
 */
function messageLane(message, defaultLane) {
  return message.from === 'person' || message.from === 'agent' ? message.from : defaultLane;
}

/**
 * Gives each moment that used no app the tab or app of the moment before, which was still the current one.
 * @param {Moment[]} moments
 */
function inheritSurfaces(moments) {
  /** @type {Moment | undefined} */
  let last;
  for (const moment of moments) {
    const { row, shot } = moment;
    const usedApp = moment.surface || moment.player || shot ||
      ['xtest', 'atspi', 'cdp', 'bidi', 'vision'].includes(row?.via ?? row?.backend ?? '');
    if (usedApp && (row || shot)) last = moment;
    else if (last && (!moment.player || moment.player === last.player)) [moment.surface, moment.player] = [last.surface, last.player];
  }
}
