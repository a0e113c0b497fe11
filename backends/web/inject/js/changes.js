// Telling the runner that the page has changed.

// What can change a look's result without a mutation.
const CHANGE_EVENTS = ["input", "change", "focusin", "focusout", "scroll", "resize", "toggle", "load",
  "DOMContentLoaded", "transitionend", "animationend"];

let awaited = false;
let scrolls = 0;

function countScroll() {
  scrolls++;
}

/** A text that changes when the viewport does, or anything in it scrolls. web/snapshots.go reads the size from it. */
export function layout() {
  return ` ${innerWidth}x${innerHeight} ${scrolls}`;
}

/**
 * Sends a message through the binding that the runner put in this world.
 * @param {string} message
 */
export function tell(message) {
  Reflect.get(globalThis, "kasmstarTell")?.(message);
}

/** Reports the first change after a look, so that a busy page sends one message a look. */
export function changed() {
  if (!awaited) return;
  awaited = false;
  tell("changed");
}

export function awaitChange() {
  if (awaited) return;
  awaited = true;
  // Added each time, since document.open() removes listeners.
  for (const type of CHANGE_EVENTS) addEventListener(type, changed, { capture: true, passive: true });
  addEventListener("scroll", countScroll, { capture: true, passive: true });
}
