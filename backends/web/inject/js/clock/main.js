// A clock that the runner sets and advances. Unlike the other script, this one runs in the page's own world.

import { FRAME_MS, Frames } from "./frames.js";
import { replaceReadings } from "./readings.js";
import { Timeline } from "./timeline.js";
import { replaceTimers } from "./timers.js";

/** A long advance draws this many frames, further apart, as a slow machine would. */
const MAX_FRAMES = 1000;

// A browser numbers a document's timers from 1.
const hasEarlierTimers = setTimeout(() => {}) > 1;
const timeline = new Timeline();
const frames = new Frames(timeline);
replaceTimers(timeline);
replaceReadings(timeline);

const clock = {
  /** @param {import("./timeline.js").State} state */
  set(state) {
    timeline.set(state);
    frames.reset();
  },

  /**
   * Does one part of an advance, and returns an inject.Progress.
   * @param {number} ticks Where this part ends.
   * @param {number} span How long the whole advance is.
   * @param {number} allowed How many timers may still run.
   */
  async runUntil(ticks, span, allowed) {
    const before = timeline.fired;
    frames.interval = Math.max(FRAME_MS, Math.ceil(span / MAX_FRAMES));
    timeline.hold();
    frames.schedule();
    await timeline.runUntil(ticks, before + allowed);
    return { next: timeline.nextTicks(), fired: timeline.fired - before, hasEarlierTimers };
  },
};

Object.defineProperty(globalThis, Symbol.for("kasmstar.clock"), { value: clock });
