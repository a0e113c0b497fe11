// What a page shows of a control's choice. The runner reads it before and after a pick, and compares the two.

/** @import { Entry } from "./outline.js" */
/** @import { Pattern } from "./text.js" */
import { byName, isFloating } from "./finders.js";
import { isVisible, nameOf } from "./names.js";
import { TEXTLESS, allEntries, childNodesOf, entryOf } from "./outline.js";
import { refOf } from "./refs.js";
import { roleOf } from "./roles.js";
import { chosenTexts } from "./shown.js";
import { focusedElement, isTextField, statesOf, valueOf } from "./states.js";
import { isRendered, styleOf } from "./visibility.js";

const SHOWS_ITS_OPTIONS = new Set(["listbox", "list", "radiogroup", "tablist", "tree", "group", "menu", "table", "grid", "treegrid"]);
const POPUPS = new Set(["listbox", "menu", "menubar", "tree", "grid"]);
const ITEMS = new Set(["option", "tab", "treeitem", "radio", "row", "listitem", "menuitem", "menuitemradio", "menuitemcheckbox"]);
const FIELD_ROLES = new Set(["combobox", "textbox", "searchbox", "listbox", "spinbutton", "checkbox", "radio"]);
// How many levels above its input a drop-down may show its choice.
const MAX_BOX_LEVELS = 4;

/**
 * The fields are described in web/choice.go.
 * @typedef {{kind: string, url: string, shown: string[], others: string[], page?: string[], around?: string[], label?: string,
 *   list?: string, role?: string, mark?: string, marked?: string[], selected?: string[], multiple?: boolean,
 *   visible?: boolean, active?: boolean, pressed?: boolean, look?: string, chosen?: string[]}} Choice
 */

/** @param {Entry} control */
export function showsItsOptions(control) {
  const { ariaExpanded, ariaHasPopup } = control.element;
  const dropsDown = roleOf(control) === "listbox" && (ariaExpanded === "false" || (ariaExpanded !== null && ariaHasPopup !== null));
  return SHOWS_ITS_OPTIONS.has(roleOf(control)) && !dropsDown;
}

/** @param {Entry} entry */
export function isMultiple({ element }) {
  return element.ariaMultiSelectable === "true";
}

/**
 * Reads a choice after the pick, when the page may have drawn the option anew.
 * @type {(control: Entry, item: Entry | null, list: Entry | null, pattern: Pattern) => Choice}
 */
export function rereadChoice(control, item, list, pattern) {
  const scope = showsItsOptions(control) ? control : list;
  const named = scope && control.tag !== "select" ? byName({ among: scope.descendants, hidden: false }, pattern) : [];
  // A virtual list may have given the option's element to another option.
  const isReused = item !== null && named.length === 0 && isVisible(item) && item.rawText !== "" && !pattern.within(labelOf(item));
  return readChoice(control, named.length === 1 ? named[0] : isReused ? null : item, list);
}

/**
 * @param {Entry | null} control null if opening it has replaced it
 * @param {Entry | null} item the option, or the part of it that has the option's text
 * @param {Entry | null} knownList the list that held the option
 * @returns {Choice}
 */
export function readChoice(control, item, knownList) {
  const url = location.href;
  if (control?.element instanceof HTMLSelectElement) {
    const labelsOf = (/** @type {Iterable<HTMLOptionElement>} */ options) => [...options].map((option) => option.label || option.value);
    const { selectedOptions, options } = control.element;
    const isBlank = [...selectedOptions].every((option) => option.label === "");
    const page = isBlank ? pageTexts(control) : [];
    return { kind: "select", url, shown: labelsOf(selectedOptions), others: labelsOf(options), page, label: item ? labelOf(item) : "" };
  }
  const isList = control !== null && showsItsOptions(control);
  const list = isList ? control : (knownList ?? (item && popupOf(item, control)));
  const kind = isList ? "list" : control && (["combobox", "listbox"].includes(roleOf(control)) || isTextField(control)) ? "combobox" : "button";
  /** @type {Choice} */
  const choice = { kind, url, shown: [], others: [], page: pageTexts(list) };
  if (control && !isList) {
    Object.assign(choice, { shown: textsIn(control, list), around: textsIn(boxAround(control, list), list) });
    choice.chosen = chosenTexts(control);
  }
  if (!list) return choice;
  const parts = item && list.contains(item) ? partsOf(item, list) : [];
  const own = parts.at(-1) ?? null;
  const others = list.descendants.filter((entry) => !parts.includes(entry) && isItem(entry) && !own?.contains(entry));
  choice.list = refOf(list);
  choice.others = [...new Set([...others.map(labelOf), ...textsIn(list, own, true)])];
  choice.marked = list.descendants.filter((entry) => !parts.includes(entry) && markOf(entry) === "true").map(labelOf);
  choice.selected = list.descendants.filter((entry) => !parts.includes(entry) && entry.element.ariaSelected === "true").map(labelOf);
  if (!item || !own) return choice;
  // A row of a list may hold the check box or radio button that has its state.
  const inner = roleOf(own) === "treeitem" ? [] : own.descendants.filter((entry) => ["checkbox", "radio"].includes(roleOf(entry)));
  const marks = [...parts, ...(inner.length === 1 && roleOf(own) !== "row" ? inner : [])].map(markOf);
  return Object.assign(choice, {
    label: labelOf(item),
    role: roleOf(own),
    mark: marks.includes("true") ? "true" : marks.includes("false") ? "false" : "",
    multiple: roleOf(item).endsWith("checkbox") || roleOf(own).endsWith("checkbox") || inner.some((box) => roleOf(box) === "checkbox") ||
      item.closest(isMultiple) !== null,
    visible: isVisible(item),
    active: own.element.id !== "" && focusedElement()?.getAttribute("aria-activedescendant") === own.element.id,
    pressed: own.element.ariaPressed === "true",
    look: parts.flatMap(({ element }) => [...element.attributes].map(({ name, value }) => `${name}=${value}`)).join(" "),
  });
}

/** @param {Entry} entry */
function isItem(entry) {
  return ITEMS.has(roleOf(entry));
}

/** @param {Entry} entry */
function labelOf(entry) {
  return nameOf(entry, false) || textsIn(entry, null, true).join(" ");
}

/**
 * The element that has an option's text, and its ancestors up to the option itself.
 * @type {(item: Entry, list: Entry) => Entry[]}
 */
function partsOf(item, list) {
  const parts = [];
  for (let /** @type {Entry | null} */ part = item; part && part !== list; part = part.parent) {
    parts.push(part);
    if (isItem(part)) return parts;
  }
  return [item];
}

/** Whether an element says that it is chosen: "true", "false", or "" if it does not say. @param {Entry} entry */
function markOf(entry) {
  const { element } = entry;
  if (!element.hasAttributes()) return "";
  const states = statesOf(entry);
  if (states.includes("selected") || states.includes("checked") || (element.ariaCurrent ?? "false") !== "false") return "true";
  return element.ariaSelected === "false" || states.includes("unchecked") ? "false" : "";
}

/**
 * The open list that holds an option. Many have no ARIA role.
 * @type {(item: Entry, control: Entry | null) => Entry | null}
 */
function popupOf(item, control) {
  const floating = item.parent?.closest((outer) => isFloating(outer) && outer !== control && !(control && outer.contains(control)));
  return item.closest((outer) => POPUPS.has(roleOf(outer))) ?? floating ?? item.parent;
}

/**
 * The largest box that holds a control and no other field. A searchable drop-down shows its choice there, beside an empty input.
 * @type {(control: Entry, list: Entry | null) => Entry}
 */
function boxAround(control, list) {
  const isOtherField = (/** @type {Entry} */ entry) => FIELD_ROLES.has(roleOf(entry)) && isVisible(entry) &&
    ![control, list].some((own) => own && (own === entry || own.contains(entry) || entry.contains(own)));
  let box = control;
  for (let level = 0; level < MAX_BOX_LEVELS; level++) {
    const { parent } = box;
    if (!parent || ["body", "form", "main", "dialog"].includes(parent.tag) || parent.descendants.some(isOtherField)) break;
    box = parent;
  }
  return box;
}

/** The page's title and its visible texts, outside one element. @param {Entry | null} except */
function pageTexts(except) {
  return [document.title, ...textsIn(allEntries()[0], except)];
}

/**
 * The visible texts in an element, in the pieces in which they are drawn.
 * @param {Entry} root
 * @param {Entry | null} except an element to leave out
 * @param {boolean} inList whether root is a list of options, which is read even when it has closed
 */
function textsIn(root, except, inList = false) {
  /** @type {string[]} */
  const texts = [];
  /** @param {Entry} entry */
  const read = (entry) => {
    if (entry === except || (!inList && (roleOf(entry) === "option" || !isRendered(entry)))) return;
    const isField = entry.tag === "input" || entry.tag === "textarea" || entry.tag === "select";
    if (isField && valueOf(entry) !== "") texts.push(valueOf(entry));
    if (isField || TEXTLESS.has(entry.tag)) return;
    for (const node of childNodesOf(entry.element)) {
      const child = entryOf(node);
      if (child) read(child);
      else if (node instanceof Text && node.data.trim() !== "" && (inList || styleOf(entry).visibility === "visible")) {
        texts.push(node.data.trim());
      }
    }
  };
  read(root);
  return texts;
}
