// A cache of the document's elements in reading order, including open shadow roots, with the facts that
// depend only on the DOM. Every look first applies the mutations since the previous one, so the cache is
// never stale.

import { awaitChange, changed } from "./changes.js";
import { removeSpaces } from "./text.js";

const OBSERVER_OPTIONS = { subtree: true, childList: true, attributeOldValue: true, characterDataOldValue: true };
const NAMING_ATTRIBUTES = ["aria-label", "aria-labelledby", "aria-owns", "title", "aria-placeholder"];
const SELF_NAMING = new Set(["input", "select", "textarea", "img", "area", "svg", "meter", "progress", "optgroup", "option"]);
export const TEXTLESS = new Set(["head", "script", "style", "noscript", "template", "title", "desc", "textarea",
  "datalist", "iframe"]);
// The elements that can have a shadow root, besides custom elements.
const SHADOW_HOSTS = new Set(["article", "aside", "blockquote", "body", "div", "footer", "h1", "h2", "h3", "h4", "h5", "h6",
  "header", "main", "nav", "p", "section", "span"]);
// With more mutations than this between looks, rebuilding the cache is cheaper.
const MAX_MUTATIONS = 2000;

export class Entry {
  /** @param {Element} element */
  constructor(element) {
    this.element = element;
    this.tag = element.localName;
    /** @type {Entry | null} */
    this.parent = null;
    /** Its index in reading order. */
    this.index = 0;
    /** The index after its last descendant. */
    this.end = 0;
    /** @type {ShadowRoot | null} */
    this.shadow = null;
    /** @type {string | undefined} */
    this.role = undefined;
    /** @type {string | undefined} */
    this.cachedRawText = undefined;
    /** @type {boolean | undefined} */
    this.cachedIsPlain = undefined;
  }

  /** All the text inside it, visible or not, without white space. @returns {string} */
  get rawText() {
    if (this.cachedRawText !== undefined) return this.cachedRawText;
    let text = "";
    if (this.tag === "input") text = removeSpaces(captionOf(this.element));
    else if (TEXTLESS.has(this.tag)) text = "";
    else if (this.isLeaf) text = removeSpaces(this.element.textContent ?? "");
    else {
      for (const child of childNodesOf(this.element)) {
        text += child instanceof Text ? removeSpaces(child.data) : (entries.get(child)?.rawText ?? "");
      }
    }
    return (this.cachedRawText = text);
  }

  /** Whether it and all of its descendants can be named only by their text. @returns {boolean} */
  get isPlain() {
    return (this.cachedIsPlain ??=
      !SELF_NAMING.has(this.tag) &&
      !(this.element.hasAttributes() && NAMING_ATTRIBUTES.some((name) => this.element.hasAttribute(name))) &&
      this.children.every((child) => child.isPlain));
  }

  /**
   * Calls Element.matches through the prototype, because a form's field named "matches" would shadow the method.
   * @param {string} selector
   */
  matches(selector) {
    return Element.prototype.matches.call(this.element, selector);
  }

  get isLeaf() {
    return this.end === this.index + 1 && !this.shadow && this.tag !== "slot";
  }

  get children() {
    const children = [];
    for (let at = this.index + 1; at < this.end; at = ordered[at].end) children.push(ordered[at]);
    return children;
  }

  get descendants() {
    return ordered.slice(this.index + 1, this.end);
  }

  /** @param {Entry} other */
  contains(other) {
    return this.index < other.index && other.index < this.end;
  }

  /**
   * The nearest of itself and its ancestors to pass a test.
   * @param {(entry: Entry) => unknown} test
   * @returns {Entry | null}
   */
  closest(test) {
    return test(this) ? this : (this.parent?.closest(test) ?? null);
  }
}

/** @type {Map<Node, Entry>} */
let entries = new Map();
/** @type {Entry[]} */
let ordered = [];
/** Those that can have a shadow root. @type {Entry[]} */
let hosts = [];
/** @type {MutationRecord[]} */
let mutations = [];
let needsRebuild = true;
/** How many mutations the document has had since the first look. */
export let mutationCount = 0;
/** @type {Map<unknown, unknown>[]} */
const memos = [];
/** @type {((records: MutationRecord[]) => void) | null} */
let watcher = null;

const observer = new MutationObserver((records) => {
  queueMutations(records);
  changed();
});

/** Passes each later mutation to a function. @param {((records: MutationRecord[]) => void) | null} keep */
export function watchMutations(keep) {
  watcher = keep;
}

/** @param {MutationRecord[]} records */
function queueMutations(records) {
  watcher?.(records);
  mutationCount += records.length;
  needsRebuild ||= mutations.length + records.length > MAX_MUTATIONS;
  if (needsRebuild) mutations = [];
  else mutations.push(...records);
}

/** Brings the outline up to date. Every call from the runner starts here. */
export function beginLook() {
  awaitChange();
  for (const memo of memos) memo.clear();
  queueMutations(observer.takeRecords());
  let structureChanged = false;
  for (const mutation of mutations) structureChanged = applyMutation(mutation) || structureChanged;
  mutations = [];
  // Attaching a shadow root is not a mutation.
  needsRebuild ||= hosts.some((entry) => entry.element.shadowRoot !== entry.shadow);
  if (needsRebuild) {
    entries = new Map();
    observer.observe(document, OBSERVER_OPTIONS);
  }
  if (needsRebuild || structureChanged) listElements();
  needsRebuild = false;
}

/**
 * Invalidates what a mutation may have changed, and returns whether elements were added or removed.
 * @param {MutationRecord} mutation
 */
function applyMutation({ target, attributeName, addedNodes, removedNodes }) {
  const owner = target instanceof ShadowRoot ? target.host : target instanceof Element ? target : target.parentNode;
  let entry = (owner && entries.get(owner instanceof ShadowRoot ? owner.host : owner)) ?? null;
  // These mutations affect more than the target's ancestors.
  const reslots = attributeName ? attributeName === "slot" || (attributeName === "name" && entry?.tag === "slot") : entry?.shadow;
  if (reslots || attributeName === "role") needsRebuild = true;
  if (entry) entry.role = undefined;
  for (; entry; entry = entry.parent) entry.cachedRawText = entry.cachedIsPlain = undefined;
  let structureChanged = [...removedNodes].some((node) => node instanceof Element);
  for (const node of addedNodes) {
    if (!(node instanceof Element)) continue;
    structureChanged = true;
    // It may have changed unobserved while it was out of the document.
    for (const added of [node, ...node.querySelectorAll("*")]) {
      if (added.shadowRoot && entries.has(added)) needsRebuild = true;
      entries.delete(added);
    }
  }
  return structureChanged;
}

function listElements() {
  const known = entries;
  entries = new Map();
  ordered = [];
  hosts = [];
  /** @type {(element: Element, parent: Entry | null) => void} */
  const visit = (element, parent) => {
    const entry = known.get(element) ?? new Entry(element);
    entries.set(element, entry);
    entry.parent = parent;
    entry.index = ordered.push(entry) - 1;
    const isHost = SHADOW_HOSTS.has(entry.tag) || entry.tag.includes("-");
    if (isHost) hosts.push(entry);
    if (isHost && entry.shadow !== element.shadowRoot) {
      entry.shadow = element.shadowRoot;
      if (entry.shadow) observer.observe(entry.shadow, OBSERVER_OPTIONS);
    }
    if (entry.tag === "slot") {
      for (const child of childNodesOf(element)) if (child instanceof Element) visit(child, entry);
    } else {
      for (let child = (entry.shadow ?? element).firstElementChild; child; child = child.nextElementSibling) visit(child, entry);
    }
    entry.end = ordered.length;
  };
  if (document.documentElement) visit(document.documentElement, null);
}

/**
 * The children that an element shows: its shadow root's, or those assigned to a slot.
 * @param {Element} element
 * @returns {Node[]}
 */
export function childNodesOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (assigned.length > 0) return assigned;
  const children = [];
  for (let child = (element.shadowRoot ?? element).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/**
 * The text of an input that is drawn as a button.
 * @param {Element} element
 */
export function captionOf(element) {
  if (!(element instanceof HTMLInputElement)) return "";
  const defaultCaption = { submit: "Submit", reset: "Reset", button: "" }[element.type];
  return defaultCaption === undefined ? "" : (element.getAttribute("value") ?? defaultCaption);
}

export function allEntries() {
  return ordered;
}

/** @param {Node | null | undefined} node */
export function entryOf(node) {
  return (node && entries.get(node)) ?? null;
}

/**
 * The entries of some nodes, once each and in reading order.
 * @param {Iterable<Entry | null>} found
 */
export function inOrder(found) {
  return [...new Set(found)].filter((entry) => entry !== null).sort((a, b) => a.index - b.index);
}

/**
 * Memoizes a function until the next look.
 * @template K, V
 * @param {(key: K) => V} compute
 * @returns {(key: K) => V}
 */
export function memoizePerLook(compute) {
  const memo = new Map();
  memos.push(memo);
  return (key) => {
    let value = memo.get(key);
    if (value === undefined) memo.set(key, (value = compute(key)));
    return value;
  };
}
