// What a picture of the page, or of a large element, has to cover.

/** @import { Rect } from "./geometry.js" */
/** @import { Entry } from "./outline.js" */
import { rectOf } from "./geometry.js";
import { listenersRun } from "./guard.js";
import { visiblePartOf } from "./names.js";
import { allEntries, beginLook } from "./outline.js";
import { resolve } from "./refs.js";
import { nextFrame } from "./stability.js";
import { styleOf } from "./visibility.js";

/** The viewport, and the part of it that a pinch zoom shows, in CSS pixels. */
export function viewport() {
  return {
    width: innerWidth,
    height: innerHeight,
    ratio: devicePixelRatio,
    pinch: visualViewport?.scale ?? 1,
    offset: { x: Math.round(visualViewport?.offsetLeft ?? 0), y: Math.round(visualViewport?.offsetTop ?? 0) },
  };
}

/** The scroll positions that showPart has changed. @type {Map<Element, {left: number, top: number}>} */
const scrolled = new Map();
/** What showPart has restyled. An animation does that without changing the document. @type {Map<Element, Animation>} */
const restyled = new Map();

function rootScroller() {
  return document.scrollingElement ?? document.documentElement;
}

/** @returns {Rect} */
function documentRect() {
  const { scrollWidth, scrollHeight, clientWidth } = rootScroller();
  // A document that is written from the right scrolls to negative positions.
  const isReversed = getComputedStyle(document.body ?? document.documentElement).direction === "rtl";
  const left = isReversed ? clientWidth - scrollWidth : 0;
  return { x: Math.round(left - scrollX), y: Math.round(-scrollY), w: scrollWidth, h: scrollHeight };
}

/**
 * Keeps what stays in view from appearing in every part: a sticky element goes back to its place, and a fixed one is hidden.
 * @param {Entry | null} subject
 * @param {boolean} keepsFixed
 */
function unpin(subject, keepsFixed) {
  for (const entry of allEntries()) {
    const { position } = styleOf(entry);
    const hides = position === "fixed" && !keepsFixed;
    if ((!hides && position !== "sticky") || restyled.has(entry.element)) continue;
    if (subject && (entry === subject || entry.contains(subject) || (hides && subject.contains(entry)))) continue;
    const style = hides ? { visibility: "hidden", opacity: 0 } : { top: "auto", right: "auto", bottom: "auto", left: "auto" };
    restyled.set(entry.element, entry.element.animate([style, style], { fill: "forwards" }));
  }
}

/** The ancestors that cut an element off, innermost first. @param {Entry} entry */
function panesOf(entry) {
  const panes = [];
  let { position } = styleOf(entry);
  for (let pane = entry.parent; pane?.parent && position !== "fixed"; pane = pane.parent) {
    const style = styleOf(pane);
    if (position === "absolute" && style.position === "static" && style.transform === "none") continue;
    position = style.position;
    const scrollsWindow = pane.tag === "body" && styleOf(pane.parent).overflow === "visible";
    if (style.overflow !== "visible" && !scrollsWindow && !["contents", "inline"].includes(style.display)) panes.push(pane.element);
  }
  return panes;
}

/** @param {Element} pane @returns {Rect} */
function insideOf(pane) {
  if (pane === rootScroller()) {
    const { offsetLeft = 0, offsetTop = 0, width = pane.clientWidth, height = pane.clientHeight } = visualViewport ?? {};
    return { x: Math.round(offsetLeft), y: Math.round(offsetTop), w: Math.round(width), h: Math.round(height) };
  }
  const box = pane.getBoundingClientRect();
  const scale = pane instanceof HTMLElement && pane.offsetWidth > 0 ? box.width / pane.offsetWidth : 1;
  const [x, y] = [Math.round(box.x + pane.clientLeft * scale), Math.round(box.y + pane.clientTop * scale)];
  return { x, y, w: Math.round(pane.clientWidth * scale), h: Math.round(pane.clientHeight * scale) };
}

/**
 * Scrolls the panes around an element to show a part of it, or as much as fits from that part's top left corner.
 * @param {string} ref "" for the whole document
 * @param {Rect} part relative to the element
 * @returns {Promise<{box: Rect, shown: Rect}>} the element's box, and what the panes show of it
 */
export async function showPart(ref, part) {
  const subject = ref ? visiblePartOf(resolve(ref)) : null;
  const measure = () => (subject?.parent ? rectOf(resolve(ref)) : documentRect());
  const panes = [...(subject ? panesOf(subject) : []), rootScroller()];
  const isFixed = subject?.closest((outer) => styleOf(outer).position === "fixed");
  /** @type {(start: number, size: number, from: number, room: number) => number} */
  const distance = (start, size, from, room) => (start >= from && start + size <= from + room ? 0 : start - from);
  let moved = false;
  for (const pane of isFixed ? panes.slice(0, -1) : panes) {
    const [box, view] = [measure(), insideOf(pane)];
    const [left, top] = [distance(box.x + part.x, part.w, view.x, view.w), distance(box.y + part.y, part.h, view.y, view.h)];
    if (left === 0 && top === 0) continue;
    if (!scrolled.has(pane)) scrolled.set(pane, { left: pane.scrollLeft, top: pane.scrollTop });
    pane.scrollBy({ left, top, behavior: "instant" });
    moved = true;
  }
  // Nothing else pans a pinch zoom.
  if (subject && part.w === 0 && insideOf(rootScroller()).w < rootScroller().clientWidth - 1) {
    subject.element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  }
  if (moved) {
    if (listenersRun()) await nextFrame().then(nextFrame);
    beginLook();
    // The top of a whole page looks as it does in the viewport.
    unpin(subject, !subject && part.x === 0 && part.y === 0);
    beginLook();
  }
  const box = measure();
  return { box, shown: panes.map(insideOf).reduce(intersection, box) };
}

/** @type {(a: Rect, b: Rect) => Rect} */
function intersection(a, b) {
  const [x, y] = [Math.max(a.x, b.x), Math.max(a.y, b.y)];
  return { x, y, w: Math.max(0, Math.min(a.x + a.w, b.x + b.w) - x), h: Math.max(0, Math.min(a.y + a.h, b.y + b.h) - y) };
}

/** Undoes showPart. */
export function scrollBack() {
  for (const animation of restyled.values()) animation.cancel();
  restyled.clear();
  for (const [pane, position] of scrolled) pane.scrollTo({ ...position, behavior: "instant" });
  scrolled.clear();
}
