// Checks whether an element has stopped moving.

/** @import { Entry } from "./outline.js" */
import { beginLook, entryOf } from "./outline.js";
import { Obstacle } from "./errors.js";
import { boxOf } from "./visibility.js";

const MOVING_PROPERTIES =
  /^(transform|translate|scale|rotate|top|left|right|bottom|inset|margin|padding|offset[A-Z]|flex|grid|(min|max)?(width|height))/i;
// A frame that is not rendered gets no animation frames.
const FRAME_TIMEOUT_MS = 250;
const MAX_STABLE_AGE_MS = 500;

/**
 * The position of the last element that was found to be stable.
 * @type {{element: Element, place: string, at: number} | null}
 */
let lastStable = null;

export function nextFrame() {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, FRAME_TIMEOUT_MS);
    requestAnimationFrame(() => resolve(clearTimeout(timer)));
  });
}

/** @param {Entry} entry */
function placeOf(entry) {
  const { x, y, width, height } = boxOf(entry);
  return `${x} ${y} ${width} ${height}`;
}

/**
 * Whether a finite animation is moving it or an ancestor. One that has just started has not changed its position yet.
 * @param {Entry} entry
 */
function isAnimating(entry) {
  return entry.closest(({ element }) =>
    element.getAnimations().some(({ playState, effect }) =>
      playState === "running" &&
      effect instanceof KeyframeEffect &&
      effect.getComputedTiming().endTime !== Infinity &&
      effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => MOVING_PROPERTIES.test(property)))));
}

/**
 * Waits until an element has the same position in two animation frames, and returns whether it had to wait.
 * @param {Entry} entry
 * @param {boolean} framesRun false where scripts are disabled, because no animation frame callback runs there
 */
export async function waitUntilStable(entry, framesRun) {
  const { element } = entry;
  const place = placeOf(entry);
  if (isAnimating(entry)) throw new Obstacle("still moving");
  if (!framesRun) return false;
  const earlier = lastStable?.element === element && performance.now() - lastStable.at < MAX_STABLE_AGE_MS ? lastStable : null;
  if (earlier?.place === place) {
    earlier.at = performance.now();
    return false;
  }
  // A scripted animation may change only styles in its first frame, and move in the second.
  let restyled = false;
  const styles = new MutationObserver(() => (restyled = true));
  styles.observe(element.getRootNode(), { subtree: true, attributeFilter: ["style", "class"] });
  await nextFrame();
  if (restyled && placeOf(entry) === place) await nextFrame();
  styles.disconnect();
  beginLook();
  const now = entryOf(element);
  if (!now) throw new Obstacle("no longer in the page");
  if (placeOf(now) !== place || isAnimating(now)) throw new Obstacle("still moving");
  lastStable = { element, place, at: performance.now() };
  return true;
}
