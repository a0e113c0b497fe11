// requestAnimationFrame on a timeline. Frames follow the screen while the clock runs, and are timers while it is held.

import { FIRST_ID } from "./timers.js";

export const FRAME_MS = 16;

export class Frames {
  /** The time between frames while the clock is held. */
  interval = FRAME_MS;

  #timeline;
  /** @type {Map<number, FrameRequestCallback>} */
  #callbacks = new Map();
  /** @type {import("./timeline.js").Timer | null} */
  #timer = null;
  #awaitsScreen = false;
  #realRequest = requestAnimationFrame.bind(globalThis);

  /** @param {import("./timeline.js").Timeline} timeline */
  constructor(timeline) {
    this.#timeline = timeline;
    const realCancel = cancelAnimationFrame.bind(globalThis);
    let nextId = FIRST_ID;
    window.requestAnimationFrame = (callback) => {
      if (typeof callback !== "function") return this.#realRequest(callback); // which throws
      this.#callbacks.set(nextId, callback);
      this.schedule();
      return nextId++;
    };
    window.cancelAnimationFrame = (id) => {
      if (!this.#callbacks.delete(Number(id))) realCancel(id);
    };
  }

  /** Arranges the next frame. Call it again whenever the clock has been held or let go. */
  schedule() {
    if (this.#callbacks.size === 0) return;
    if (this.#timeline.isHeld() && !this.#timer) {
      this.#timer = { due: this.#timeline.now() + this.interval, depth: 0, run: () => this.#draw() };
      this.#timeline.add(this.#timer);
    } else if (!this.#timeline.isHeld() && !this.#awaitsScreen) {
      this.#awaitsScreen = true;
      this.#realRequest(() => {
        this.#awaitsScreen = false;
        if (!this.#timeline.isHeld()) this.#draw();
      });
    }
  }

  /** Goes back to the usual interval, for the frame that is waiting too. */
  reset() {
    if (this.interval !== FRAME_MS) this.#dropTimer();
    this.interval = FRAME_MS;
    this.schedule();
  }

  #dropTimer() {
    if (this.#timer) this.#timeline.remove(this.#timer);
    this.#timer = null;
  }

  #draw() {
    this.#dropTimer();
    const time = this.#timeline.now();
    for (const [id, callback] of [...this.#callbacks]) {
      try {
        if (this.#callbacks.delete(id)) callback(time);
      } catch (error) {
        reportError(error);
      }
    }
  }
}
