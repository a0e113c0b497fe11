// Keeping a click whole in a browser that lets the page run between the press and the release.

// What a page does in answer to these is its own doing, and would cost a person the click too.
const PRESS_EVENTS = new Set(["pointerdown", "mousedown", "focus", "focusin", "blur", "focusout", "change"]);

/** @type {AbortController | null} */
let watching = null;

/** Sends the release to the pressed element if that moves away by chance. @type {(press: PointerEvent, signal: AbortSignal) => void} */
function follow(press, signal) {
  const [pressed] = press.composedPath();
  if (!(pressed instanceof Element)) return;
  const check = () => {
    const { left, right, top, bottom } = pressed.getBoundingClientRect();
    if (press.x >= left && press.x < right && press.y >= top && press.y < bottom) return;
    if (pressed.isConnected && !PRESS_EVENTS.has(window.event?.type ?? "")) pressed.setPointerCapture(press.pointerId);
    changes.disconnect();
  };
  const changes = new MutationObserver(check);
  changes.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  signal.addEventListener("abort", () => changes.disconnect());
  document.addEventListener("load", check, { capture: true, signal });
  addEventListener("pointerup", stopFollowing, { capture: true, signal });
}

/**
 * Keeps a select element closed, since the runner's keys would not reach the browser's list. They change its value as it is.
 * @param {MouseEvent} press
 */
function keepClosed(press) {
  const [pressed] = press.composedPath();
  if (press.defaultPrevented || !(pressed instanceof HTMLSelectElement) || pressed.multiple || pressed.size > 1) return;
  if (getComputedStyle(pressed).appearance === "base-select") return;
  press.preventDefault();
  pressed.focus();
}

function stopFollowing() {
  watching?.abort();
}

/** Watches the next press of a button. */
export function keepClickWhole() {
  stopFollowing();
  const { signal } = (watching = new AbortController());
  addEventListener("pointerdown", (event) => follow(event, signal), { capture: true, once: true, signal });
  addEventListener("mousedown", keepClosed, { once: true, signal });
}
