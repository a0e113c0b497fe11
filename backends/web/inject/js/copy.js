// A copy of the document as plain data, with the changes since some marks, and how to undo them in it.

/** @import { ElementState, Mark } from "./marks.js" */
import { knownRefOf } from "./refs.js";

export const HTML = "http://www.w3.org/1999/xhtml";
export const XLINK = "http://www.w3.org/1999/xlink";

/**
 * An element, a shadow root or the document. It refers to other nodes by their index in Copy.nodes.
 * @typedef {object} CopiedParent
 * @property {number[]} children
 * @property {string} [tag]
 * @property {string} [namespace] Set unless it is that of HTML.
 * @property {Record<string, string>} [attributes]
 * @property {number} [shadow]
 * @property {string} [ref]
 * @property {string} [rules] Those of a style element that a script has filled with insertRule.
 * @property {number[]} [sheets] The adopted style sheets, each of which is a text in Copy.nodes.
 */

/**
 * @typedef {object} CopiedMutation
 * @property {number} target
 * @property {string} [attribute]
 * @property {string | null} oldValue
 * @property {number[]} added
 * @property {number[]} removed
 * @property {number} next The node that followed them, or -1.
 */

/** @typedef {Pick<Mark, "id" | "viewport"> & {text: number, states: [number, ElementState][], mutations: CopiedMutation[]}} CopiedMark */

/**
 * @typedef {object} Copy
 * @property {string} origin
 * @property {string} base
 * @property {boolean} isQuirky
 * @property {(CopiedParent | string | null)[]} nodes The first is the document. A string is a text, and null any other leaf.
 * @property {CopiedMark[]} marks
 */

/** @param {string} text */
export function hashOf(text) {
  let hash = 0;
  for (let i = 0; i < text.length; i++) hash = (Math.imul(hash, 31) + text.charCodeAt(i)) | 0;
  return hash;
}

/** @param {CSSStyleSheet} sheet */
function rulesOf(sheet) {
  return Array.from(sheet.cssRules, (rule) => rule.cssText).join("\n");
}

/** @param {Element} element @param {CopiedParent} copied */
function copyElement(element, copied) {
  const attributes = Object.create(null);
  for (const name of element.getAttributeNames()) attributes[name] = element.getAttribute(name);
  const tag = element.localName;
  // A relative address may mean another file by now, if the page has changed its own address.
  if (tag === "link" && element instanceof HTMLLinkElement && element.sheet?.href) attributes.href = element.sheet.href;
  if (tag === "img" && element instanceof HTMLImageElement && element.currentSrc && attributes.src) attributes.src = element.currentSrc;
  if (tag === "style" && element instanceof HTMLStyleElement && element.sheet && !element.textContent?.trim()) {
    copied.rules = rulesOf(element.sheet);
  }
  if (element.namespaceURI !== HTML) copied.namespace = element.namespaceURI ?? "";
  copied.tag = tag;
  copied.attributes = attributes;
  copied.ref = knownRefOf(element);
}

/** Returns a Copy as JSON. @param {Mark[]} marks */
export function copyDocument(marks) {
  /** @type {Copy["nodes"]} */
  const nodes = [];
  /** @type {Map<Node | CSSStyleSheet, number>} */
  const indices = new Map();

  /** @param {Node | CSSStyleSheet} node @returns {number} */
  function indexOf(node) {
    let index = indices.get(node);
    if (index !== undefined) return index;
    indices.set(node, (index = nodes.push(null) - 1));
    if (node instanceof Text) nodes[index] = node.data;
    else if (node instanceof Element || node instanceof ShadowRoot || node instanceof Document) nodes[index] = copyParent(node);
    else if (node instanceof CSSStyleSheet) nodes[index] = rulesOf(node);
    return index;
  }

  /** @param {Element | ShadowRoot | Document} node */
  function copyParent(node) {
    /** @type {CopiedParent} */
    const copied = { children: [] };
    if (node instanceof Element) {
      copyElement(node, copied);
      if (node.shadowRoot) copied.shadow = indexOf(node.shadowRoot);
    } else {
      copied.sheets = Array.from(node.adoptedStyleSheets, indexOf);
    }
    if (copied.tag !== "script") for (let child = node.firstChild; child; child = child.nextSibling) copied.children.push(indexOf(child));
    return copied;
  }

  /** @param {MutationRecord} record @returns {CopiedMutation} */
  const copyMutation = ({ target, attributeName, attributeNamespace, oldValue, addedNodes, removedNodes, nextSibling }) => ({
    target: indexOf(target),
    attribute: attributeName ? (attributeNamespace === XLINK ? "xlink:" : "") + attributeName : undefined,
    oldValue,
    added: Array.from(addedNodes, indexOf),
    removed: Array.from(removedNodes, indexOf),
    next: nextSibling ? indexOf(nextSibling) : -1,
  });

  indexOf(document);
  const copiedMarks = marks.map(({ id, viewport, text, states, mutations }) => ({
    id,
    viewport,
    text: hashOf(text),
    states: states.map(([element, state]) => [indexOf(element), state]),
    mutations: mutations.map(copyMutation),
  }));
  return JSON.stringify({ origin, base: document.baseURI, isQuirky: document.compatMode === "BackCompat", nodes, marks: copiedMarks });
}

/**
 * Undoes the changes since a mark, in the nodes of a copy, and returns the mark.
 * @type {(copy: Copy, id: number) => CopiedMark}
 */
export function undoSince({ nodes, marks }, id) {
  /** @type {Map<number, number[]>} */
  const siblingsOf = new Map();
  for (const node of nodes) if (node && typeof node !== "string") for (const child of node.children) siblingsOf.set(child, node.children);
  const undone = marks.filter((mark) => mark.id >= id);
  for (const { target, attribute, oldValue, added, removed, next } of undone.flatMap((mark) => mark.mutations).reverse()) {
    const node = nodes[target];
    if (typeof node === "string") nodes[target] = oldValue;
    if (!node || typeof node === "string") continue;
    if (attribute && node.attributes) {
      if (oldValue === null) delete node.attributes[attribute];
      else node.attributes[attribute] = oldValue;
    }
    for (const child of [...added, ...removed]) {
      const siblings = siblingsOf.get(child);
      siblings?.splice(siblings.indexOf(child), 1);
      siblingsOf.delete(child);
    }
    const at = node.children.indexOf(next);
    node.children.splice(at < 0 ? node.children.length : at, 0, ...removed);
    for (const child of removed) siblingsOf.set(child, node.children);
  }
  return undone[0];
}
