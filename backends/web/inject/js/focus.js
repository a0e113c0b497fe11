// Moves the keyboard focus, and reads it back.

/** @import { Entry } from "./outline.js" */
import { shortDescription } from "./describe.js";
import { Obstacle } from "./errors.js";
import { controlOf } from "./names.js";
import { entryOf } from "./outline.js";
import { isControl } from "./roles.js";
import { focusedElement, isDisabled } from "./states.js";

/**
 * The elements that may take the focus for a target, in order: itself, and the control whose label or content it is.
 * @param {Entry} entry
 */
function focusTakers(entry) {
  const owner = entry.closest((outer) => isControl(outer) || controlOf(outer));
  return [...new Set([entry, owner && (controlOf(owner) ?? owner)])].filter((taker) => taker !== null);
}

/** A host that delegates its focus matches :focus. @param {Entry} entry */
function hasFocus(entry) {
  return entry.element === focusedElement() || (entry.shadow !== null && entry.matches(":focus"));
}

/**
 * Focuses an element. It throws an obstacle only if the page saw no change of focus.
 * @param {Entry} entry
 */
export function giveFocus(entry) {
  const before = focusedElement();
  let received = false;
  const noteFocus = () => (received = true);
  addEventListener("focus", noteFocus, true);
  try {
    for (const taker of focusTakers(entry)) {
      const { element } = taker;
      // Through the prototype, because a form's field named "focus" would shadow the method.
      const kind = [HTMLElement, SVGElement, MathMLElement].find((each) => element instanceof each);
      kind?.prototype.focus.call(element, /** @type {FocusOptions} */ ({ focusVisible: true }));
      if (received || hasFocus(taker) || focusedElement() !== before) return;
    }
  } finally {
    removeEventListener("focus", noteFocus, true);
  }
  throw new Obstacle(isDisabled(entry) ? "disabled" : "it cannot take the focus");
}

/** Throws an obstacle unless an element has its document's focus. @param {Entry} entry */
export function checkFocus(entry) {
  if (focusTakers(entry).some(hasFocus)) return;
  const focused = entryOf(focusedElement());
  throw new Obstacle(focused && focused.tag !== "body" ? `the focus is on ${shortDescription(focused)}` : "nothing has the focus");
}
