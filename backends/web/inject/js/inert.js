// Which elements show but take no input: inert ones, and those behind a modal dialog.

/** @import { Entry } from "./outline.js" */
import { shortDescription } from "./describe.js";
import { centerOf, rectOf } from "./geometry.js";
import { allEntries, entryOf, memoizePerLook } from "./outline.js";
import { entryAt } from "./reach.js";
import { focusedElement } from "./states.js";
import { styleOf } from "./visibility.js";

/** The modal dialog or full-screen element that blocks the rest of the document. */
const topModal = memoizePerLook(() => {
  const modals = allEntries().filter((entry) => entry.tag === "dialog" && entry.matches(":modal"));
  if (modals.length < 2) return modals[0] ?? entryOf(document.fullscreenElement);
  // No API gives the order in which they opened, but only the last can be hit or have the focus.
  const reachable = [...modals.map((modal) => entryAt(centerOf(rectOf(modal)))), entryOf(focusedElement())];
  return reachable.map((entry) => entry?.closest((outer) => modals.includes(outer))).find(Boolean) ?? modals[modals.length - 1];
});

/** A modal dialog does not inherit this. @type {(entry: Entry) => boolean} */
const isMarkedInert = memoizePerLook((entry) =>
  (entry.element instanceof HTMLElement && entry.element.hasAttribute("inert")) ||
  styleOf(entry).getPropertyValue("interactivity") === "inert" ||
  (entry.parent !== null && entry !== topModal(null) && isMarkedInert(entry.parent)));

/** What holds the modal dialog does not count, so that it still serves as a scope. @param {Entry} entry */
export function isInert(entry) {
  const modal = topModal(null);
  if (modal && modal !== entry && !modal.contains(entry)) return !entry.contains(modal);
  return isMarkedInert(entry);
}

/** Says why an element is inert, or returns "". @param {Entry} entry */
export function whyInert(entry) {
  if (!isInert(entry)) return "";
  const modal = topModal(null);
  return modal && modal !== entry && !modal.contains(entry) ? behindModal(modal) : "inert";
}

const behindModal = memoizePerLook((/** @type {Entry} */ modal) => `behind the modal ${shortDescription(modal)}`);
