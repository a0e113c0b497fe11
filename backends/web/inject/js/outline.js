// A cache of the document's elements in reading order, including open shadow roots, with the facts that
// depend only on the DOM. Every look first applies the mutations since the previous one, so the cache is
// never stale.

import { awaitChange, changed } from "./changes.js";
import { squash } from "./text.js";

const WATCHED = { subtree: true, childList: true, attributes: true, characterData: true };
const NAMING_ATTRIBUTES = ["aria-label", "aria-labelledby", "aria-owns", "title", "aria-placeholder"];
const SELF_NAMING = new Set(["input", "select", "textarea", "img", "area", "svg", "meter", "progress", "optgroup", "option"]);
export const TEXTLESS = new Set(["head", "script", "style", "noscript", "template", "title", "desc", "textarea",
  "datalist", "iframe"]);
// The elements that can have a shadow root, besides custom elements.
const SHADOW_HOSTS = new Set(["article", "aside", "blockquote", "body", "div", "footer", "h1", "h2", "h3", "h4", "h5", "h6",
  "header", "main", "nav", "p", "section", "span"]);
// With more mutations than this between looks, rebuilding the cache is cheaper.
const MOST_MUTATIONS = 2000;

export class Entry {
  /** @param {Element} element */
  constructor(element) {
    this.element = element;
    this.tag = element.localName;
    /** @type {Entry | null} */
    this.parent = null;
    /** Its index in reading order. */
    this.at = 0;
    /** The index after its last descendant. */
    this.end = 0;
    /** @type {ShadowRoot | null} */
    this.shadow = null;
    /** @type {string | undefined} */
    this.role = undefined;
    /** @type {string | undefined} */
    this.knownSource = undefined;
    /** @type {boolean | undefined} */
    this.knownPlain = undefined;
  }

  /** All the text inside it, visible or not, without white space. @returns {string} */
  get source() {
    if (this.knownSource !== undefined) return this.knownSource;
    let source = "";
    if (this.tag === "input") source = squash(captionOf(this.element));
    else if (TEXTLESS.has(this.tag)) source = "";
    else if (this.isLeaf) source = squash(this.element.textContent ?? "");
    else {
      for (const child of childNodesOf(this.element)) {
        source += child instanceof Text ? squash(child.data) : (entries.get(child)?.source ?? "");
      }
    }
    return (this.knownSource = source);
  }

  /** Whether it and all of its descendants can be named only by their text. @returns {boolean} */
  get isPlain() {
    return (this.knownPlain ??=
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
    return this.end === this.at + 1 && !this.shadow && this.tag !== "slot";
  }

  get children() {
    const children = [];
    for (let at = this.at + 1; at < this.end; at = ordered[at].end) children.push(ordered[at]);
    return children;
  }

  get descendants() {
    return ordered.slice(this.at + 1, this.end);
  }

  /** @param {Entry} other */
  holds(other) {
    return this.at < other.at && other.at < this.end;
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
let startAfresh = true;
/** @type {Map<unknown, unknown>[]} */
const memos = [];

const observer = new MutationObserver((records) => {
  keepMutations(records);
  changed();
});

/** @param {MutationRecord[]} records */
function keepMutations(records) {
  startAfresh ||= mutations.length + records.length > MOST_MUTATIONS;
  if (startAfresh) mutations = [];
  else mutations.push(...records);
}

/** Brings the outline up to date. Every call from the runner starts here. */
export function beginLook() {
  awaitChange();
  for (const memo of memos) memo.clear();
  keepMutations(observer.takeRecords());
  let reshaped = false;
  for (const mutation of mutations) reshaped = applyMutation(mutation) || reshaped;
  mutations = [];
  // Attaching a shadow root is not a mutation.
  startAfresh ||= hosts.some((entry) => entry.element.shadowRoot !== entry.shadow);
  if (startAfresh) {
    entries = new Map();
    observer.observe(document, WATCHED);
  }
  if (startAfresh || reshaped) listElements();
  startAfresh = false;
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
  if (reslots || attributeName === "role") startAfresh = true;
  if (entry) entry.role = undefined;
  for (; entry; entry = entry.parent) entry.knownSource = entry.knownPlain = undefined;
  let reshaped = [...removedNodes].some((node) => node instanceof Element);
  for (const node of addedNodes) {
    if (!(node instanceof Element)) continue;
    reshaped = true;
    // It may have changed unobserved while it was out of the document.
    for (const added of [node, ...node.querySelectorAll("*")]) {
      if (added.shadowRoot && entries.has(added)) startAfresh = true;
      entries.delete(added);
    }
  }
  return reshaped;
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
    entry.at = ordered.push(entry) - 1;
    const isHost = SHADOW_HOSTS.has(entry.tag) || entry.tag.includes("-");
    if (isHost) hosts.push(entry);
    if (isHost && entry.shadow !== element.shadowRoot) {
      entry.shadow = element.shadowRoot;
      if (entry.shadow) observer.observe(entry.shadow, WATCHED);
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
  const usual = { submit: "Submit", reset: "Reset", button: "" }[element.type];
  return usual === undefined ? "" : (element.getAttribute("value") ?? usual);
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
  return [...new Set(found)].filter((entry) => entry !== null).sort((a, b) => a.at - b.at);
}

/**
 * Memoizes a function until the next look.
 * @template K, V
 * @param {(key: K) => V} compute
 * @returns {(key: K) => V}
 */
export function perLook(compute) {
  const memo = new Map();
  memos.push(memo);
  return (key) => {
    let value = memo.get(key);
    if (value === undefined) memo.set(key, (value = compute(key)));
    return value;
  };
}
