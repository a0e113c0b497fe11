// The page can change between computing a point and the input's arrival. While the guard is armed, it blocks
// input that would start on another element before the page sees it. The runner can then safely retry.

/** @import { Entry } from "./outline.js" */
import { tell } from "./changes.js";
import { shortDescription } from "./describe.js";
import { visiblePartOf, labelsOf } from "./names.js";
import { beginLook, entryOf } from "./outline.js";
import { isControl } from "./roles.js";
import { boxOf } from "./visibility.js";

const RELEASE_EVENTS = ["pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
const POINTER_EVENTS = ["pointerdown", "mousedown", ...RELEASE_EVENTS];
const EMBEDDING = new Set(["iframe", "frame", "embed", "object", "video", "audio"]);
const PROBE_EVENT = "kasmstar-probe";
// The guard expires, so that it does not block input forever if the runner has died.
const GUARD_TIMEOUT_MS = 30_000;

/**
 * @typedef {object} Guard
 * @property {Element[]} wanted empty when the input is meant for a child frame
 * @property {string[]} types
 * @property {number} since
 * @property {boolean} landed
 * @property {string} missed what the input hit instead
 */
/** @type {Guard | null} */
let guard = null;

/**
 * The elements that count as a hit on an element: itself, its visible stand-in, its labels and captions, and
 * the control that contains it if it ignores pointer events.
 * @param {Entry} entry
 */
export function hitTargetsOf(entry) {
  const part = !isControl(entry) && getComputedStyle(entry.element).pointerEvents === "none";
  const whole = part ? entry.closest(isControl) : null;
  return [entry, visiblePartOf(entry), ...labelsOf(entry), ...captionsOf(entry), ...(whole ? [whole] : [])];
}

/**
 * A drop-down often draws its selected value over its input, inside a container that is one line high.
 * @param {Entry} entry
 */
function captionsOf(entry) {
  const line = entry.tag === "input" && entry.element.role === "combobox" ? entry.parent?.parent : null;
  if (!line || boxOf(line).height > 2 * boxOf(entry).height) return [];
  return line.children.filter((part) => part.rawText.trim() !== "" && ![part, ...part.descendants].some(isControl));
}

/** @param {Event} event */
function filterEvent(event) {
  if (!guard || guard.landed || !event.isTrusted || !guard.types.includes(event.type)) return;
  if (performance.now() - guard.since > GUARD_TIMEOUT_MS) return;
  // A release with no press before it ends a click that began in a child frame, which has gone or moved since.
  if (!guard.wanted.length && !guard.missed && RELEASE_EVENTS.includes(event.type)) guard.landed = true;
  if (guard.landed || admits(guard, event.composedPath())) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** Decides about input that would go along a path. @type {(armed: Guard, path: EventTarget[]) => boolean} */
function admits(armed, path) {
  if (armed.missed) return false;
  armed.landed = armed.wanted.some((element) => path.includes(element));
  if (armed.landed) return true;
  beginLook();
  const hit = entryOf(path.find((target) => target instanceof Element));
  armed.missed = hit ? shortDescription(hit) : "another element";
  tell("missed");
  return false;
}

/** Whether a script may insert text into the focused field. @param {Element} field */
export function guardText(field) {
  return !guard || guard.landed || !guard.types.includes("beforeinput") || admits(guard, [field]);
}

/** Adds the guard's listeners before the page's own. It is called again later, because document.open() removes listeners. */
export function addGuardListeners() {
  for (const type of [...POINTER_EVENTS, "beforeinput"]) addEventListener(type, filterEvent, true);
}

/** Whether event listeners run in this document. In a sandbox without scripts they do not. */
export function listenersRun() {
  let ran = false;
  const target = document.createElement("div");
  target.addEventListener(PROBE_EVENT, () => (ran = true));
  target.dispatchEvent(new Event(PROBE_EVENT));
  return ran;
}

/** @type {(wanted: Entry[], input: "pointer" | "text") => void} */
export function armGuard(wanted, input) {
  addGuardListeners();
  const types = input === "text" ? ["beforeinput"] : POINTER_EVENTS;
  // This document does not receive the input events of an embedded one.
  const unobservable = !listenersRun() || wanted.some((entry) => [entry, ...entry.descendants].some(({ tag }) => EMBEDDING.has(tag)));
  guard = { wanted: wanted.map((entry) => entry.element), types, since: performance.now(), landed: false, missed: "" };
  if (unobservable) guard.landed = true;
}

export function lowerGuard() {
  const outcome = { landed: guard?.landed ?? true, missed: guard?.missed ?? "" };
  guard = null;
  return outcome;
}
