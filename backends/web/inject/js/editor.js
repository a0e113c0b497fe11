// Code editors keep their text in a model of their own and draw only a part of it, so the page does not hold it. They also
// indent and complete what is typed. Their paste and copy events carry the whole text, unchanged.

/** @import { Entry } from "./outline.js" */
import { isEditingHost } from "./roles.js";
import { focusedElement, hasEditContext, valueOf } from "./states.js";
import { boxOf, isDrawn, isRendered, readableText, styleOf } from "./visibility.js";

// An editor's own input is no larger than a caret, or cannot be seen.
const MAX_CARET_WIDTH_PX = 12;
const MAX_CARET_HEIGHT_PX = 40;

/**
 * The editor that draws the text of a hidden text area or an EditContext, or null.
 * @param {Entry} entry
 */
export function surfaceOf(entry) {
  if ((entry.tag !== "textarea" && !hasEditContext(entry)) || !isRendered(entry) || styleOf(entry).visibility !== "visible") return null;
  const isSmall = (/** @type {Entry} */ part) => boxOf(part).width <= MAX_CARET_WIDTH_PX && boxOf(part).height <= MAX_CARET_HEIGHT_PX;
  const { opacity, color, zIndex } = styleOf(entry);
  const isClipped = entry.parent !== null && isSmall(entry.parent) && styleOf(entry.parent).overflow === "hidden";
  const isBehind = color === "rgba(0, 0, 0, 0)" && Number(zIndex) < 0;
  if (!isSmall(entry) && !isClipped && !isBehind && opacity !== "0" && !(hasEditContext(entry) && entry.rawText === "")) return null;
  const surface = entry.parent?.closest((outer) => !isSmall(outer));
  if (!surface || ["html", "body", "form"].includes(surface.tag)) return null;
  const isLines = (/** @type {Entry} */ part) =>
    part !== entry && !part.contains(entry) && part.tag !== "label" && isDrawn(part) && boxOf(part).width >= boxOf(surface).width / 2;
  return surface.children.some(isLines) ? surface : null;
}

/** Whether a field is a code editor's. @param {Entry} field */
export function isCodeEditor(field) {
  if (hasEditContext(field) || surfaceOf(field)) return true;
  if (!isEditingHost(field.element)) return false;
  const { fontFamily, whiteSpaceCollapse } = styleOf(field);
  return (/mono/i.test(fontFamily) && whiteSpaceCollapse !== "collapse") || hasUndrawnLines(field);
}

/** Whether empty blocks stand in for lines that an editor has not drawn. @param {Entry} field */
function hasUndrawnLines(field) {
  return field.children.some((child) => child.element.getAttribute("contenteditable") === "false" && child.isLeaf &&
    child.rawText === "" && child.tag === "div" && boxOf(child).height > 0);
}

/** Makes an event that leaves the real clipboard as it is. @param {"paste" | "copy"} type */
function clipboardEvent(type) {
  const event = new ClipboardEvent(type, { clipboardData: new DataTransfer(), bubbles: true, cancelable: true, composed: true });
  // Firefox ignores the data that it is given, and makes its own.
  return { event, data: /** @type {DataTransfer} */ (event.clipboardData) };
}

/** Returns whether the page has handled the paste. @type {(field: Entry, text: string) => boolean} */
export function pasteInto(field, text) {
  const { event, data } = clipboardEvent("paste");
  data.setData("text/plain", text);
  return !field.element.dispatchEvent(event);
}

/** Whether a field's text must be read by copying it, and can be. @param {Entry} field */
export function needsCopying(field) {
  return field.element === focusedElement() && isCodeEditor(field);
}

/**
 * Reads an editor. The fields are those of ui.Content.
 * @param {Entry} field
 * @param {boolean} selected whether all of its text is selected
 */
export function editorContent(field, selected) {
  const { event, data } = clipboardEvent("copy");
  if (selected) field.element.dispatchEvent(event);
  if (data.types.includes("text/plain")) return { text: data.getData("text/plain"), copied: true };
  const [surface, text] = [surfaceOf(field), valueOf(field)];
  const isBlank = surface && text.trim() === "";
  return isBlank ? { text: drawnText(surface), partial: true } : { text, partial: hasUndrawnLines(field) };
}

/** An editor keeps an empty line open with a space that has no width. @param {Entry} surface */
function drawnText(surface) {
  return readableText(surface).replaceAll("\u200b", "");
}
