// The words for a scenario's state, and the choice of the scenario to follow.
/** @import { Connection, Pause, Status } from './types.js' */

/**
 * @param {Status | undefined} status
 * @param {Connection} connection
 */
export function stateOf(status, connection) {
  if (!status?.running || connection === 'over') return { tone: 'plain', word: status?.verdict ?? 'ended' };
  if (connection === 'lost') return { tone: 'plain', word: 'disconnected' };
  if (status.pause) return { tone: 'warn', word: 'waiting for you' };
  return status.stopping ? { tone: 'bad', word: 'stopping' } : { tone: 'active', word: 'running' };
}

/** @param {Status} status */
export function nameOf({ name, attempt }) {
  return attempt > 1 ? `${name}, attempt ${attempt}` : name;
}

/**
 * Says what to do about a question, and by when.
 * @param {Pause} pause
 */
export function instructionsFor({ kind, until, cut_short: cutShort }) {
  const what = kind === 'ask' ? 'Answer in the chat, or press Resume.' : 'Help it, say so in the chat if you like, and press Resume.';
  const end = new Date(until);
  const when = end.toDateString() === new Date().toDateString() ? end.toLocaleTimeString() : end.toLocaleString();
  return `${what} It waits until ${when}${cutShort ? ", when the scenario's time runs out" : ''}.`;
}

/**
 * Picks the scenario to follow: one that waits for a person, else the shown one while it runs, else another that runs, else the last.
 * @param {Status[]} scenarios
 * @param {Status | undefined} shown
 */
export function scenarioToFollow(scenarios, shown) {
  const candidates = shown ? [shown, ...scenarios] : scenarios;
  return candidates.find((each) => each.pause) ?? candidates.find((each) => each.running) ?? shown ?? scenarios.at(-1);
}
