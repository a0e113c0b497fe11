// What WebDriver BiDi has no event or command for. This script runs in the isolated world, before the page's own.

/** The kinds are described in reports.go. @type {(kind: string, text?: string, byLink?: boolean) => void} */
function report(kind, text = "", byLink = false) {
  Reflect.get(globalThis, "kasmstarReport")(JSON.stringify({ kind, text, byLink }));
}

/** @typedef {Event & {destination: {url: string, sameDocument: boolean}, navigationType: string, sourceElement: Element | null}} NavigateEvent */

/** @type {EventTarget | undefined} */
const navigation = Reflect.get(globalThis, "navigation");
navigation?.addEventListener("navigate", (event) => {
  const { destination, navigationType, sourceElement } = /** @type {NavigateEvent} */ (event);
  if (destination.sameDocument || navigationType === "traverse" || sourceElement?.hasAttribute("download")) return;
  report("leaving", destination.url, sourceElement?.matches("a, area"));
});

addEventListener("popstate", (event) => event.isTrusted && report("traversed", location.href), true);
addEventListener("rejectionhandled", (event) => report("rejectionHandled", String(event.reason)), true);
document.addEventListener("readystatechange", () => document.readyState === "complete" && report("complete"));

const MODIFIERS = new Set(["Control", "Shift", "Alt", "Meta"]);
const PROBE_EVENT = "kasmstar-listening";
let isListening = false;

/** @param {Event} event */
function reportPress(event) {
  if (event.type === PROBE_EVENT) isListening = true;
  else if (event.isTrusted && !(event instanceof KeyboardEvent && MODIFIERS.has(event.key))) report("pressed");
}

function listenForPresses() {
  for (const type of ["keydown", "pointerdown", "wheel", PROBE_EVENT]) addEventListener(type, reportPress, { capture: true, passive: true });
}

listenForPresses();

// Whether presses have been reported so far. document.open() removes listeners, and in a sandbox without scripts none runs.
Reflect.set(globalThis, "kasmstarListens", () => {
  isListening = false;
  dispatchEvent(new Event(PROBE_EVENT));
  listenForPresses();
  // No timer fires during a synchronous request.
  return isListening && new Promise((resolve) => setTimeout(resolve, 0, true));
});

// Tab moves the focus from the last element to the browser's toolbar, and no input of the runner's brings it back.
if (window === top) {
  let lastKey = "";
  const regainFocus = () => document.hasFocus() || document.hidden || document.activeElement?.matches("iframe, frame") || focus();
  addEventListener("keydown", (event) => (lastKey = event.key), true);
  addEventListener("pointerdown", regainFocus, true);
  addEventListener("blur", (event) => {
    if (event.target !== document.defaultView) return;
    report("blurred");
    if (lastKey === "Tab") setTimeout(regainFocus);
    lastKey = "";
  });
}

// The browser dismisses a file dialog before the runner gives the input its files.
addEventListener("cancel", (event) => {
  if (event.isTrusted && event.target instanceof HTMLInputElement) event.stopImmediatePropagation();
}, true);

try {
  const workers = navigator.serviceWorker;
  const reportController = () => workers.controller && report("controlled", location.origin);
  workers.addEventListener("controllerchange", reportController);
  reportController();
} catch {
  // Only a secure document that is not sandboxed has service workers.
}

// Keeps the page from running its unload handlers, as if the browser were killed.
Reflect.set(globalThis, "kasmstarLeave", () => {
  for (const type of ["beforeunload", "pagehide", "unload", "visibilitychange", "blur", "focusout"]) {
    addEventListener(type, (event) => event.stopImmediatePropagation(), true);
  }
});

Reflect.set(globalThis, Symbol.for("kasmstar.reports"), true);
