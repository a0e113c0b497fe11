// Converts elements and trees to the data that the runner reads.

/** @import { Entry } from "./outline.js" */
import { rectOf } from "./geometry.js";
import { whyInert } from "./inert.js";
import { isFrame } from "./locate.js";
import { descriptionOf, isAriaHidden, isVisible, labelOf, nameOf, otherShownContent, placeholderOf } from "./names.js";
import { TEXTLESS, allEntries, childNodesOf } from "./outline.js";
import { refOf } from "./refs.js";
import { NAMED_BY_CONTENT, RANGES, isControl, roleOf } from "./roles.js";
import { readableText } from "./visibility.js";
import { shownValueOf } from "./shown.js";
import { isTextField, isMasked, statesOf, valueOf } from "./states.js";
import { normalize } from "./text.js";

/**
 * @param {Entry} entry
 * @param {boolean} brief whether to leave out attributes and the text of containers
 */
export function describe(entry, brief = false) {
  const { element } = entry;
  const role = roleOf(entry);
  const name = entry.parent ? nameOf(entry, !brief || isControl(entry)) : document.title;
  const value = valueOf(entry);
  const masked = isMasked(entry);
  const attributes = brief ? [] : element.getAttributeNames().filter((key) => !masked || key !== "value");
  return {
    ref: refOf(entry),
    role,
    name,
    text: isTextField(entry) ? value : textOf(entry, name, brief),
    textUnread: isFrame(entry) || ["canvas", "embed", "object"].includes(entry.tag),
    value: shownValueOf(entry),
    description: descriptionOf(entry),
    id: element.getAttribute("data-testid") ?? element.getAttribute("id") ?? "",
    label: isControl(entry) ? labelOf(entry, false) || placeholderOf(entry) : "",
    states: statesOf(entry),
    attrs: Object.fromEntries(attributes.map((key) => [key, element.getAttribute(key)])),
    rect: rectOf(entry),
    masked,
    numeric: RANGES.has(role),
    hidden: !isVisible(entry),
    inert: whyInert(entry),
  };
}

/**
 * A control with no text, such as an icon button, goes by its name. Anything else has only the text that it shows.
 * @type {(entry: Entry, name: string, brief: boolean) => string}
 */
function textOf(entry, name, brief) {
  const role = roleOf(entry);
  const goesByName = isControl(entry) && (NAMED_BY_CONTENT.has(role) || role === "slider");
  const isShort = !goesByName && NAMED_BY_CONTENT.has(role);
  const text = brief && !isShort && !hasOwnText(entry) ? "" : readableText(entry);
  if (goesByName) return text || name;
  return text || (isShort && !brief ? normalize(otherShownContent(entry)) : "");
}

export function listWindows() {
  const dialogs = allEntries().filter((entry) => roleOf(entry).endsWith("dialog") && isVisible(entry));
  return [
    { Title: document.title, Rect: { x: 0, y: 0, w: innerWidth, h: innerHeight } },
    ...dialogs.map((entry) => ({ Title: nameOf(entry), Rect: rectOf(entry) })),
  ];
}

/** @param {Entry} entry */
function hasOwnText({ element }) {
  return childNodesOf(element).some((node) => node instanceof Text && node.data.trim() !== "");
}

/**
 * Lists the meaningful elements. Containers that exist only for layout are left out.
 * @param {number} limit
 * @param {(entry: Entry) => boolean} isWanted
 */
export function listTree(limit, isWanted = () => true) {
  const nodes = [];
  /** @type {Entry[]} */
  const open = [];
  let skipTo = 0;
  for (const entry of allEntries()) {
    if (nodes.length === limit) break;
    if (entry.index < skipTo) continue;
    if (TEXTLESS.has(entry.tag) || entry.tag === "svg") skipTo = entry.end;
    if (!isWanted(entry) || !isListed(entry)) continue;
    while (open.length > 0 && !open[open.length - 1].contains(entry)) open.pop();
    // No search by role or name finds these.
    const unnamed = isAriaHidden(entry) ? { role: "generic", name: "" } : {};
    nodes.push({ ...describe(entry, true), ...unnamed, depth: open.length, selector: isFrame(entry) ? selectorOf(entry) : "" });
    open.push(entry);
  }
  return nodes;
}

/**
 * The tree as JSON. Of a document with more elements than maxWhole, it has only those in view.
 * @type {(limit: number, maxWhole: number) => {json: string, partial: boolean, hasFrames: boolean}}
 */
export function quickTree(limit, maxWhole) {
  const partial = allEntries().length > maxWhole;
  const [width, height] = [innerWidth, innerHeight];
  const isInView = (/** @type {Entry} */ entry) => {
    const box = Element.prototype.getBoundingClientRect.call(entry.element);
    if (box.width === 0 || box.height === 0) return isVisible(entry);
    return !entry.parent || (box.bottom > 0 && box.right > 0 && box.top < height && box.left < width);
  };
  const nodes = listTree(limit, partial ? isInView : undefined);
  return { json: JSON.stringify(nodes), partial, hasFrames: nodes.some((node) => node.selector !== "" && !node.hidden) };
}

/** @param {Entry} entry */
export function isListed(entry) {
  if (roleOf(entry) !== "generic" || isFrame(entry)) return true;
  const marked = ["id", "data-testid", "aria-label", "title"].some((name) => entry.element.hasAttribute(name));
  return !TEXTLESS.has(entry.tag) && (marked || hasOwnText(entry));
}

/** A CSS selector that finds only this element. @param {Entry} entry @returns {string} */
export function selectorOf(entry) {
  const { element, tag, parent } = entry;
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const candidates = ["data-testid", "name", "title"]
    .filter((name) => element.hasAttribute(name))
    .map((name) => `${tag}[${name}="${element.getAttribute(name)?.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\a ")}"]`);
  if (element.getAttribute("id")) candidates.unshift(`#${CSS.escape(element.getAttribute("id") ?? "")}`);
  const unique = [...candidates, CSS.escape(tag)].find((selector) => root.querySelectorAll(selector).length === 1);
  let position = 1;
  for (let before = element.previousElementSibling; before; before = before.previousElementSibling) position++;
  const step = `${CSS.escape(tag)}:nth-child(${position})`;
  return unique ?? (parent && element.parentElement === parent.element ? `${selectorOf(parent)} > ${step}` : step);
}

/** Describes an element in a message, such as div#banner "We use cookies". @param {Entry} entry */
export function shortDescription(entry) {
  const known = entry.closest((each) => each.element.hasAttribute("id") || each.element.hasAttribute("class") || isControl(each));
  const { element, tag } = known && known.tag !== "body" && known.tag !== "html" ? known : entry;
  const id = element.getAttribute("id");
  const mark = id ? `#${id}` : [...element.classList].slice(0, 2).map((name) => `.${name}`).join("");
  // Long text is omitted, not truncated, because redaction would not recognise part of a secret.
  const text = entry.rawText.length <= 60 ? normalize(readableText(entry)) : "";
  return `${tag}${mark}${text ? ` ${JSON.stringify(text)}` : ""}`;
}
