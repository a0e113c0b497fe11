// Refs: the ids that the runner uses to refer to elements from earlier replies.

/** @import { Entry } from "./outline.js" */
import { entryOf } from "./outline.js";
import { Obstacle } from "./errors.js";

// A random prefix keeps one document's refs from matching elements of the next.
const DOCUMENT_PREFIX = Math.random().toString(36).slice(2, 8);

/** @type {WeakMap<Element, string>} */
const refsByElement = new WeakMap();
/** @type {Map<string, WeakRef<Element>>} */
const elementsByRef = new Map();

/** @param {Entry} entry */
export function refOf({ element }) {
  return knownRefOf(element) ?? adoptRef(element, `${DOCUMENT_PREFIX}.${elementsByRef.size}`);
}

/** @param {Element} element */
export function knownRefOf(element) {
  return refsByElement.get(element);
}

/** A copy of an element takes the ref of the original. @type {(element: Element, ref: string) => string} */
export function adoptRef(element, ref) {
  refsByElement.set(element, ref);
  elementsByRef.set(ref, new WeakRef(element));
  return ref;
}

/** @param {string} ref */
export function entryByRef(ref) {
  return entryOf(elementsByRef.get(ref)?.deref());
}

/** @param {string} ref */
export function resolve(ref) {
  const entry = entryByRef(ref);
  if (!entry) throw new Obstacle("no longer in the page");
  return entry;
}
