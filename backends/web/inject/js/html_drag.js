// HTML drag and drop in a browser that sends only its dragstart. The other events follow the HTML standard's processing model.

/** @import { Point } from "./geometry.js" */
import { entryAt } from "./reach.js";

/** @typedef {{items: [string, string][], effectAllowed: DataTransfer["effectAllowed"]}} DragData */
/** @typedef {{data: DragData, at: Point, modifiers: string[]}} DragStep */

/** @type {{event: DragEvent, source: EventTarget, data: DragData} | null} */
let start = null;
/** The element under the pointer, and what a drop on it would do. @type {{target: Element, effect: string} | null} */
let over = null;

/** @param {DragEvent} event */
function noteStart(event) {
  const { dataTransfer: transfer, isTrusted } = event;
  if (!isTrusted || !transfer) return;
  const path = event.composedPath();
  const read = () => {
    const types = [...transfer.types].filter((type) => type !== "Files");
    const items = types.map((type) => /** @type {[string, string]} */ ([type, transfer.getData(type)]));
    start = { event, source: path[0], data: { items, effectAllowed: transfer.effectAllowed } };
  };
  // The data can be read only during the event, and any of the page's listeners may be the last.
  read();
  for (const node of path) node.addEventListener("dragstart", (later) => later === event && read(), { once: true });
}

/**
 * Returns the drop effect if the page has canceled the event.
 * @type {(type: string, target: EventTarget, step: DragStep, dropEffect: string, other?: Element) => string}
 */
function dispatch(type, target, { data, at, modifiers }, dropEffect, other) {
  const event = new DragEvent(type, {
    clientX: at.x, clientY: at.y, screenX: screenX + at.x, screenY: screenY + at.y, relatedTarget: other, view: window,
    ctrlKey: modifiers.includes("Control"), shiftKey: modifiers.includes("Shift"), altKey: modifiers.includes("Alt"),
    metaKey: modifiers.includes("Meta"),
    dataTransfer: new DataTransfer(), bubbles: true, composed: true, cancelable: type !== "dragleave" && type !== "dragend",
  });
  const transfer = /** @type {DataTransfer} */ (event.dataTransfer);
  for (const [format, text] of data.items) transfer.setData(format, text);
  Object.assign(transfer, { effectAllowed: data.effectAllowed, dropEffect });
  return target.dispatchEvent(event) ? "none" : transfer.dropEffect;
}

/** @param {DragData} data */
function allowedEffects({ effectAllowed }) {
  const isAny = effectAllowed === "all" || effectAllowed === "uninitialized";
  return ["move", "copy", "link"].filter((effect) => isAny || effectAllowed.toLowerCase().includes(effect));
}

/** @type {(step: DragStep, next?: Element) => void} */
function leave(step, next) {
  if (over) dispatch("dragleave", over.target, step, "none", next);
  over = null;
}

export const htmlDragRequests = {
  watchDragStart() {
    start = null;
    addEventListener("dragstart", noteStart, true);
  },
  /** What is being dragged out of this document, or null if no HTML drag has begun. */
  dragData: () => (start && !start.event.defaultPrevented ? start.data : null),
  /** @param {DragStep} step */
  dragSource: (step) => void (start && dispatch("drag", start.source, step, "none")),
  /** @param {DragStep} step */
  dragOver(step) {
    const target = entryAt(step.at)?.element;
    const allowed = allowedEffects(step.data);
    const usual = (step.modifiers.includes("Control") && allowed.includes("copy") ? "copy" : allowed[0]) ?? "none";
    if (target !== over?.target) {
      if (target) dispatch("dragenter", target, step, usual, over?.target);
      leave(step, target);
    }
    if (!target) return;
    const effect = dispatch("dragover", target, step, usual);
    over = { target, effect: allowed.includes(effect) ? effect : "none" };
  },
  /** @param {DragStep} step */
  dragLeave: (step) => leave(step),
  /** Drops on the element that accepted the last dragover, and returns the drop's effect. @param {DragStep} step */
  drop(step) {
    const effect = over?.effect ?? "none";
    if (over && effect !== "none") dispatch("drop", over.target, step, effect);
    else leave(step);
    over = null;
    return effect;
  },
  /** @type {(step: DragStep, effect: string) => void} */
  dragEnd(step, effect) {
    if (start) dispatch("dragend", start.source, step, effect);
    start = null;
  },
};
