// Watching how a page reacts to a drag, so that the drop comes after it has caught up.

/** @import { Point } from "./geometry.js" */
/** @import { Entry } from "./outline.js" */
import { listenersRun } from "./guard.js";
import { beginLook, entryOf } from "./outline.js";
import { entryByRef } from "./refs.js";
import { nextFrame } from "./stability.js";

// The longest that one pause of a drag lasts.
const MAX_PAUSE_MS = 1500;
// A script that draws its own copy of the dragged element may poll for what lies under it, and nothing announces that.
const POLL_MS = 60;
const MOVE_EVENTS = ["pointermove", "dragover"];

/**
 * @typedef {object} Drag
 * @property {Element | undefined} source
 * @property {Element | undefined} target
 * @property {Set<Animation>} known the animations that began before the drag, or have been waited for
 * @property {MutationObserver} observer
 * @property {boolean} changed whether the document has changed since the last pause
 * @property {boolean} added whether it has gained an element since the drag began
 * @property {boolean} movedWhileBusy whether the latest move since the last pause came during an animation
 * @property {Map<Element, Point>} origins where the target's ancestors had their content when it was aimed at
 */
/** @type {Drag | null} */
let drag = null;

/** Begins to watch. A ref is "" for a point, or for an element of another document. @type {(source: string, target: string) => void} */
export function watchDrag(source, target) {
  endDrag();
  const observer = new MutationObserver((records) => {
    watched.changed = true;
    watched.added ||= records.some(({ addedNodes }) => [...addedNodes].some((node) => node instanceof Element));
  });
  /** @type {Drag} */
  const watched = {
    source: entryByRef(source)?.element, target: entryByRef(target)?.element,
    known: new Set(), observer, changed: false, added: false, movedWhileBusy: false, origins: new Map(),
  };
  watched.known = new Set(animationsOf(watched));
  for (const root of rootsOf(watched)) observer.observe(root, { subtree: true, childList: true, attributeFilter: ["style", "class"] });
  drag = watched;
  for (const type of MOVE_EVENTS) addEventListener(type, noteMove, { capture: true, passive: true });
  aimDrag();
}

/** The animation may be over by the next pause, and the page will still have ignored the move. */
function noteMove() {
  if (drag) drag.movedWhileBusy = startedBy(drag).length > 0;
}

export function endDrag() {
  drag?.observer.disconnect();
  drag = null;
  for (const type of MOVE_EVENTS) removeEventListener(type, noteMove, { capture: true });
}

/** Records where the target is, as the pointer sets out for it. */
export function aimDrag() {
  for (let outer = entryOf(drag?.target); outer; outer = outer.parent) drag?.origins.set(outer.element, originOf(outer));
}

/** @param {Entry} entry @returns {Point} */
function originOf({ element, parent }) {
  const { x, y } = element.getBoundingClientRect();
  return parent ? { x: x - element.scrollLeft, y: y - element.scrollTop } : { x, y };
}

/** @param {Drag} watched */
function rootsOf({ source, target }) {
  const roots = [source, target].map((element) => element?.getRootNode()).filter((root) => root instanceof ShadowRoot);
  return [document, ...new Set(roots)];
}

/** @param {Drag} watched */
function animationsOf(watched) {
  return rootsOf(watched).flatMap((root) => root.getAnimations());
}

/** The running animations that the drag has started, and that end soon enough to wait for. @param {Drag} watched */
function startedBy(watched) {
  return animationsOf(watched).filter((animation) => !watched.known.has(animation) && animation.playState === "running" &&
    Number(animation.effect?.getComputedTiming().endTime) - Number(animation.currentTime) <= MAX_PAUSE_MS);
}

/** The places of the source, the target and the items around them, for an animation that a script draws. @param {Drag} watched */
function layoutOf({ source, target }) {
  const maxItems = 200;
  const items = [source, target].flatMap((element) => [...(element?.parentElement?.children ?? [])].slice(0, maxItems));
  return [source, target, ...items].map((element) => {
    const box = element?.getBoundingClientRect();
    return box ? `${Math.round(box.x)},${Math.round(box.y)}` : "";
  }).join();
}

/**
 * Waits until the page has stopped reacting to the pointer's moves.
 * @param {boolean} arrived whether the pointer is where it will drop
 * @returns {Promise<{waited: boolean, shift: Point}>} whether anything was moving, and how far the list that is being
 *   sorted has moved since the target was aimed at
 */
export async function pauseDrag(arrived) {
  const watched = drag;
  if (!watched || !listenersRun() || (!arrived && !watched.changed)) return { waited: false, shift: { x: 0, y: 0 } };
  let waited = watched.movedWhileBusy;
  watched.movedWhileBusy = false;
  if (arrived && watched.added) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  for (const until = performance.now() + MAX_PAUSE_MS; performance.now() < until; waited = true) {
    const layout = layoutOf(watched);
    watched.changed = false;
    await nextFrame();
    // A script may change only styles in its first frame, and move things in the second.
    if (watched.changed && layoutOf(watched) === layout) await nextFrame();
    if (startedBy(watched).length === 0 && layoutOf(watched) === layout) break;
  }
  beginLook();
  return { waited, shift: shiftOf(watched) };
}

/**
 * The target itself moves aside for the dragged element, so the aim follows the box that holds them both.
 * @param {Drag} watched
 * @returns {Point}
 */
function shiftOf({ source, target, origins }) {
  const dragged = entryOf(source);
  const list = dragged && entryOf(target)?.closest((outer) => outer.contains(dragged));
  const before = list && origins.get(list.element);
  if (!list || !before) return { x: 0, y: 0 };
  const now = originOf(list);
  return { x: Math.round(now.x - before.x), y: Math.round(now.y - before.y) };
}
