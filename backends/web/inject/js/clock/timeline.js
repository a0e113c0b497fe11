// The time of one document, and the timers that wait for it. All times here are values of performance.now().

/**
 * @typedef {object} State What inject.Clock is in JSON.
 * @property {number} version
 * @property {number} ticks The clock's own count of milliseconds, which never goes back.
 * @property {number} offset What is added to ticks to give the date.
 * @property {number} since The real date at which the clock read ticks.
 * @property {boolean} frozen
 */

/**
 * @typedef {object} Timer
 * @property {number} due
 * @property {number} depth How many timers in a row led to this one.
 * @property {() => void} run
 */

// The page may replace any of these later.
const realDate = Date.now;
const realNow = performance.now.bind(performance);
const realSetTimeout = setTimeout.bind(globalThis);
const realClearTimeout = clearTimeout.bind(globalThis);
const RealChannel = MessageChannel;

const MAX_DELAY_MS = 2 ** 31 - 1;

export class Timeline {
  version = 0;
  /** The depth of the timer that is running, or 0. */
  depth = 0;
  /** How many timers have run. */
  fired = 0;

  /** @type {Timer[]} In the order in which they will run. */
  #timers = [];
  /** The time, at the real time #anchor. */
  #base = realNow();
  #anchor = this.#base;
  /** What is added to the state's ticks to give this document's time. */
  #shift = -Infinity;
  #offset = 0;
  #held = false;
  /** @type {{ time: number, limit: number, done: () => void } | null} The run in progress. */
  #run = null;
  #alarm = 0;
  #posted = false;
  #channel = new RealChannel();

  constructor() {
    // Each timer gets a task of its own. Its promise callbacks run between the two listeners, and what it throws is uncaught.
    this.#channel.port1.addEventListener("message", () => this.#fireNext());
    this.#channel.port1.addEventListener("message", () => {
      this.depth = 0;
      this.#posted = false;
      this.#schedule();
    });
    this.#channel.port1.start();
  }

  now() {
    return this.isHeld() ? this.#base : this.#base + realNow() - this.#anchor;
  }

  /** Whether real time has no effect now. */
  isHeld() {
    return this.#held;
  }

  /** The date at which the time was 0. */
  origin() {
    return this.#offset - this.#shift;
  }

  date() {
    return Math.floor(this.origin() + this.now());
  }

  /**
   * Takes a new state of the clock, and ends any run.
   * @param {State} state
   */
  set(state) {
    if (state.version < this.version) return;
    const ticks = state.ticks + (state.frozen ? 0 : realDate() - state.since);
    // A whole number keeps the sums of a frozen clock exact.
    this.#shift = Math.max(this.#shift, Math.ceil(this.now() - ticks));
    this.#base = ticks + this.#shift;
    this.#anchor = realNow();
    this.#offset = state.offset;
    this.#held = state.frozen;
    this.version = state.version;
    this.#endRun();
    this.#schedule();
  }

  /** Stops the time until set is called. */
  hold() {
    this.#base = this.now();
    this.#held = true;
  }

  /**
   * Runs the timers that are due by the given ticks, each at its own time. The time must be held.
   * @param {number} ticks
   * @param {number} limit The value of fired at which to give up.
   * @returns {Promise<void>}
   */
  runUntil(ticks, limit) {
    return new Promise((done) => {
      this.#run = { time: ticks + this.#shift, limit, done };
      this.#schedule();
    });
  }

  /** The ticks at which the next timer is due, or null. */
  nextTicks() {
    return this.#timers.length ? Math.ceil(this.#timers[0].due - this.#shift) : null;
  }

  /** @param {Timer} timer */
  add(timer) {
    const at = this.#timers.findLastIndex((other) => other.due <= timer.due) + 1;
    this.#timers.splice(at, 0, timer);
    if (at === 0) this.#schedule();
  }

  /** @param {Timer} timer */
  remove(timer) {
    const at = this.#timers.indexOf(timer);
    if (at >= 0) this.#timers.splice(at, 1);
  }

  #hasDue() {
    if (this.#run && this.fired >= this.#run.limit) return false;
    return this.#timers.length > 0 && this.#timers[0].due <= Math.max(this.now(), this.#run?.time ?? 0);
  }

  #fireNext() {
    const timer = this.#hasDue() && this.#timers.shift();
    if (!timer) return;
    if (this.#run) this.#base = Math.max(this.#base, timer.due);
    this.fired++;
    this.depth = timer.depth;
    timer.run();
  }

  #schedule() {
    if (this.#posted) return;
    realClearTimeout(this.#alarm);
    if (this.#hasDue()) {
      this.#posted = true;
      this.#channel.port2.postMessage(null);
    } else if (this.#run) {
      this.#base = Math.max(this.#base, this.#run.time);
      this.#endRun();
    } else if (this.#timers.length && !this.isHeld()) {
      const wait = Math.min(Math.ceil(this.#timers[0].due - this.now()), MAX_DELAY_MS);
      this.#alarm = realSetTimeout(() => this.#schedule(), wait);
    }
  }

  #endRun() {
    this.#run?.done();
    this.#run = null;
  }
}
