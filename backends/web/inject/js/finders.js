// The locator links that find elements by role, name, label or text.

/** @import { Entry } from "./outline.js" */
/** @import { Pattern } from "./text.js" */
import { isInert } from "./inert.js";
import {
  hasLabelBesideChoice, hasName, controlOf, explicitName, isAriaHidden, isVisible, labelOf, labelledBy, labelsOf, placeholderOf,
} from "./names.js";
import { allEntries, entryOf, inOrder } from "./outline.js";
import { isControl, roleOf } from "./roles.js";
import { shownText, styleOf } from "./visibility.js";
import { focusedElement } from "./states.js";
import { normalize } from "./text.js";

/**
 * The scope of a link's search.
 * @typedef {object} Search
 * @property {Entry[]} among the elements in scope, in reading order
 * @property {boolean} hidden whether hidden elements count
 * @property {{skipped: boolean}} [inert] given if inert elements do not count, and notes that one was left out
 */

// Native toolkits do not distinguish these roles. If a role matches nothing, its more specific roles are tried.
const SUBROLES = new Map(Object.entries({
  window: ["document", "dialog", "alertdialog"], dialog: ["alertdialog"], textbox: ["searchbox"], checkbox: ["switch"],
  menuitem: ["menuitemcheckbox", "menuitemradio"], table: ["grid", "treegrid"], cell: ["gridcell"], list: ["listbox"], listitem: ["option"],
}));
const ITEMS = new Set(["menuitem", "menuitemcheckbox", "menuitemradio", "option", "treeitem"]);

/** @type {(search: Search, entry: Entry) => boolean} */
export function isIncluded(search, entry) {
  return search.hidden || (isVisible(entry) && !skipsAsInert(search, entry));
}

/** @type {(search: Search, entry: Entry) => boolean} */
function skipsAsInert({ inert }, entry) {
  if (!inert || !isInert(entry)) return false;
  inert.skipped = true;
  return true;
}

/** @type {(search: Search, entry: Entry) => boolean} */
function isExposed(search, entry) {
  return search.hidden || (!isAriaHidden(entry) && isIncluded(search, entry));
}

/** @type {(search: Search, role: string, pattern: Pattern | null) => Entry[]} */
export function byRole(search, role, pattern) {
  /** @param {(own: string) => boolean} acceptsRole */
  const withRole = (acceptsRole) =>
    search.among.filter((entry) => acceptsRole(roleOf(entry)) && (!pattern || hasNameOrTitle(entry, pattern)) && isExposed(search, entry));
  const exact = withRole((own) => own === role);
  const subroles = SUBROLES.get(role);
  return exact.length > 0 || !subroles ? exact : withRole((own) => subroles.includes(own));
}

/** The name of the root element is the document's title. @type {(entry: Entry, pattern: Pattern) => boolean} */
export function hasNameOrTitle(entry, pattern) {
  return entry.parent ? hasName(entry, pattern) : pattern.equals(document.title);
}

/** @type {(search: Search, pattern: Pattern) => Entry[]} */
export function byName(search, pattern) {
  const named = search.among.filter((entry) => hasName(entry, pattern) && isExposed(search, entry));
  if (named.length > 0) return withoutRepeatedNames(inOrder(named.map((entry) => ownerOf(search, entry))));
  return innermost(search, pattern, (text) => pattern.equals(text));
}

/** @type {(search: Search, pattern: Pattern) => Entry[]} */
export function byText(search, pattern) {
  return innermost(search, pattern, (text) => pattern.within(text));
}

/** @type {(search: Search, pattern: Pattern) => Entry[]} */
export function byLabel(search, pattern) {
  const labelled = search.among.filter((entry) => {
    if (entry.isPlain && labelsOf(entry).length === 0 && !isControl(entry)) return false;
    const ownLabels = labelsOf(entry).length > 0;
    const matchesText = (/** @type {string} */ text) => text !== "" && pattern.equals(text);
    const matches = matchesText(labelOf(entry, false)) || matchesText(placeholderOf(entry)) || (ownLabels && hasName(entry, pattern));
    return (matches || hasLabelBesideChoice(entry, pattern)) && isIncluded(search, entry);
  });
  // A form or a panel often shares its label with a field in it.
  return labelled.some(isControl) ? labelled.filter(isControl) : labelled;
}

/**
 * Drops the matches that only repeat another match's name: a cell around a button, a panel that is labelled
 * by its tab, an icon within a link.
 * @param {Entry[]} named
 */
function withoutRepeatedNames(named) {
  const kept = new Set(named);
  for (const entry of named) {
    for (const label of labelledBy(entry)) {
      if (label !== entry && kept.has(label) && kept.has(entry)) kept.delete(isControl(entry) && !isControl(label) ? label : entry);
    }
  }
  for (const entry of named) {
    for (let outer = entry.parent; outer && kept.has(entry); outer = outer.parent) {
      if (!kept.has(outer)) continue;
      if (isControl(outer) && !isControl(entry)) kept.delete(entry);
      // A dialog or a form is often titled after its button.
      else if (explicitName(outer, false) === "" || (isControl(entry) && !isControl(outer))) kept.delete(outer);
    }
  }
  return [...kept];
}

/**
 * Returns the control whose entire label is this element, or else the element itself.
 * @type {(search: Search, entry: Entry) => Entry}
 */
function ownerOf(search, entry) {
  const outer = entry.closest((each) => each.tag === "label" || isControl(each));
  if (!outer) return entry;
  const owner = outer.tag === "label" && !isControl(outer) ? controlOf(outer) : outer;
  if (!owner || owner === entry || !isControl(owner) || !isIncluded(search, owner)) return entry;
  // A locator never leaves its scope.
  const inScope = search.among[0].index <= outer.index;
  return inScope && (outer === entry || normalize(shownText(outer)) === normalize(shownText(entry))) ? owner : entry;
}

/** @type {(search: Search, pattern: Pattern, test: (text: string) => boolean) => Entry[]} */
function innermost(search, pattern, test) {
  const candidates = [];
  let skipTo = 0;
  for (const entry of search.among) {
    if (entry.index < skipTo) continue;
    if (entry.rawText !== "" && pattern.mayBeIn(entry.rawText)) candidates.push(entry);
    else skipTo = entry.end;
  }
  const found = [];
  let last = null;
  // In reverse order, an element comes after all of its descendants.
  for (const entry of candidates.reverse()) {
    if (last && entry.contains(last)) continue;
    if ((search.hidden || isVisible(entry)) && test(shownText(entry))) found.push((last = entry));
  }
  // An inert match is left out only now, so that what is around it does not match in its place.
  return inOrder(found.filter((entry) => isIncluded(search, entry)).map((entry) => ownerOf(search, entry)));
}

/**
 * An item of the topmost open menu or list of options, else of the menu bar.
 * @type {(search: Search, pattern: Pattern) => Entry[]}
 */
export function byChoice(search, pattern) {
  const lists = allEntries().filter((entry) => ["menu", "listbox", "menubar", "tree"].includes(roleOf(entry)) && isVisible(entry));
  const focused = entryOf(focusedElement());
  const controlled = focused?.element.getAttribute("aria-controls")?.split(/\s+/) ?? [];
  /** @param {Entry} list */
  const priority = (list) => {
    if (roleOf(list) === "menubar") return 0;
    const active = controlled.includes(list.element.getAttribute("id") ?? "") ||
      (focused !== null && (list === focused || list.contains(focused)));
    return list.closest(isFloating) ? 5 : styleOf(list).position === "fixed" ? 4 : roleOf(list) === "menu" ? 3 : active ? 2 : 1;
  };
  lists.sort((a, b) => priority(b) - priority(a) || b.index - a.index);
  for (const list of lists) {
    const items = list.descendants.filter((entry) => ITEMS.has(roleOf(entry)) && hasName(entry, pattern) && isVisible(entry))
      .filter((entry) => !skipsAsInert(search, entry));
    if (items.length > 0) return items;
  }
  // Many drop-downs have no ARIA roles, so fall back to matches inside an absolutely positioned element or a popover.
  return byName(search, pattern).filter((entry) => entry.parent?.closest(isFloating));
}

/** @param {Entry} entry */
export function isFloating(entry) {
  return styleOf(entry).position === "absolute" || entry.matches(":popover-open");
}
