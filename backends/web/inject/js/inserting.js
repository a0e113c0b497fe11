// Inserting text in a browser that has no command for it.

import { guardText } from "./guard.js";
import { focusedElement } from "./states.js";

/** Replaces the selection. The browser's own editing sends no beforeinput here, and editors depend on one. @param {string} text */
export function insertText(text) {
  const field = focusedElement();
  if (!field || !guardText(field)) return;
  const selection = getSelection();
  const isField = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement;
  const targetRanges = !isField && selection?.rangeCount ? [new StaticRange(selection.getRangeAt(0))] : [];
  const options = { inputType: "insertText", data: text, targetRanges, bubbles: true, cancelable: true, composed: true };
  if (field.dispatchEvent(new InputEvent("beforeinput", options))) document.execCommand("insertText", false, text);
}
