// Putting the document back as it was at a mark, so that a failure can show it. Marks cost almost nothing, unlike pictures.
// The runner rewinds only a page that it is about to close, and first stops the page's scripts.

/** @import { Entry } from "./outline.js" */
import { isFrame } from "./locate.js";
import { allEntries, beginLook, watchMutations } from "./outline.js";
import { entryByRef } from "./refs.js";

// Beyond either limit, the oldest marks are dropped.
const MAX_MARKS = 200;
const MAX_MUTATIONS = 50_000;
// Their pixels are not in the DOM.
const SELF_DRAWN = new Set(["canvas", "video", "embed", "object"]);
const EMBEDDING = "iframe, frame, embed, object";

/**
 * @typedef {object} Mark
 * @property {number} id
 * @property {string[]} proof What must be the same after rewinding.
 * @property {(() => void)[]} restorers They put back the state that no mutation reports.
 * @property {MutationRecord[]} mutations Those between it and the next mark.
 */

/** @type {Mark[]} */
const marks = [];
let mutationCount = 0;
/** @type {Set<Element>} */
const scrolled = new Set();
/** @type {Animation[]} */
let blanks = [];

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

/** A change to an element while it is out of the document is not reported, so rewinding can go wrong. */
function proofOfState() {
  const entries = allEntries();
  return [`${innerWidth}x${innerHeight} ${entries.length}`, entries[0]?.rawText ?? ""];
}

/** @type {WeakMap<Entry[], {fields: Element[], layers: HTMLElement[], shadows: ShadowRoot[]}>} */
const partsByOutline = new WeakMap();

/** The parts whose state no mutation reports. They are listed again only when elements have come or gone. */
function statefulParts() {
  const entries = allEntries();
  let parts = partsByOutline.get(entries);
  if (parts) return parts;
  const shadows = entries.filter((entry) => entry.shadow).flatMap((entry) => entry.shadow ?? []);
  const all = (/** @type {string} */ selector) =>
    /** @type {HTMLElement[]} */ ([document, ...shadows].flatMap((root) => [...root.querySelectorAll(selector)]));
  for (const shadow of shadows) shadow.addEventListener("scroll", noteScroll, { capture: true, passive: true });
  partsByOutline.set(entries, (parts = { fields: all("input, textarea, select"), layers: all("dialog, [popover]"), shadows }));
  return parts;
}

/** @param {number} id */
function mark(id) {
  watchMutations(keepMutations);
  const restorers = [...statefulParts().fields.map(saveField), saveTopLayer(), saveFocus(), saveScrolling()];
  marks.push({ id, proof: proofOfState(), restorers, mutations: [] });
  dropOldMarks();
}

/** @param {Element} field */
function saveField(field) {
  if (field instanceof HTMLSelectElement) {
    const chosen = [...field.selectedOptions];
    return () => {
      for (const option of field.options) option.selected = chosen.includes(option);
    };
  }
  const input = /** @type {HTMLInputElement} */ (field);
  const { value, checked, indeterminate } = input;
  return () => {
    if (input.value !== value && (input.type !== "file" || value === "")) input.value = value;
    Object.assign(input, { checked, indeterminate });
  };
}

/** @param {Element} element */
function isOnTop(element) {
  return Element.prototype.matches.call(element, "dialog:modal, :popover-open");
}

function saveTopLayer() {
  const wanted = statefulParts().layers.filter(isOnTop);
  return () => {
    for (const element of statefulParts().layers) {
      const isWanted = wanted.includes(element);
      if (isWanted === isOnTop(element)) continue;
      if (element.popover || !(element instanceof HTMLDialogElement)) {
        element.togglePopover(isWanted);
        continue;
      }
      // A dialog becomes modal, or stops being so, only as it opens or closes.
      const wasOpen = element.open;
      element.open = !isWanted;
      if (isWanted) element.showModal();
      else element.close();
      element.open = wasOpen;
    }
  };
}

function saveFocus() {
  const deepFocus = () => {
    let focused = document.activeElement;
    while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
    return /** @type {HTMLElement | null} */ (focused);
  };
  const focused = deepFocus();
  return () => {
    if (deepFocus() === focused) return;
    deepFocus()?.blur();
    focused?.focus({ preventScroll: true });
  };
}

function saveScrolling() {
  const page = { left: scrollX, top: scrollY };
  /** @type {Map<Element, ScrollToOptions>} */
  const offsets = new Map();
  for (const element of scrolled) {
    if (element.isConnected) offsets.set(element, { left: element.scrollLeft, top: element.scrollTop });
    else scrolled.delete(element);
  }
  return () => {
    for (const element of new Set([...scrolled, ...offsets.keys()])) {
      element.scrollTo({ left: 0, top: 0, ...offsets.get(element), behavior: "instant" });
    }
    scrollTo({ ...page, behavior: "instant" });
  };
}

/** @param {MutationRecord} mutation */
function undo({ type, target, oldValue, attributeName, attributeNamespace, addedNodes, removedNodes, nextSibling }) {
  if (type === "characterData") target.nodeValue = oldValue;
  if (attributeName && target instanceof Element) {
    if (target.matches(EMBEDDING) && ["src", "srcdoc", "data", "sandbox"].includes(attributeName)) return; // it would load a page
    const attribute = target.getAttributeNodeNS(attributeNamespace, attributeName);
    if (oldValue === null) target.removeAttributeNS(attributeNamespace, attributeName);
    else if (attribute) attribute.value = oldValue;
    else if (attributeNamespace) target.setAttributeNS(attributeNamespace, attributeName, oldValue);
    else target.setAttribute(attributeName, oldValue);
  }
  for (const node of addedNodes) node.parentNode?.removeChild(node);
  for (const node of removedNodes) {
    if (node instanceof Element) preventLoading(node);
    target.insertBefore(node, nextSibling?.parentNode === target ? nextSibling : null);
  }
}

/** Keeps the frames in an element from loading their pages again as it returns to the document. @param {Element} root */
function preventLoading(root) {
  if (root.matches(EMBEDDING)) for (const name of ["src", "srcdoc", "data"]) root.removeAttribute(name);
  for (const child of [...root.children, ...(root.shadowRoot?.children ?? [])]) preventLoading(child);
}

/**
 * Hides what would still show its latest state, and reports whether there was any.
 * @param {Entry | null} rewoundFrame
 */
function blankSelfDrawn(rewoundFrame) {
  const hidden = allEntries().filter((entry) => entry !== rewoundFrame && (SELF_DRAWN.has(entry.tag) || isFrame(entry)));
  // A frame may show a secret, and an !important rule may override one of these.
  const blank = { opacity: [0, 0], filter: ["opacity(0)", "opacity(0)"] };
  blanks = hidden.map(({ element }) => element.animate(blank, { fill: "both" }));
  return hidden.some(({ element }) => element.getClientRects().length > 0);
}

/** Undoing a change starts its transition again, and an element that returns starts its animation. */
function finishAnimations() {
  for (const root of [document, ...statefulParts().shadows]) {
    for (const animation of root.getAnimations()) {
      if (animation.playbackRate !== 0 && Number.isFinite(animation.effect?.getComputedTiming().endTime)) animation.finish();
    }
  }
}

/**
 * Returns to a mark, which must be older than the last one that it returned to. It gives null if it cannot.
 * @param {number} id
 * @param {string} frameRef A frame that is rewound too, or "".
 */
async function rewind(id, frameRef) {
  watchMutations(null);
  const at = marks.findIndex((each) => each.id === id);
  if (at < 0) return null;
  const undone = marks.splice(at);
  for (const blank of blanks) blank.cancel();
  for (const mutation of undone.flatMap((each) => each.mutations).reverse()) undo(mutation);
  beginLook();
  const { proof, restorers } = undone[0];
  if (proofOfState().some((part, i) => part !== proof[i])) return null;
  const elements = allEntries().map((entry) => entry.element);
  for (const element of elements) if (element.localName === "noscript") element.setAttribute("hidden", "");
  const images = elements.filter((element) => element instanceof HTMLImageElement);
  await Promise.allSettled(images.filter((image) => !image.complete && image.loading !== "lazy").map((image) => image.decode()));
  for (const restore of restorers) restore();
  finishAnimations();
  return { hasBlanks: blankSelfDrawn(entryByRef(frameRef)) };
}

export const rewindRequests = { mark, rewind };
