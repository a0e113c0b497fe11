// Marks: moments of the document that a failure can show later. A mark costs almost nothing, unlike a picture.

/** @import { Entry } from "./outline.js" */
/** @import { Rect } from "./geometry.js" */
import { tell } from "./changes.js";
import { copyDocument } from "./copy.js";
import { rectOf } from "./geometry.js";
import { allEntries, beginLook, entryOf, watchMutations } from "./outline.js";
import { entryByRef } from "./refs.js";
import { focusedElement } from "./states.js";

// Beyond either limit, the oldest marks are dropped.
const MAX_MARKS = 200;
const MAX_MUTATIONS = 50_000;
// A larger document is not copied as it is left, since that would slow a scenario that passes.
const MAX_LEFT_ELEMENTS = 20_000;

/**
 * What no mutation reports about an element.
 * @typedef {object} ElementState
 * @property {{value: string, checked: boolean, indeterminate: boolean}} [field]
 * @property {number[]} [selected] The indices of a select's options.
 * @property {boolean} [isOnTop] Set for a modal dialog or an open popover.
 * @property {{left: number, top: number}} [scroll]
 * @property {string} [pseudoClass] One that it matches.
 * @property {Rect} [box] Set for the one element by which a rebuilt layout is checked.
 */

/**
 * @typedef {object} Mark
 * @property {number} id
 * @property {{width: number, height: number, left: number, top: number}} viewport
 * @property {string} text
 * @property {[Element, ElementState][]} states
 * @property {MutationRecord[]} mutations Those between it and the next mark.
 */

/** @type {Mark[]} */
const marks = [];
let mutationCount = 0;
/** @type {Set<Element>} */
const scrolled = new Set();

/** @param {Event} event */
function noteScroll({ target }) {
  if (target instanceof Element) scrolled.add(target);
}

addEventListener("scroll", noteScroll, { capture: true, passive: true });

/** @param {MutationRecord[]} records */
function keepMutations(records) {
  const latest = marks.at(-1);
  if (!latest) return;
  for (const record of records) latest.mutations.push(record);
  mutationCount += records.length;
  dropOldMarks();
}

function dropOldMarks() {
  while (marks.length > MAX_MARKS || mutationCount > MAX_MUTATIONS) mutationCount -= marks.shift()?.mutations.length ?? 0;
}

/** @type {WeakMap<Entry[], {fields: Element[], layers: Element[]}>} */
const partsByOutline = new WeakMap();

/** The parts whose state no mutation reports. They are listed again only when elements have come or gone. */
function statefulParts() {
  const entries = allEntries();
  let parts = partsByOutline.get(entries);
  if (parts) return parts;
  const shadows = entries.filter((entry) => entry.shadow).flatMap((entry) => entry.shadow ?? []);
  const all = (/** @type {string} */ selector) => [document, ...shadows].flatMap((root) => [...root.querySelectorAll(selector)]);
  for (const shadow of shadows) shadow.addEventListener("scroll", noteScroll, { capture: true, passive: true });
  partsByOutline.set(entries, (parts = { fields: all("input, textarea, select"), layers: all("dialog, [popover]") }));
  return parts;
}

/** @param {Element} element @returns {ElementState} */
function fieldState(element) {
  if (element instanceof HTMLSelectElement) return { selected: [...element.selectedOptions].map((option) => option.index) };
  const { type, value, checked, indeterminate } = /** @type {HTMLInputElement} */ (element);
  return { field: { value: type === "password" ? "*".repeat(value.length) : value, checked, indeterminate } };
}

/** The element under the pointer, or null. It goes by :hover, because the pointer may have come before the first mark. */
function hoveredElement() {
  let hovered = null;
  /** @type {Document | Element | ShadowRoot} */
  let within = document;
  for (let inner; (inner = [...within.querySelectorAll(":is(:hover)")].at(-1)); within = inner.shadowRoot) {
    hovered = inner;
    if (!inner.shadowRoot) break;
  }
  return hovered;
}

/** @param {Entry | null} target */
function elementStates(target) {
  const { fields, layers } = statefulParts();
  /** @type {Mark["states"]} */
  const states = fields.map((field) => [field, fieldState(field)]);
  for (const layer of layers) if (layer.matches("dialog:modal, :popover-open")) states.push([layer, { isOnTop: true }]);
  for (const element of scrolled) {
    if (element.isConnected) states.push([element, { scroll: { left: element.scrollLeft, top: element.scrollTop } }]);
    else scrolled.delete(element);
  }
  const [hovered, focused] = [hoveredElement(), focusedElement()];
  if (hovered) states.push([hovered, { pseudoClass: "hover" }]);
  for (const pseudoClass of ["focus", "focus-within", "focus-visible"]) {
    if (focused?.matches(`:${pseudoClass}`)) states.push([focused, { pseudoClass }]);
  }
  const checked = target ?? entryOf(focused);
  if (checked) states.push([checked.element, { box: rectOf(checked) }]);
  return states;
}

/**
 * @param {number} id
 * @param {string} targetRef The action's target, or the frame that has it, or "".
 */
function mark(id, targetRef) {
  watchMutations(keepMutations);
  const viewport = { width: innerWidth, height: innerHeight, left: scrollX, top: scrollY };
  marks.push({ id, viewport, text: allEntries()[0]?.rawText ?? "", states: elementStates(entryByRef(targetRef)), mutations: [] });
  dropOldMarks();
  // By pagehide, the browser no longer passes on the document's messages.
  addEventListener("beforeunload", sendCopy);
}

/** Gives the runner all that it needs to rebuild the marks once the document has gone. */
function sendCopy() {
  beginLook();
  if (marks.length === 0 || allEntries().length > MAX_LEFT_ELEMENTS) return;
  tell(`copy ${JSON.stringify(marks.map(({ id }) => id))}\n${copyDocument(marks)}`);
}

/** A copy that goes back as far as a mark, or "" if that has been dropped. @param {number} id */
function copySince(id) {
  const at = marks.findIndex((each) => each.id === id);
  return at < 0 ? "" : copyDocument(marks.slice(at));
}

export const markRequests = { mark, sendCopy, copySince };
