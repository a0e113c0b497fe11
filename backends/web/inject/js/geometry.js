// Rectangles in whole pixels of this frame's viewport, and the same distance rule as ui.Nearest.

/** @import { Entry } from "./outline.js" */
import { visiblePartOf } from "./names.js";
import { boxOf } from "./visibility.js";

/** @typedef {{x: number, y: number}} Point */
/** @typedef {{x: number, y: number, w: number, h: number}} Rect */

/** @param {Entry} entry @returns {Rect} */
export function rectOf(entry) {
  if (entry.parent === null) return { x: 0, y: 0, w: innerWidth, h: innerHeight };
  return rounded(boxOf(visiblePartOf(entry)));
}

/**
 * The rectangle of a label's own text. The label may also contain its control.
 * @type {(label: Entry, control: Entry) => Rect | null}
 */
export function textRectOf(label, control) {
  const range = document.createRange();
  range.selectNodeContents(label.element);
  if (label.element.contains(control.element)) {
    range.setEndBefore(control.element);
    if (range.toString().trim() === "") {
      range.selectNodeContents(label.element);
      range.setStartAfter(control.element);
    }
  }
  const box = range.getBoundingClientRect();
  return box.width > 0 ? rounded(box) : null;
}

/** @param {DOMRect} box @returns {Rect} */
function rounded(box) {
  const x = Math.round(box.left);
  const y = Math.round(box.top);
  return { x, y, w: Math.round(box.right) - x, h: Math.round(box.bottom) - y };
}

/** @param {Rect} rect @returns {Point} */
export function centerOf({ x, y, w, h }) {
  return { x: x + Math.trunc(w / 2), y: y + Math.trunc(h / 2) };
}

/** @type {(rect: Rect, point: Point) => boolean} */
export function rectContains({ x, y, w, h }, point) {
  return point.x >= x && point.x < x + w && point.y >= y && point.y < y + h;
}

/** @type {(a: Rect, b: Rect) => boolean} */
function sameRect(a, b) {
  return a.x === b.x && a.y === b.y && a.w === b.w && a.h === b.h;
}

/**
 * The candidates that are nearest to an anchor. More than one result means a tie.
 * @type {(relation: string, candidates: Entry[], anchors: Rect[]) => Entry[]}
 */
export function nearest(relation, candidates, anchors) {
  const distances = candidates.map(rectOf).map((rect) =>
    anchors
      .filter((anchor) => rect.w > 0 && rect.h > 0 && !sameRect(rect, anchor) && isInDirection(relation, rect, anchor))
      .reduce((least, anchor) => Math.min(least, separation(rect, anchor)), Infinity));
  const least = distances.reduce((a, b) => Math.min(a, b), Infinity);
  return candidates.filter((_, i) => least < Infinity && distances[i] === least);
}

/** @type {(relation: string, r: Rect, anchor: Rect) => boolean} */
function isInDirection(relation, r, anchor) {
  if (relation === "right_of") return centerOf(r).x >= anchor.x + anchor.w && r.y < anchor.y + anchor.h && anchor.y < r.y + r.h;
  if (relation === "below") return centerOf(r).y >= anchor.y + anchor.h && r.x < anchor.x + anchor.w && anchor.x < r.x + r.w;
  return true;
}

/** @type {(a: Rect, b: Rect) => number} */
function separation(a, b) {
  const gapX = Math.max(0, a.x - (b.x + b.w), b.x - (a.x + a.w));
  const gapY = Math.max(0, a.y - (b.y + b.h), b.y - (a.y + a.h));
  const [from, to] = [centerOf(a), centerOf(b)];
  return Math.hypot(gapX, gapY) + Math.hypot(from.x - to.x, from.y - to.y) / 1e4;
}
