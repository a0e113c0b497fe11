// The stream of events from the run. It connects again whenever it is lost.
/** @import { Report } from '../../../page/web/types.js' */
/** @import { Connection, ScenarioList } from './types.js' */

const retryMS = 1000;
// The server sends something every two seconds.
const silenceMS = 10000;

/**
 * @param {object} on
 * @param {(list: ScenarioList) => void} on.list
 * @param {(lines: string[], first: number) => void} on.trace first counts the lines before these; each connection starts from 0
 * @param {(report: Report) => void} on.report
 * @param {(connection: Connection) => void} on.connection
 */
export function eventStream(on) {
  /** @type {EventSource | undefined} */
  let source;
  /** @type {number | undefined} */
  let timer;
  let attempt = '';

  /**
   * @param {() => void} next
   * @param {number} delay
   */
  function schedule(next, delay) {
    clearTimeout(timer);
    timer = window.setTimeout(next, delay);
  }

  function lose() {
    source?.close();
    schedule(connect, retryMS);
    on.connection('lost');
  }

  function connect() {
    source?.close();
    source = new EventSource(`events?scenario=${attempt}`);
    schedule(lose, silenceMS);
    let linesRead = 0;
    /** @type {Record<string, (data: string) => void>} */
    const handlers = {
      ping() {},
      scenarios: (data) => on.list(JSON.parse(data)),
      report: (data) => on.report(JSON.parse(data)),
      trace(data) {
        const lines = data.split('\n');
        linesRead += lines.length;
        on.trace(lines, linesRead - lines.length);
      },
      over() {
        source?.close();
        clearTimeout(timer);
        on.connection('over');
      },
    };
    for (const [name, handle] of Object.entries(handlers)) {
      source.addEventListener(name, ({ data }) => {
        schedule(lose, silenceMS);
        handle(data);
      });
    }
    source.addEventListener('error', lose);
  }

  connect();
  return {
    /** Returns the run id of the attempt whose trace is streamed, or "". */
    attempt: () => attempt,
    /** @param {string} id */
    follow(id) {
      if (id === attempt) return;
      attempt = id;
      connect();
    },
  };
}
