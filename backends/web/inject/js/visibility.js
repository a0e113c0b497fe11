// Which elements are visible, and their visible text.

/** @import { Entry } from "./outline.js" */
import { TEXTLESS, captionOf, childNodesOf, entryOf, memoizePerLook } from "./outline.js";

export const styleOf = memoizePerLook((/** @type {Entry} */ entry) => getComputedStyle(entry.element));

/** Whether it takes part in layout at all. @type {(entry: Entry) => boolean} */
export const isRendered = memoizePerLook((entry) =>
  entry.element.checkVisibility() ||
  (styleOf(entry).display === "contents" && entry.parent !== null && isRendered(entry.parent)));

/** Whether it has a box to see. Being scrolled out of view does not hide it. @type {(entry: Entry) => boolean} */
export const isDrawn = memoizePerLook((entry) => {
  if (!isRendered(entry) || styleOf(entry).visibility !== "visible" || isInCollapsedBox(entry)) return false;
  const box = boxOf(entry);
  return (box.width > 0 && box.height > 0) || entry.parent === null || (!clipsAll(entry) && entry.children.some(isDrawn));
});

/** Whether it is inside a box that has been shrunk to nothing. @type {(entry: Entry) => boolean} */
const isInCollapsedBox = memoizePerLook((entry) => {
  const { parent } = entry;
  if (!parent) return false;
  const { position } = styleOf(entry);
  if (position === "fixed" || (position === "absolute" && styleOf(parent).position === "static")) return false;
  return clipsAll(parent) || isInCollapsedBox(parent);
});

const clipsAll = memoizePerLook((/** @type {Entry} */ entry) => {
  const style = styleOf(entry);
  if (style.overflow === "visible" || entry.tag === "body" || entry.tag === "html" || style.display === "contents") return false;
  const box = entry.element.getBoundingClientRect();
  return (box.height === 0 && style.overflowY !== "visible") || (box.width === 0 && style.overflowX !== "visible");
});

/** @param {Entry} entry @returns {DOMRect} */
export function boxOf(entry) {
  const box = entry.element.getBoundingClientRect();
  if (box.width > 0 && box.height > 0) return box;
  if (styleOf(entry).display === "contents") return around(contentBoxesOf(entry)) ?? box;
  if (entry.element instanceof SVGGeometryElement || entry.tag === "use") return withStroke(entry, box);
  const isGroup = entry.element instanceof SVGGElement || entry.element instanceof SVGAElement;
  return (isGroup ? around(entry.children.filter(isRendered).map(boxOf)) : null) ?? box;
}

/** The boxes of the children of an element that has none of its own. @param {Entry} entry @returns {DOMRect[]} */
export function contentBoxesOf(entry) {
  return childNodesOf(entry.element).flatMap((node) => {
    const child = entryOf(node);
    if (child) return styleOf(child).display === "contents" ? contentBoxesOf(child) : [...child.element.getClientRects()];
    const range = document.createRange();
    range.selectNodeContents(node);
    return [...range.getClientRects()];
  });
}

/** The box around those that have an area. @param {DOMRect[]} boxes */
function around(boxes) {
  const solid = boxes.filter(({ width, height }) => width > 0 && height > 0);
  return solid.length === 0 ? null : solid.reduce((a, b) => {
    const [left, top] = [Math.min(a.left, b.left), Math.min(a.top, b.top)];
    return new DOMRect(left, top, Math.max(a.right, b.right) - left, Math.max(a.bottom, b.bottom) - top);
  });
}

/**
 * The box of an SVG shape leaves out its stroke, which is all that a level or upright line has.
 * @type {(entry: Entry, box: DOMRect) => DOMRect}
 */
function withStroke(entry, box) {
  const { stroke, strokeWidth, strokeLinecap, vectorEffect } = styleOf(entry);
  const matrix = /** @type {SVGGraphicsElement} */ (entry.element).getScreenCTM();
  // A rectangle or an ellipse with no area is not drawn at all, and a line with no length only by its caps.
  const isLine = !["rect", "circle", "ellipse"].includes(entry.tag);
  const isDot = box.width === 0 && box.height === 0;
  if (!matrix || !isLine || stroke === "none" || (isDot && (strokeLinecap === "butt" || !hasPoints(entry)))) return box;
  const scale = vectorEffect === "non-scaling-stroke" ? 1 : Math.sqrt(Math.abs(matrix.a * matrix.d - matrix.b * matrix.c));
  const drawn = parseFloat(strokeWidth) * scale;
  if (!(drawn > 0)) return box;
  const thickness = Math.max(drawn, 1);
  const [width, height] = [box.width || thickness, box.height || thickness];
  return new DOMRect(box.x - (width - box.width) / 2, box.y - (height - box.height) / 2, width, height);
}

/** Whether a shape's data draws anything, which a path that only moves does not. @param {Entry} entry */
function hasPoints({ element, tag }) {
  return tag === "line" || /[achlqstvz]/i.test(element.getAttribute("d") ?? "");
}

/** The text that it shows, with a line for each block. @type {(entry: Entry) => string} */
export const shownText = memoizePerLook((entry) => {
  const { element, tag } = entry;
  if (element instanceof HTMLSelectElement && !element.multiple && element.size < 2) return element.selectedOptions[0]?.label ?? "";
  if (tag === "input") return captionOf(element);
  if (tag === "br") return "\n";
  if (TEXTLESS.has(tag)) return "";
  const style = styleOf(entry);
  // If the element itself is hidden, all of its text is returned.
  const rendered = isRendered(entry);
  const showsOwn = !(element instanceof HTMLDetailsElement) || element.open;
  let text = "";
  for (const node of childNodesOf(element)) {
    const child = entryOf(node);
    if (node instanceof Text && showsOwn) {
      text += style.whiteSpaceCollapse === "collapse" ? node.data.replace(/[ \t\r\n]+/g, " ") : node.data;
    } else if (child?.tag === "br") {
      text += "\n";
    } else if (child && (!rendered || (isRendered(child) && styleOf(child).visibility === style.visibility))) {
      text = joined(text, shownText(child), styleOf(child).display);
    }
  }
  return text;
});

/** Marks the edge of a block in shownText. Several in a row are one line break. */
const BLOCK_BOUNDARY = "\u2029";

/** @type {(text: string, part: string, display: string) => string} */
function joined(text, part, display) {
  if (display.startsWith("inline") || display === "contents") return text + part;
  return display === "table-cell" ? `${text}${part} ` : text + BLOCK_BOUNDARY + part + BLOCK_BOUNDARY;
}

/** @param {Entry} entry */
export function readableText(entry) {
  return shownText(entry).replace(/ *\u2029[ \u2029]*/g, "\n").trim();
}
