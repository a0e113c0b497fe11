// Builds the part of a report that the live page shows from trace entries. The server sends the whole report at the end.
/** @import { Report } from '../../../page/web/types.js' */

/**
 * @param {any} started the data of a trace's first line
 * @returns {Report}
 */
export function beginReport(started) {
  return { app: '', run: started.run, agent: started.agent, agentic: { enabled: false }, timings: {} };
}

/**
 * @param {Report} report
 * @param {{ type: string, at_ms: number, data: any }} entry
 */
export function addEntry(report, { type, at_ms: at, data }) {
  report.timings.total_s = at / 1000;
  switch (type) {
    case 'step_started':
    case 'step':
      putRow(report.steps ??= [], { ...data, running: type === 'step_started' });
      break;
    case 'check': (report.checks ??= []).push(data); break;
    case 'screenshot': (report.screenshots ??= []).push(data); break;
    case 'connection': (report.backends ??= []).push(data); break;
    case 'message': (report.transcript ??= []).push(data); break;
    case 'inbox': report.inbox = data; break;
    case 'subject': report.app ||= data.app; break;
    case 'agentic': report.agentic = data; break;
  }
}

/**
 * Inserts a row in order. A finished row replaces its started version.
 * @param {NonNullable<Report['steps']>} rows
 * @param {NonNullable<Report['steps']>[number]} row
 */
function putRow(rows, row) {
  const before = rows.findLastIndex((each) => each.n <= row.n);
  if (rows[before]?.n === row.n) rows[before] = row;
  else rows.splice(before + 1, 0, row);
}
