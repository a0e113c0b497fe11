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
