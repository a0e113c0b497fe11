// Lists the roles, names and texts that an element shows.

/** @import { Entry } from "./outline.js" */
import { isFrame } from "./locate.js";
import { explicitName, isVisible, nameOf } from "./names.js";
import { TEXTLESS, allEntries, childNodesOf, entryOf } from "./outline.js";
import { describeVirtualList } from "./partial.js";
import { isParsing } from "./reach.js";
import { refOf } from "./refs.js";
import { CELLS, roleOf } from "./roles.js";
import { isMasked, isTextField, statesOf, valueOf } from "./states.js";
import { virtualLists } from "./virtual.js";
import { isDrawn, isRendered, styleOf } from "./visibility.js";

/**
 * @typedef {object} SubtreeNode
 * @property {string} role
 * @property {number} depth
 * @property {string} value
 * @property {string} [name]
 * @property {string} [ref]
 * @property {string} [id]
 * @property {string[]} [states]
 * @property {boolean} [masked]
 * @property {boolean} [isFrame]
 * @property {Record<string, string>} [attrs]
 */

// Elements with these roles only lay out or style their content, unless they have a name.
const PLAIN = new Set(["generic", "label", "rowgroup", "code", "deletion", "emphasis", "insertion", "mark", "strong", "subscript",
  "superscript", "time"]);

/** @param {Entry} entry */
function isPlain(entry) {
  const isDrawing = entry.tag === "svg" && !entry.element.hasAttribute("role");
  return (PLAIN.has(roleOf(entry)) || isDrawing) && !isFrame(entry) && explicitName(entry, false) === "";
}

/** Whether its value or name says all that it shows. @param {Entry} entry */
function isLeaf(entry) {
  return TEXTLESS.has(entry.tag) || isTextField(entry) || ["progress", "meter", "canvas"].includes(entry.tag) ||
    (entry.tag === "select" && roleOf(entry) === "combobox");
}

/** @type {(entry: Entry, depth: number) => SubtreeNode} */
function nodeOf(entry, depth) {
  const { element, tag } = entry;
  const role = isFrame(entry) ? "iframe" : roleOf(entry);
  // A list's options say which are selected, and a cell's content is listed inside it.
  const value = role === "listbox" || tag === "output" ? "" : valueOf(entry);
  const isNamedByParts = role === "row" || (CELLS.has(role) && entry.descendants.some((inner) => !isPlain(inner)));
  const level = role === "heading" && (element.getAttribute("aria-level") ?? /^h(\d)$/.exec(tag)?.[1]);
  return {
    role, depth, value, name: isNamedByParts ? explicitName(entry, true) : entry.parent ? nameOf(entry) : document.title,
    ref: refOf(entry), id: element.getAttribute("data-testid") ?? element.getAttribute("id") ?? "",
    states: statesOf(entry), masked: isMasked(entry), isFrame: isFrame(entry), attrs: level ? { level } : {},
  };
}

class Listing {
  /** @param {number} limit */
  constructor(limit) {
    this.limit = limit;
    /** @type {SubtreeNode[]} */
    this.nodes = [];
    /** The run of text that has not been listed yet. */
    this.text = "";
  }

  /** @param {number} depth */
  endText(depth) {
    if (this.text.trim() !== "") this.nodes.push({ role: "text", depth, value: this.text });
    this.text = "";
  }

  /** @type {(entry: Entry, depth: number) => void} */
  addElement(entry, depth) {
    this.endText(depth);
    this.nodes.push(nodeOf(entry, depth));
    if (!isLeaf(entry)) this.addContent(entry, depth + 1);
    this.endText(depth + 1);
  }

  /** @type {(entry: Entry, depth: number) => void} */
  addContent(entry, depth) {
    const { element } = entry;
    const showsText = isDrawn(entry) && (!(element instanceof HTMLDetailsElement) || element.open);
    for (const node of childNodesOf(element)) {
      if (this.nodes.length > this.limit) return;
      const child = entryOf(node);
      if (node instanceof Text) this.text += showsText || node.data.trim() === "" ? node.data : "";
      else if (child && child.element.getAttribute("aria-hidden") !== "true") this.addChild(child, depth);
    }
  }

  /** @type {(entry: Entry, depth: number) => void} */
  addChild(entry, depth) {
    if (entry.tag === "br") {
      this.text += " ";
    } else if (!isPlain(entry) && isVisible(entry)) {
      this.addElement(entry, depth);
    } else if (isRendered(entry) && !isLeaf(entry)) {
      const { display } = styleOf(entry);
      const isInline = entry.tag !== "label" && (display.startsWith("inline") || display === "contents");
      const gap = display.startsWith("inline-") ? " " : "";
      if (!isInline) this.endText(depth);
      this.text += gap;
      this.addContent(entry, depth);
      this.text += gap;
      if (!isInline) this.endText(depth);
    }
  }
}

/**
 * Lists an element, or else the document. It stops once it has more than limit nodes.
 * @type {(root: Entry | null, limit: number) => {nodes: SubtreeNode[], partial: string, parsing: boolean}}
 */
export function listSubtree(root, limit) {
  const top = root ?? allEntries().at(0);
  const listing = new Listing(limit);
  if (!top || isParsing()) return { nodes: [], partial: "", parsing: true };
  listing.addElement(top, 0);
  const holdsRows = (/** @type {Entry} */ list) => list.contains(top) && roleOf(top) === "rowgroup" && top.children.length > 1;
  const virtual = virtualLists().find(({ list }) => list === top || top.contains(list) || holdsRows(list));
  return { nodes: listing.nodes, partial: virtual ? describeVirtualList(virtual) : "", parsing: false };
}
