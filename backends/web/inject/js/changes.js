// Telling the runner that the page has changed.

// What can change a look's result without a mutation.
const CHANGE_EVENTS = ["input", "change", "focusin", "focusout", "scroll", "resize", "toggle", "load",
  "DOMContentLoaded", "transitionend", "animationend"];

let awaited = false;
/** The search to repeat at the next change. @type {(() => unknown) | null} */
let search = null;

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
  if (!search) return tell("changed");
  // In a task of its own: ahead of the next frame, but never amid the page's own work.
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => {
    port1.close();
    tell(outcomeOfSearch());
  };
  port2.postMessage(null);
}

function outcomeOfSearch() {
  const repeat = search;
  search = null;
  try {
    return repeat ? `found ${JSON.stringify(repeat())}` : "changed";
  } catch {
    return "changed"; // the runner's own request will meet the error
  }
}

/** @param {(() => unknown) | null} repeat */
export function searchAtChange(repeat) {
  search = repeat;
}

export function awaitChange() {
  if (awaited) return;
  awaited = true;
  // Added each time, since document.open() removes listeners.
  for (const type of CHANGE_EVENTS) addEventListener(type, changed, { capture: true, passive: true });
}
