// Scrolls an element into view and finds a point at which the pointer hits it.

/** @import { Point, Rect } from "./geometry.js" */
/** @import { Entry } from "./outline.js" */
import { shortDescription } from "./describe.js";
import { fieldOf } from "./forms.js";
import { centerOf, rectContains, rectOf } from "./geometry.js";
import { listenersRun, hitTargetsOf } from "./guard.js";
import { whyInert } from "./inert.js";
import { visiblePartOf, isVisible } from "./names.js";
import { childNodesOf, entryOf } from "./outline.js";
import { resolve } from "./refs.js";
import { Obstacle } from "./errors.js";
import { isControl } from "./roles.js";
import { isInDrawing, pointOnShape } from "./shapes.js";
import { clickableFramesOf } from "./shown.js";
import { viewOf } from "./view.js";
import { boxOf, contentBoxesOf, isDrawn, styleOf } from "./visibility.js";
import { isAriaSlider, isDisabled, isEditable } from "./states.js";
import { waitUntilStable } from "./stability.js";

/** @typedef {{enabled?: boolean, editable?: boolean, offset?: Point}} Need */

const MAX_BOXES_TRIED = 20;
const FRAME_EDGE_PX = 3;
// A sticky header or footer may cover the element at one alignment and not at another.
/** @type {ScrollLogicalPosition[]} */
const ALIGNMENTS = ["center", "end", "start"];
// Event handlers may be missing until the document is parsed. The wait is limited because some documents stream forever.
const PARSING_TIMEOUT_MS = 3000;
const parsingSince = performance.now();

export function isParsing() {
  const [timing] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return document.readyState === "loading" || (document.readyState === "interactive" && timing?.domContentLoadedEventStart === 0);
}

/** Whether input and the scenario's scripts should still wait for the rest of the document. */
export function awaitsParsing() {
  return isParsing() && performance.now() - parsingSince < PARSING_TIMEOUT_MS;
}

/** @type {(ref: string, need: Need) => Promise<Point>} */
export async function reach(ref, need) {
  if (awaitsParsing()) throw new Obstacle("the page is still loading");
  const entry = requireActionable(ref, need);
  const aim = () => aimAt(resolve(ref), need.offset);
  const point = scrollUntilHit(entry, aim, (block) => scrollTo(entry, need.offset, block));
  const waited = await waitUntilStable(visiblePartOf(entry), listenersRun());
  return waited ? requireHit(requireActionable(ref, need), aim()) : point;
}

/** @type {(ref: string, need: Need) => Entry} */
function requireActionable(ref, need) {
  const entry = resolve(ref);
  if (!isVisible(entry)) throw new Obstacle("hidden");
  if (whyInert(entry)) throw new Obstacle(whyInert(entry));
  if ((need.enabled || need.editable) && isDisabled(entry)) throw new Obstacle("disabled");
  if (need.editable && !isEditable(fieldOf(entry)) && !isAriaSlider(entry)) throw new Obstacle("not editable");
  return entry;
}

/**
 * Returns a point at which the element can be hit. It scrolls only while there is none.
 * @type {(entry: Entry, aim: () => Point | null, scroll: (block: ScrollLogicalPosition) => void) => Point}
 */
function scrollUntilHit(entry, aim, scroll) {
  for (const block of ALIGNMENTS) {
    const point = aim();
    if (point && !obstacleAt(entry, point)) return point;
    scroll(block);
  }
  // For the error message, report what covers the element at the centre of the viewport.
  if (obstacleAt(entry, aim())) scroll("center");
  return requireHit(entry, aim());
}

/** @type {(entry: Entry, offset: Point | undefined, block: ScrollLogicalPosition) => void} */
function scrollTo(entry, offset, block) {
  const part = visiblePartOf(entry);
  const hasBox = (/** @type {Entry} */ each) => styleOf(each).display !== "contents";
  const boxed = hasBox(part) ? part : part.descendants.find((inner) => hasBox(inner) && isDrawn(inner));
  boxed?.element.scrollIntoView({ block, inline: block === "center" ? "nearest" : "center", behavior: "instant" });
  if (!boxed) revealPoint(part, () => centerOf(rectOf(part)), block);
  const point = offset && aimAt(entry, offset);
  if (point) revealPoint(entry, () => aimAt(entry, offset) ?? point, block);
}

/**
 * Scrolls an element's ancestors to reveal one point of it, for an element that is larger than they are.
 * @type {(entry: Entry, where: () => Point, block: ScrollLogicalPosition) => void}
 */
function revealPoint(entry, where, block) {
  const share = block === "center" ? 0.5 : block === "end" ? 0.85 : 0.15;
  for (let pane = entry.parent; pane; pane = pane.parent) {
    if (pane.parent && styleOf(pane).overflow === "visible") continue;
    const { x, y, w, h } = rectOf(pane);
    const point = where();
    const left = point.x < x || point.x >= x + w ? point.x - x - w / 2 : 0;
    (pane.parent ? pane.element : window).scrollBy({ left, top: point.y - y - h * share, behavior: "instant" });
  }
}

/**
 * The middle of the part that is in view, or the point at an offset.
 * @type {(entry: Entry, offset: Point | undefined) => Point | null}
 */
function aimAt(entry, offset) {
  if (offset) {
    const { x, y, w, h } = rectOf(entry);
    return { x: x + offset.x + (offset.x < 0 ? w : 0), y: y + offset.y + (offset.y < 0 ? h : 0) };
  }
  if (!entry.parent) return centerOf(rectOf(entry));
  const visiblePart = visiblePartOf(entry);
  // The middle of an element with no box of its own may be in a gap between its children.
  const pieces = styleOf(visiblePart).display === "contents" ? contentBoxesOf(visiblePart).slice(0, MAX_BOXES_TRIED) : [];
  const inView = (/** @type {DOMRect} */ box) => partInView(visiblePart, box);
  const hits = (/** @type {Point} */ point) => isHitAt(entry, point);
  const ownText = ownTextRectsOf(entry, visiblePart);
  const onPiece = ownText.length === 0 && pieces.map(inView).filter((part) => part !== null).map(centerOf).find(hits);
  if (onPiece) return onPiece;
  // The middle of a link that wraps is on neither of its lines.
  const boxes = [
    ...ownText, ...visiblePart.element.getClientRects(), boxOf(visiblePart),
    ...visiblePart.descendants.slice(0, MAX_BOXES_TRIED).filter(isDrawn).map(boxOf),
  ];
  for (const box of boxes) {
    const part = inView(box);
    if (!part) continue;
    const center = centerOf(part);
    if (isInDrawing(entry) && !hits(center)) return pointOnShape(entry, inView, hits) ?? center;
    if (box.height <= innerHeight) return pointOnFrame(entry, center) ?? center;
    // If the element fills the viewport, scrolling cannot move its centre out from under a fixed bar. Try other heights.
    const heights = [0.5, 0.85, 0.15].map((share) => ({ x: center.x, y: part.y + Math.trunc(part.h * share) }));
    return heights.find(hits) ?? center;
  }
  return null;
}

/**
 * A bare point of a drop-down's frame, if its input cannot be hit. A click on a chip could remove the chip.
 * @type {(entry: Entry, center: Point) => Point | null}
 */
function pointOnFrame(entry, center) {
  const frame = clickableFramesOf(entry).at(-1);
  const box = frame && !isHitAt(entry, center) && partInView(frame, boxOf(frame));
  if (!box) return null;
  // The far end may have a button that clears the field, and that appears under the pointer.
  const offsets = [...[0.75, 0.5, 0.25].map((share) => Math.round(box.w * share)), FRAME_EDGE_PX];
  return offsets.map((offset) => ({ x: box.x + offset, y: centerOf(box).y })).find((point) => isHitAt(entry, point)) ?? null;
}

/**
 * The rectangles of the first text of a control that contains other controls, such as an expanded tree item
 * or a label with a link. The control's centre may belong to one of those.
 * @type {(entry: Entry, face: Entry) => DOMRect[]}
 */
function ownTextRectsOf(entry, visiblePart) {
  const others = isControl(entry) ? visiblePart.descendants.filter((inner) => inner !== entry && isControl(inner) && isDrawn(inner)) : [];
  if (others.length === 0) return [];
  for (const holder of [visiblePart, ...visiblePart.descendants]) {
    if (!isDrawn(holder) || others.some((other) => other === holder || other.contains(holder))) continue;
    const textNode = childNodesOf(holder.element).find((node) => node instanceof Text && node.data.trim() !== "");
    if (!textNode) continue;
    const range = document.createRange();
    range.selectNode(textNode);
    return [...range.getClientRects()];
  }
  return [];
}

/** @type {(entry: Entry, box: DOMRect) => Rect | null} */
function partInView(entry, box) {
  let [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
  let [right, bottom] = [Math.min(box.right, innerWidth), Math.min(box.bottom, innerHeight)];
  let { position } = styleOf(entry);
  for (let pane = entry.parent; pane?.parent && pane.tag !== "body" && position !== "fixed"; pane = pane.parent) {
    const style = styleOf(pane);
    if (position === "absolute" && style.position === "static") continue;
    position = style.position;
    if (style.overflow === "visible" || style.display === "contents" || style.display === "inline") continue;
    const clip = pane.element.getBoundingClientRect();
    if (style.overflowX !== "visible") [left, right] = [Math.max(left, clip.left), Math.min(right, clip.right)];
    if (style.overflowY !== "visible") [top, bottom] = [Math.max(top, clip.top), Math.min(bottom, clip.bottom)];
  }
  const [x, y] = [Math.round(left), Math.round(top)];
  const part = { x, y, w: Math.round(right) - x, h: Math.round(bottom) - y };
  return part.w > 0 && part.h > 0 ? part : null;
}

/** The innermost element at a point. @param {Point} point */
export function entryAt({ x, y }) {
  let element = document.elementFromPoint(x, y);
  while (element?.shadowRoot) {
    const inner = element.shadowRoot.elementFromPoint(x, y);
    if (!inner || inner === element || !element.shadowRoot.contains(inner)) break;
    element = inner;
  }
  return entryOf(element);
}

/** @param {Point | null} point */
function entryInViewAt(point) {
  return point && rectContains({ x: 0, y: 0, w: innerWidth, h: innerHeight }, point) ? entryAt(point) : null;
}

/** Whether input at a point would reach an element. @type {(entry: Entry, point: Point | null) => boolean} */
function isHitAt(entry, point) {
  const hit = entryInViewAt(point);
  if (!hit) return false;
  const targets = hitTargetsOf(entry);
  if (targets.some((own) => own === hit || own.contains(hit)) || clickableFramesOf(entry).includes(hit)) return true;
  // Slotted text is hit as its host, although the slot's ancestors get the event.
  const containsSlot = (/** @type {Entry} */ own) => [own, ...own.descendants].some((inner) => inner.tag === "slot");
  return hit.shadow !== null && targets.some((own) => hit.contains(own) && containsSlot(own));
}

/** Returns why input at a point would not reach an element, or "". @type {(entry: Entry, point: Point | null) => string} */
function obstacleAt(entry, point) {
  if (isHitAt(entry, point)) return "";
  if (whyInert(entry)) return whyInert(entry);
  const hit = entryInViewAt(point);
  if (!hit) return "out of view, and scrolling does not reveal it";
  if (hit.contains(entry) && styleOf(entry).pointerEvents === "none") return "it ignores the mouse (pointer-events: none)";
  return `covered by ${shortDescription(hit)}`;
}

/** @type {(entry: Entry, point: Point | null) => Point} */
function requireHit(entry, point) {
  const reason = obstacleAt(entry, point);
  if (reason || !point) throw new Obstacle(reason);
  return point;
}

/**
 * Scrolls a point inside a frame into view, and returns it in this document's coordinates.
 * @type {(ref: string, inner: Point) => Promise<Point>}
 */
export async function reachThrough(ref, inner) {
  const aim = () => {
    const { x, y } = new DOMPoint(inner.x, inner.y).matrixTransform(viewOf(resolve(ref)));
    return { x: Math.round(x), y: Math.round(y) };
  };
  const frame = resolve(ref);
  if (whyInert(frame)) throw new Obstacle(whyInert(frame));
  scrollUntilHit(frame, aim, (block) => revealPoint(frame, aim, block));
  await waitUntilStable(frame, listenersRun());
  return requireHit(resolve(ref), aim());
}

/** A frame that is out of view is not rendered, so nothing in it can be checked for stability. @param {Entry} frame */
export function bringIntoView(frame) {
  if (!aimAt(frame, undefined)) scrollTo(frame, undefined, "center");
}
