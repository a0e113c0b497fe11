// What was said during a run, with the buttons that people pressed on the live view.
/** @import { Message, Report } from './types.js' */

/** @type {Record<string, string | undefined>} */
const buttonNames = { resume: 'Resume', stop: 'Stop', 'stop-all': 'Stop all' };

/**
 * @param {Report} report
 * @returns {Message[]}
 */
export function conversationOf({ transcript = [], inbox }) {
  const messages = [...transcript];
  for (const { action, at_ms: at } of inbox?.actions ?? []) {
    // Within one millisecond, a press comes before the question that it led to.
    const next = messages.findIndex((each) => each.at_ms > at || (each.at_ms === at && each.from !== 'person'));
    messages.splice(next < 0 ? messages.length : next, 0, { from: 'person', text: `Pressed ${buttonNames[action] ?? action}`, at_ms: at });
  }
  return messages;
}
