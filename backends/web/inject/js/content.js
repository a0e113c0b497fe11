// What a whole document holds.

import { isVisible } from "./names.js";
import { allEntries } from "./outline.js";
import { shownText } from "./visibility.js";

const SHOWN_WITHOUT_TEXT = new Set(["img", "svg", "canvas", "video", "iframe", "frame", "embed", "object", "input", "textarea", "select",
  "button"]);

/** Returns the HTTP status that came with the document, or 0. */
export function status() {
  const [timing] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return timing?.responseStatus ?? 0;
}

/** Reports whether the document shows no text, picture or control. */
export function isBlank() {
  const entries = allEntries();
  if (entries.some((entry) => SHOWN_WITHOUT_TEXT.has(entry.tag) && isVisible(entry))) return false;
  return entries.length === 0 || shownText(entries[0]).trim() === "";
}
