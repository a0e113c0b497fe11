// Accessible names and labels. Nearly all names come from plain content and are computed here, because
// dom-accessibility-api is slower and stops at shadow roots.

/** @import { Entry } from "./outline.js" */
/** @import { Pattern } from "./text.js" */
import { computeAccessibleDescription } from "../third_party/dom-accessibility-api/accessible-description.mjs";
import { computeTextAlternative } from "../third_party/dom-accessibility-api/accessible-name-and-description.mjs";
import { surfaceOf } from "./editor.js";
import { TEXTLESS, allEntries, childNodesOf, entryOf, memoizePerLook } from "./outline.js";
import { NAMED_BY_CONTENT, RANGES, isControl, roleOf } from "./roles.js";
import { isDrawn, isRendered, styleOf } from "./visibility.js";
import { clickableSwitchOf, isDropDown, standInOf, switchOf } from "./shown.js";
import { valueOf } from "./states.js";
import { isSubsequence, normalize } from "./text.js";

const NAMED_BY_CHILD = new Map([["fieldset", "legend"], ["table", "caption"], ["svg", "title"]]);
const NAMED_BY_MARKUP = new Set(["input", "img", "area", "optgroup"]);
const LABELABLE = new Set(["button", "input", "meter", "output", "progress", "select", "textarea"]);
/** @type {Entry[]} */
const NO_LABELS = [];

// One pass, because element.labels searches the whole document each time.
const labelsByControl = memoizePerLook(() => {
  /** @type {Map<Entry | null, Entry[]>} */
  const labels = new Map();
  for (const entry of allEntries()) {
    const control = entry.tag === "label" && controlOf(entry);
    if (control) labels.set(control, [...(labels.get(control) ?? []), entry]);
  }
  return labels;
});

/** @param {Entry} label */
export function controlOf({ element }) {
  return element instanceof HTMLLabelElement ? entryOf(element.control) : null;
}

/** The label elements of a control. @param {Entry} entry */
export function labelsOf(entry) {
  // Custom elements can be labelled too.
  const labelable = LABELABLE.has(entry.tag) || entry.tag.includes("-");
  return (labelable ? labelsByControl(null).get(entry) : undefined) ?? NO_LABELS;
}

/** @param {Entry} entry */
export function labelledBy({ element }) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  return ids.map((id) => entryOf(root.getElementById(id))).filter((entry) => entry !== null);
}

/**
 * Returns the element that the user sees and clicks for this one. A styled checkbox is often hidden and its
 * label is shown. A slider or drop-down often hides its input inside a visible parent, and a code editor under its lines.
 * @param {Entry} entry
 */
export function visiblePartOf(entry) {
  const { element } = entry;
  if (!(element instanceof HTMLInputElement)) return surfaceOf(entry) ?? standInOf(entry) ?? entry;
  if (element.type === "range" || element.role === "combobox") return isVisuallyHidden(entry) ? (entry.parent ?? entry) : entry;
  if (!["checkbox", "radio", "file"].includes(element.type)) return entry;
  const box = element.getBoundingClientRect();
  const usable = isDrawn(entry) && box.width > 1 && box.right + scrollX > 0 && styleOf(entry).pointerEvents !== "none";
  const label = labelsOf(entry).find(isDrawn);
  return (label || element.type === "file" ? clickableSwitchOf(entry) : switchOf(entry)) ?? (usable ? entry : (label ?? entry));
}

/** Whether it is shrunk, clipped or put behind its box, so that only the keyboard and screen readers can reach it. @param {Entry} entry */
function isVisuallyHidden(entry) {
  return isDrawn(entry) &&
    (entry.element.getBoundingClientRect().width <= 1 || styleOf(entry).getPropertyValue("clip") === "rect(0px, 0px, 0px, 0px)" ||
      (styleOf(entry).opacity === "0" && Number(styleOf(entry).zIndex) < 0));
}

/** @param {Entry} entry */
export function isVisible(entry) {
  return isDrawn(visiblePartOf(entry));
}

/** Whether the author has taken it out of the accessibility tree. @type {(entry: Entry) => boolean} */
export const isAriaHidden = memoizePerLook((entry) =>
  entry.element.getAttribute("aria-hidden") === "true" || (entry.parent !== null && isAriaHidden(entry.parent)));

/**
 * @param {Entry} entry
 * @param {boolean} generated whether to count the text of ::before and ::after
 */
export function nameOf(entry, generated = true) {
  const { element } = entry;
  return normalize(
    explicitName(entry, generated) ||
      (NAMED_BY_CONTENT.has(roleOf(entry)) ? normalize(contentOf(entry, generated, entry)) : "") ||
      (element.getAttribute("title") ?? "") ||
      placeholderOf(entry),
  );
}

/**
 * Whether an element has a name, with or without its CSS-generated text.
 * @param {Entry} entry
 * @param {Pattern} pattern
 */
export function hasName(entry, pattern) {
  if (!entry.parent) return false;
  const labels = labelsOf(entry);
  if (entry.isPlain && labels.length === 0 && !NAMED_BY_CHILD.has(entry.tag)) {
    if (!NAMED_BY_CONTENT.has(roleOf(entry))) return pattern.equals("");
    if (!pattern.mayBeIn(entry.rawText) && !isSubsequence(entry.rawText, pattern.textWithoutSpaces)) return false;
  }
  const name = nameOf(entry, false);
  const hint = placeholderOf(entry);
  if (hint && labels.length === 0 && pattern.equals(hint)) return true;
  if (pattern.equals(name) || labels.some((label) => pattern.equals(contentOf(label, false, entry)))) return true;
  if (hasLabelBesideChoice(entry, pattern)) return true;
  const mayGrow = pattern.regexp ? name === "" : isSubsequence(name, pattern.text);
  return mayGrow && pattern.equals(nameOf(entry));
}

/**
 * A drop-down is often labelled by its label and by itself, so that its name changes with its choice. It answers to the label alone.
 * @type {(entry: Entry, pattern: Pattern) => boolean}
 */
export function hasLabelBesideChoice(entry, pattern) {
  if (!entry.element.hasAttribute("aria-labelledby") || !isDropDown(entry)) return false;
  const labels = labelledBy(entry).filter((label) => label !== entry && !entry.contains(label));
  return labels.length > 0 && pattern.equals(labels.map((label) => contentOf(label, false, entry)).join(" "));
}

/**
 * The name that comes from attributes and labels, not from content.
 * @param {Entry} entry
 * @param {boolean} generated
 */
export function explicitName(entry, generated) {
  const label = labelOf(entry, generated);
  if (label) return label;
  const { element, tag } = entry;
  if (element instanceof HTMLOptionElement) return element.label;
  const naming = NAMED_BY_CHILD.get(tag);
  const child = naming && entry.children.find((each) => each.tag === naming);
  if (child) return naming === "title" ? (child.element.textContent ?? "") : contentOf(child, generated, entry);
  return NAMED_BY_MARKUP.has(tag) ? computeTextAlternative(element, { hidden: true }) : "";
}

/**
 * @param {Entry} entry
 * @param {boolean} generated
 */
export function labelOf(entry, generated) {
  /** @param {Entry} label */
  const textOf = (label) => label.element.getAttribute("aria-label")?.trim() || partOf(label, generated, entry);
  return (
    normalize(labelledBy(entry).map(textOf).join(" ")) ||
    normalize(entry.element.getAttribute("aria-label") ?? "") ||
    normalize(labelsOf(entry).map(textOf).join(" "))
  );
}

/** @param {Entry} entry */
export function placeholderOf({ element }) {
  return element.getAttribute("placeholder") ?? element.getAttribute("aria-placeholder") ?? "";
}

/** @param {Entry} entry */
export function descriptionOf({ element }) {
  const described = ["aria-describedby", "aria-description", "title"].some((name) => element.hasAttribute(name));
  return described ? normalize(computeAccessibleDescription(element)) : "";
}

/**
 * @param {Entry} entry
 * @param {boolean} generated
 * @param {Entry} named the element whose name this is part of
 * @returns {string}
 */
function contentOf(entry, generated, named) {
  if (TEXTLESS.has(entry.tag)) return "";
  let text = "";
  for (const node of childNodesOf(entry.element)) {
    if (node instanceof Text) text += node.data;
    const child = entryOf(node);
    if (!child || child === named || !countsInName(child, entry, named)) continue;
    const part = child.isPlain ? partOf(child, generated, named) : namedPartOf(child, generated, named);
    const { display } = styleOf(child);
    text += (display === "inline" || display === "contents") && child.tag !== "br" ? part : ` ${part} `;
  }
  return generated ? generatedText(entry, "::before") + text + generatedText(entry, "::after") : text;
}

/** @type {(child: Entry, parent: Entry, named: Entry) => boolean} */
function countsInName(child, parent, named) {
  if (child.element.getAttribute("aria-hidden") === "true") return false;
  // An item's name excludes its submenu or subtree.
  if (roleOf(child) === "menu" || (roleOf(child) === "group" && roleOf(named) === "treeitem")) return false;
  return !isRendered(parent) || (isRendered(child) && styleOf(child).visibility === styleOf(parent).visibility) || child.tag === "br";
}

/** A field within a name gives its value. @type {(entry: Entry, generated: boolean, named: Entry) => string} */
function partOf(entry, generated, named) {
  return isField(entry) && entry !== named ? ` ${valueOf(entry)} ` : contentOf(entry, generated, named);
}

/** @type {(entry: Entry, generated: boolean, named: Entry) => string} */
function namedPartOf(entry, generated, named) {
  if (isField(entry)) return partOf(entry, generated, named);
  // A control's label is skipped where it is itself part of the name, as in a cell.
  const inLabel = labelsOf(entry).some((label) => named.contains(label) || label === named);
  const explicit = inLabel || labelledBy(entry).some((label) => label === named || label.contains(named) || label.contains(entry))
    ? "" : explicitName(entry, generated);
  if (explicit) return ` ${explicit} `;
  const content = contentOf(entry, generated, named);
  return content.trim() === "" ? (entry.element.getAttribute("title") ?? content) : content;
}

/** @param {Entry} entry */
function isField(entry) {
  const role = roleOf(entry);
  return RANGES.has(role) || (isControl(entry) && !NAMED_BY_CONTENT.has(role));
}

/**
 * What an element shows besides its text: generated text, and the values of the fields in it.
 * @param {Entry} entry
 * @returns {string}
 */
export function otherShownContent(entry) {
  if (isField(entry)) return ` ${valueOf(entry)} `;
  const inner = entry.children.filter(isRendered).map(otherShownContent).join("");
  return generatedText(entry, "::before") + inner + generatedText(entry, "::after");
}

/**
 * The strings of a pseudo-element, or their alternative after a slash. Icon
 * fonts' private characters are no part of a name.
 * @param {Entry} entry
 * @param {string} pseudo
 */
function generatedText({ element }, pseudo) {
  const { content, display, visibility } = getComputedStyle(element, pseudo);
  if (!content.includes('"') || display === "none" || visibility !== getComputedStyle(element).visibility) return "";
  let text = "";
  for (const [token, string] of content.matchAll(/\w+\((?:"(?:[^"\\]|\\.)*"|[^)])*\)|"((?:[^"\\]|\\.)*)"|\//g)) {
    text = token === "/" ? "" : text + (string ?? "");
  }
  text = text.replace(/\\([0-9a-f]{1,6}) ?|\\(.)/g, (_, code, char) => char ?? String.fromCodePoint(parseInt(code, 16)));
  text = text.replace(/\p{Private_Use}/gu, "");
  return display === "inline" ? text : ` ${text} `;
}
