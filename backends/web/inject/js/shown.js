// The choice that a drop-down shows. A searchable one shows it beside or over an empty input, as a caption or as chips.

/** @import { Entry } from "./outline.js" */
import { labelledBy, labelsOf } from "./names.js";
import { childNodesOf } from "./outline.js";
import { contentOf, floats, hasOwnText, holds, isList, withDescendants } from "./popup.js";
import { isControl, roleOf } from "./roles.js";
import { isDisabled, isTextField, valueOf } from "./states.js";
import { normalize } from "./text.js";
import { boxOf, isDrawn, isRendered, styleOf } from "./visibility.js";

// How many levels above its input the frame of a field may be.
const MAX_FRAME_LEVELS = 5;
// A box with more room below the input is a panel, and not the field.
const MAX_PADDING_PX = 24;
const MAX_SWITCH_PX = 120;
// A prompt such as "Select..." has less contrast than this, which is the least that WCAG allows for any text.
const MIN_CONTRAST = 3;

/** @param {Entry} entry */
export function isDropDown(entry) {
  const { ariaHasPopup, ariaExpanded } = entry.element;
  return roleOf(entry) === "combobox" || ariaHasPopup === "listbox" || (roleOf(entry) === "listbox" && ariaExpanded !== null);
}

/** Whether a field is there for forms and keys, and not to be seen. @param {Entry} entry */
function isTuckedAway(entry) {
  const style = styleOf(entry);
  return style.visibility === "visible" && (style.opacity === "0" || style.getPropertyValue("clip") !== "auto" || boxOf(entry).width <= 1);
}

/**
 * The box that is drawn in place of a check box or radio button that has no label to click, or null.
 * @param {Entry} input
 */
export function switchOf(input) {
  const hidden = input.parent?.children.length === 1 && isTuckedAway(input.parent) ? input.parent : input;
  const { parent } = hidden;
  if (!parent || !isRendered(input) || !isTuckedAway(hidden) || isControl(parent)) return null;
  const parts = parent.descendants.filter((part) => !holds(hidden, part));
  const { width, height } = boxOf(parent);
  return parts.some(isDrawn) && !parts.some(isControl) && Math.max(width, height) <= MAX_SWITCH_PX ? parent : null;
}

/**
 * The box of switchOf, if it takes clicks itself. Its label may then be one that only names a row of a form.
 * @param {Entry} input
 */
export function clickableSwitchOf(input) {
  const box = switchOf(input);
  const isApart = (/** @type {Entry} */ label) => box && !holds(label, box) && !holds(box, label);
  const invitesClick = (/** @type {Entry} */ part) => part !== input && isDrawn(part) && styleOf(part).cursor === "pointer";
  return box && roleOf(input) === "switch" && labelsOf(input).every(isApart) && box.descendants.some(invitesClick) ? box : null;
}

/**
 * The boxes between a drop-down's input and its frame that take the clicks in its place. The frame is last.
 * @param {Entry} input
 */
export function clickableFramesOf(input) {
  const frame = input.tag === "input" && isDropDown(input) ? frameOf(input) : null;
  const boxes = [];
  for (let box = input.parent; frame && box && holds(frame, box); box = box.parent) boxes.push(box);
  return boxes.filter((box) => ["pointer", "text"].includes(styleOf(box).cursor));
}

/**
 * The drop-down that a script has put around or after a select element, which it has tucked away. Else it returns null.
 * @param {Entry} entry
 */
export function standInOf(entry) {
  if (entry.tag !== "select" || !isRendered(entry) || !isTuckedAway(entry)) return null;
  const siblings = entry.parent?.children ?? [];
  const [before, after] = [-1, 1].map((step) => siblings[siblings.indexOf(entry) + step]);
  const isStandIn = (/** @type {Entry} */ each) => each.tag !== "select" && isDropDown(each) && isDrawn(each);
  const follows = after && !(before && isStandIn(before)) ? withDescendants(after).find(isStandIn) : null;
  return entry.parent?.closest(isStandIn) ?? follows ?? null;
}

/** valueOf, but with the choice of a drop-down that has it outside its input. @param {Entry} entry */
export function shownValueOf(entry) {
  const value = valueOf(entry);
  if (entry.tag === "select" || !isDropDown(entry) || (isTextField(entry) && value !== "")) return value;
  const inner = entry.descendants.find((each) => each.tag === "input" && isDrawn(each) && valueOf(each) !== "");
  return chosenTexts(entry).join(", ") || (inner ? valueOf(inner) : "");
}

/** The texts of the caption or the chips of a drop-down. @param {Entry} control */
export function chosenTexts(control) {
  const isInput = control.tag === "input";
  const frame = isInput ? frameOf(control) : control;
  const box = frame ?? control.parent?.parent;
  if (!box) return [];
  const labels = [...labelsOf(control), ...labelledBy(control).filter((label) => isInput || !holds(control, label))];
  const hints = control.element.getAttribute("aria-describedby")?.split(/\s+/) ?? [];
  /** @param {Entry} part */
  const isNoChoice = (part) => part !== box && box.contains(part) && !holds(part, control) && (
    labels.includes(part) || ["label", "legend"].includes(part.tag) || part.element.ariaHidden === "true" ||
    part.element.hasAttribute("aria-live") || hints.includes(part.element.id) || (floats(part) && isPopup(part, box)));
  const isInField = (/** @type {Entry} */ part) => (frame ? boxOf(part).top < bottomOf(control) : overlaps(part, control));
  const isChip = (/** @type {Entry} */ part) => !holds(part.closest(hasFrame) ?? box, control);
  const texts = contentOf(box).filter((part) => hasOwnText(part) && !part.closest(isNoChoice) && !isButtonOf(part, box) &&
    (!isInput || (isInField(part) && (isDisabled(control) || !isPale(part) || isChip(part)))));
  return piecesOf(texts);
}

/** Joins the texts that are drawn as one. @param {Entry[]} parts */
function piecesOf(parts) {
  /** @type {Map<Entry | null, string>} */
  const pieces = new Map();
  for (const part of parts) {
    const block = part.closest((outer) => !["inline", "contents"].includes(styleOf(outer).display) || hasFrame(outer));
    if (!pieces.has(block) && block) pieces.set(block, textOf(block, parts));
  }
  const all = [...pieces.values()].map((text) => normalize(text.replaceAll("\u200b", ""))).filter((text) => text !== "");
  // Arrows and crosses are drawn as text too.
  return all.filter((text) => !/^[×✕✖▾▼▴▲⌄⌃,]$/u.test(text));
}

/** @type {(block: Entry, parts: Entry[]) => string} */
function textOf(block, parts) {
  const { children } = block;
  return childNodesOf(block.element).map((node) => {
    if (node instanceof Text) return parts.includes(block) ? node.data : "";
    const child = children.find((each) => each.element === node);
    return child && ["inline", "contents"].includes(styleOf(child).display) && !hasFrame(child) ? textOf(child, parts) : "";
  }).join("");
}

/** @type {(part: Entry, box: Entry) => boolean} */
function isPopup(part, box) {
  const [own, outer] = [boxOf(part), boxOf(box)];
  return withDescendants(part).some(isList) || own.bottom > outer.bottom + 8 || own.top < outer.top - 8;
}

/** Whether a text is that of a button such as Clear. A chip may be a button too. @type {(part: Entry, box: Entry) => boolean} */
function isButtonOf(part, box) {
  const button = part.closest((outer) => outer.tag === "button" || outer.tag === "a");
  return button !== null && box.contains(button) && (button.element.hasAttribute("aria-label") || button.element.hasAttribute("title"));
}

/** The box that a person sees as the field, if its input has no border of its own. @param {Entry} input */
function frameOf(input) {
  const isOtherField = (/** @type {Entry} */ entry) => entry !== input && !holds(entry, input) && isDrawn(entry) &&
    (isTextField(entry) || (isControl(entry) && ["combobox", "checkbox", "radio"].includes(roleOf(entry)))) &&
    entry.element.ariaHidden !== "true" && !entry.closest(isList);
  if (hasBorder(styleOf(input))) return null;
  let box = input;
  for (let level = 0; box === input || !hasFrame(box); level++) {
    const { parent } = box;
    if (level === MAX_FRAME_LEVELS || !parent || ["body", "form"].includes(parent.tag)) return null;
    if (parent.descendants.some(isOtherField)) return null;
    box = parent;
  }
  return boxOf(box).bottom - bottomOf(input) <= MAX_PADDING_PX ? box : null;
}

/** Where the last line of a field ends. An input that is out of the flow is on no line. @param {Entry} input */
function bottomOf(input) {
  if (!input.parent || !floats(input) || !isTuckedAway(input)) return boxOf(input).bottom;
  // A field with no chips has an empty line.
  const { top, bottom } = boxOf(input.parent);
  return Math.max(bottom, top + parseFloat(styleOf(input).fontSize));
}

/** @param {CSSStyleDeclaration} style */
function hasBorder(style) {
  return parseFloat(style.borderBottomWidth) > 0 || style.boxShadow !== "none";
}

/** Whether it has a border or a fill, its own or that of a layer over it. @param {Entry} entry @returns {boolean} */
function hasFrame(entry) {
  const isDrawnBox = (/** @type {CSSStyleDeclaration} */ style) => hasBorder(style) || colorOf(style.backgroundColor)[3] > 0;
  const before = getComputedStyle(entry.element, "::before");
  const isLayer = (/** @type {Entry} */ child) => floats(child) && isDrawnBox(styleOf(child)) && !isPopup(child, entry) &&
    boxOf(child).width >= boxOf(entry).width - 2;
  return isDrawnBox(styleOf(entry)) || (before.position === "absolute" && isDrawnBox(before)) || entry.children.some(isLayer);
}

/** @type {(a: Entry, b: Entry) => boolean} */
function overlaps(a, b) {
  const [one, other] = [boxOf(a), boxOf(b)];
  return one.left < other.right - 2 && other.left < one.right - 2 && one.top < other.bottom - 2 && other.top < one.bottom - 2;
}

/** Whether a text is as faint as a placeholder. @param {Entry} part */
function isPale(part) {
  const backed = part.closest((outer) => colorOf(styleOf(outer).backgroundColor)[3] > 0.5);
  const ink = colorOf(styleOf(part).color);
  // Without a fill, the page is white or dark as its colour scheme says.
  const paper = backed ? colorOf(styleOf(backed).backgroundColor) : Array(3).fill(styleOf(part).colorScheme === "dark" ? 18 : 255);
  const alpha = ink[3] * Number(styleOf(part).opacity);
  const [low, high] = [paper, paper.map((value, i) => ink[i] * alpha + value * (1 - alpha))].map(luminanceOf).sort((a, b) => a - b);
  return (high + 0.05) / (low + 0.05) < MIN_CONTRAST;
}

/** @param {number[]} color */
function luminanceOf(color) {
  return [0.2126, 0.7152, 0.0722].reduce((sum, weight, i) => sum + weight * (color[i] / 255) ** 2.2, 0);
}

/** Red, green and blue from 0 to 255, and alpha from 0 to 1. @param {string} css */
function colorOf(css) {
  if (css.startsWith("rgb")) {
    const [red, green, blue, alpha = 1] = css.match(/[\d.]+/g)?.map(Number) ?? [];
    return [red, green, blue, alpha];
  }
  const pen = new OffscreenCanvas(1, 1).getContext("2d");
  if (!pen) return [0, 0, 0, 0];
  pen.fillStyle = css;
  pen.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = pen.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, alpha / 255];
}
