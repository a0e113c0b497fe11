// Finding the frame that input is for, in a browser that does not pass it on to a frame of another origin.

/** @import { Point } from "./geometry.js" */
/** @import { Entry } from "./outline.js" */
import { isFrame } from "./locate.js";
import { entryOf } from "./outline.js";
import { entryAt } from "./reach.js";
import { refOf } from "./refs.js";
import { focusedElement } from "./states.js";

/** @param {Entry | null | undefined} entry */
function describeFrame(entry) {
  if (!entry || !isFrame(entry)) return null;
  return { ref: refOf(entry), isForeign: /** @type {HTMLIFrameElement} */ (entry.element).contentDocument === null };
}

export const routingRequests = {
  /** @param {Point} point */
  frameAt: (point) => describeFrame(entryAt(point)),
  focusedFrame: () => describeFrame(entryOf(focusedElement())),
};
