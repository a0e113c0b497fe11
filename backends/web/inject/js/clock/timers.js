// setTimeout, setInterval and AbortSignal.timeout on a timeline.

/** @typedef {import("./timeline.js").Timeline} Timeline */
/** @typedef {import("./timeline.js").Timer} Timer */

/** Our ids start above those of the timers and frames that the page asked for before it had a clock. */
export const FIRST_ID = 2 ** 30;

// The HTML standard slows a chain of timers down. That also keeps a chain from running for ever at one time.
const MAX_FAST_DEPTH = 5;
const MIN_NESTED_DELAY_MS = 4;

/** @param {Timeline} timeline */
export function replaceTimers(timeline) {
  /** @type {Map<number, Timer>} */
  const pending = new Map();
  const realClear = clearTimeout.bind(globalThis);
  let nextId = FIRST_ID;

  /**
   * @param {TimerHandler} handler
   * @param {unknown} timeout
   * @param {unknown[]} args
   * @param {boolean} repeats
   */
  function start(handler, timeout, args, repeats) {
    const id = nextId++;
    const callback = typeof handler === "function" ? handler : () => globalThis.eval(String(handler));
    const wait = () => {
      const delay = Math.max(Number(timeout) | 0, timeline.depth > MAX_FAST_DEPTH ? MIN_NESTED_DELAY_MS : 0);
      const timer = { due: timeline.now() + delay, depth: timeline.depth + 1, run };
      pending.set(id, timer);
      timeline.add(timer);
    };
    const run = () => {
      pending.delete(id);
      if (repeats) wait();
      callback.apply(globalThis, args);
    };
    wait();
    return id;
  }

  /** @param {number} [id] */
  function clear(id) {
    const timer = pending.get(Number(id));
    if (!timer) return realClear(id);
    pending.delete(Number(id));
    timeline.remove(timer);
  }

  window.setTimeout = (handler, timeout, ...args) => start(handler, timeout, args, false);
  window.setInterval = (handler, timeout, ...args) => start(handler, timeout, args, true);
  window.clearTimeout = clear;
  window.clearInterval = clear;
  AbortSignal.timeout = (delay) => {
    const controller = new AbortController();
    const run = () => controller.abort(new DOMException("signal timed out", "TimeoutError"));
    timeline.add({ due: timeline.now() + (Number(delay) || 0), depth: 0, run });
    return controller.signal;
  };
}
