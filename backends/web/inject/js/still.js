// Telling whether an element has stopped moving.

/** @import { Entry } from "./outline.js" */
import { beginLook, entryOf } from "./outline.js";
import { Obstacle } from "./refusal.js";
import { boxOf } from "./shown.js";

const MOVES = /^(transform|translate|scale|rotate|top|left|right|bottom|inset|margin|padding|offset[A-Z]|flex|grid|(min|max)?(width|height))/i;
// A frame that is not being drawn gets no animation frames.
const LONGEST_FRAME_MS = 250;
const FRESH_MS = 500;

/**
 * Where the last element to be found still was.
 * @type {{element: Element, place: string, at: number} | null}
 */
let lastStill = null;

export function nextFrame() {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, LONGEST_FRAME_MS);
    requestAnimationFrame(() => resolve(clearTimeout(timer)));
  });
}

/** @param {Entry} entry */
function placeOf(entry) {
  const { x, y, width, height } = boxOf(entry);
  return `${x} ${y} ${width} ${height}`;
}

/** Whether an animation that will end is carrying it. One that has just begun has not moved it yet. @param {Entry} entry */
function isCarried(entry) {
  return entry.closest(({ element }) =>
    element.getAnimations().some(({ playState, effect }) =>
      playState === "running" &&
      effect instanceof KeyframeEffect &&
      effect.getComputedTiming().endTime !== Infinity &&
      effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => MOVES.test(property)))));
}

/**
 * Returns once an element has been in the same place in two frames, and says whether it had to wait.
 * @param {Entry} entry
 * @param {boolean} framesRun false where scripts are forbidden, and nothing calls back
 */
export async function holdStill(entry, framesRun) {
  const { element } = entry;
  const place = placeOf(entry);
  if (isCarried(entry)) throw new Obstacle("still moving");
  if (!framesRun) return false;
  const earlier = lastStill?.element === element && performance.now() - lastStill.at < FRESH_MS ? lastStill : null;
  if (earlier?.place === place) {
    earlier.at = performance.now();
    return false;
  }
  // A script's animation may spend its first frame at the start, restyling as it does.
  let restyled = false;
  const styles = new MutationObserver(() => (restyled = true));
  styles.observe(element.getRootNode(), { subtree: true, attributeFilter: ["style", "class"] });
  await nextFrame();
  if (restyled && placeOf(entry) === place) await nextFrame();
  styles.disconnect();
  beginLook();
  const now = entryOf(element);
  if (!now) throw new Obstacle("no longer in the page");
  if (placeOf(now) !== place || isCarried(now)) throw new Obstacle("still moving");
  lastStill = { element, place, at: performance.now() };
  return true;
}
