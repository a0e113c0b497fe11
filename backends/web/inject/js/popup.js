// Which lists and menus belong to a control: those that it names, and those that appeared since it was clicked.

/** @import { Entry } from "./outline.js" */
/** @import { Pattern } from "./text.js" */
import { byName } from "./finders.js";
import { hasName, isVisible, labelledBy, visiblePartOf } from "./names.js";
import { allEntries, childNodesOf, entryOf, memoizePerLook } from "./outline.js";
import { isControl, roleOf } from "./roles.js";
import { isTextField } from "./states.js";
import { boxOf, isDrawn, isRendered, styleOf } from "./visibility.js";

const LISTS = new Set(["listbox", "menu", "menubar", "tree"]);
const ITEMS = new Set(["menuitem", "menuitemcheckbox", "menuitemradio", "option", "treeitem"]);
// How far a pop-up may be from the control that it hangs on.
const MAX_GAP_PX = 24;
// Of an element with more children, such as a long table, only those near the viewport are compared.
const MAX_COMPARED_ROWS = 50;

/**
 * The texts that a page showed: by their element, and by their place, since a page may draw the same text anew.
 * @typedef {{texts: Map<Element, string>, places: Set<string>, distant: Set<Element>}} Snapshot
 */

/** @param {Entry} entry */
export const isList = (entry) => LISTS.has(roleOf(entry));
/** @param {Entry} entry */
export const isItem = (entry) => ITEMS.has(roleOf(entry));
/** @param {Entry} entry */
export const withDescendants = (entry) => [entry, ...entry.descendants];
/** @type {(outer: Entry, inner: Entry | null) => boolean} */
export const holds = (outer, inner) => inner !== null && (outer === inner || outer.contains(inner));
/** @param {Entry} entry */
export const floats = (entry) => ["absolute", "fixed"].includes(styleOf(entry).position);

/** @type {(entry: Entry) => boolean} */
const isTransparent = memoizePerLook((entry) => styleOf(entry).opacity === "0" || (entry.parent !== null && isTransparent(entry.parent)));

/** Whether a person could see it. A closed pop-up is often transparent, or off the page. @param {Entry} entry */
export function isShown(entry) {
  if (!isDrawn(entry) || isTransparent(entry)) return false;
  const { width, height, left, right } = boxOf(entry);
  const isForScreenReaders = width > 0 && width <= 1 && height <= 1;
  return !isForScreenReaders && right + scrollX > 0 && left + scrollX < Math.max(innerWidth, document.documentElement.scrollWidth);
}

/** @param {Entry} entry */
export function hasOwnText(entry) {
  if (entry.rawText === "") return false;
  return entry.isLeaf || childNodesOf(entry.element).some((node) => node instanceof Text && node.data.trim() !== "");
}

/** The elements in one that show a text, an item or a control. @type {(root: Entry) => Entry[]} */
export const contentOf = memoizePerLook((root) => contentExcept(root, () => false));

/** The page's content, and the rows far from the viewport that it leaves out. */
const pageContent = memoizePerLook((/** @type {Entry} */ root) => {
  /** @type {Entry[]} */
  const distant = [];
  const isLong = memoizeIn(new Map(), ({ element }) => element.childElementCount > MAX_COMPARED_ROWS);
  const content = contentExcept(root, (entry) => {
    if (!entry.parent || !isLong(entry.parent)) return false;
    const { top, bottom, height } = entry.element.getBoundingClientRect();
    return height > 0 && (bottom < -innerHeight || top > 2 * innerHeight) && distant.push(entry) > 0;
  });
  return { content, distant };
});

/** @type {(root: Entry, isLeftOut: (entry: Entry) => boolean) => Entry[]} */
function contentExcept(root, isLeftOut) {
  const all = allEntries();
  const content = [];
  for (let at = root.index; at < root.end;) {
    const entry = all[at];
    const rendered = !isLeftOut(entry) && isRendered(entry);
    if (rendered && (hasOwnText(entry) || isControl(entry)) && isShown(entry)) content.push(entry);
    at = rendered ? at + 1 : entry.end;
  }
  return content;
}

/** @param {Entry} entry */
function placeOf(entry) {
  const { x, y } = boxOf(entry);
  return `${Math.round(x + scrollX)} ${Math.round(y + scrollY)} ${entry.rawText}`;
}

/** @returns {Snapshot} */
export function takeSnapshot() {
  const { content, distant } = pageContent(allEntries()[0]);
  return {
    texts: new Map(content.map((entry) => [entry.element, entry.rawText])),
    places: new Set(content.map(placeOf)),
    distant: new Set(distant.map((entry) => entry.element)),
  };
}

/**
 * The lists that a control names as its own, or that name it as their label.
 * @param {Entry} control
 */
export function declaredLists(control) {
  const isComboBox = (/** @type {Entry} */ entry) => roleOf(entry) === "combobox";
  const parts = [control, control.parent?.closest(isComboBox), isControl(control) ? null : control.descendants.find(isComboBox)];
  const named = parts.flatMap((part) => (part ? namedBy(part) : []));
  const labelled = allEntries().filter((entry) => isList(entry) && labelledBy(entry).includes(control));
  const discloses = control.element.hasAttribute("aria-expanded") && !isComboBox(control);
  return [...named, ...labelled].flatMap((list) => {
    const layer = list.closest((outer) => floats(outer) && !holds(outer, control));
    // A virtual list may keep a list without a size for screen readers, beside the options that it draws.
    if (layer && isRendered(list) && contentOf(list).length === 0) return [layer];
    // aria-controls may also name what the choice changes, such as a table of results.
    return !holds(list, control) && (layer || discloses || withDescendants(list).some(isList)) ? [list] : [];
  }).filter((list) => contentOf(list).length > 0);
}

/** @param {Entry} control */
function namedBy({ element }) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const ids = ["aria-controls", "aria-owns"].flatMap((name) => element.getAttribute(name)?.split(/\s+/) ?? []);
  const popover = element instanceof HTMLButtonElement ? element.popoverTargetElement : null;
  return [...ids.map((id) => root.getElementById(id)), popover].map(entryOf).filter((entry) => entry !== null);
}

/**
 * The lists that have appeared since a snapshot, pop-ups first.
 * @param {Entry | null} control
 * @param {Snapshot} before
 * @param {boolean} guess whether a list elsewhere in the page counts for a control that has promised a pop-up
 */
export function newLists(control, before, guess) {
  /** @type {Set<Entry>} */
  const old = new Set();
  const markOld = (/** @type {Entry | null} */ entry) => {
    for (; entry && !old.has(entry); entry = entry.parent) old.add(entry);
  };
  const { content } = pageContent(allEntries()[0]);
  const wasDistant = (/** @type {Entry} */ entry) => before.distant.has(entry.element);
  markOld(control);
  markOld(entryOf(document.body));
  for (const entry of content) {
    if (before.texts.get(entry.element) === entry.rawText || before.places.has(placeOf(entry)) || entry.closest(wasDistant)) markOld(entry);
  }
  const tops = new Set(content.filter((entry) => !old.has(entry)).map((entry) => entry.closest((e) => !e.parent || old.has(e.parent))));
  const ranked = [...tops].flatMap((top) => (top ? separateLayers(top) : [])).map((list) => ({ list, rank: rankOf(list, control, old) }));
  const hasPopup = control !== null && (roleOf(control) === "combobox" || (control.element.ariaHasPopup ?? "false") !== "false");
  const least = hasPopup && !guess ? 2 : 1;
  return ranked.filter(({ rank }) => rank >= least)
    .sort((a, b) => b.rank - a.rank || b.list.index - a.list.index).map(({ list }) => list);
}

/** Leaves out the wrappers around a pop-up, which may stay when it closes. @type {(entry: Entry) => Entry[]} */
function separateLayers(entry) {
  const { width, height } = boxOf(entry);
  const inner = entry.children.filter((child) => contentOf(child).length > 0);
  if (inner.length === 0 || isList(entry) || isControl(entry) || hasOwnText(entry)) return [entry];
  const isWrapper = width === 0 || height === 0 || (inner.length === 1 && !floats(entry) && floats(inner[0]));
  return isWrapper && !inner.some(isItem) ? inner.flatMap(separateLayers) : [entry];
}

/**
 * How likely it is that a click on a control opened something new. 0 rules it out.
 * @type {(list: Entry, control: Entry | null, old: Set<Entry>) => number}
 */
function rankOf(list, control, old) {
  const hasRoles = withDescendants(list).some(isItem);
  const outerList = list.parent?.closest(isList);
  // A list that was there has changed some of its items.
  if (outerList && old.has(outerList) && !holds(outerList, control) && !withDescendants(list).some(isList)) return 0;
  const isApart = (/** @type {Entry} */ entry) => floats(entry) && !holds(entry, control);
  const isLayer = list.closest(isApart) !== null || contentOf(list).every((entry) => entry.closest(isApart));
  const near = control !== null && (hangsOn(list, control) || sectionLists(control).some((own) => holds(own, list) || holds(list, own)));
  if (isLayer) return 3 + (hasRoles ? 2 : 0) + (near ? 1 : 0);
  return near ? 2 : Number(hasRoles);
}

/** Whether a list is right below or above a control, as a drop-down is. @type {(list: Entry, control: Entry) => boolean} */
function hangsOn(list, control) {
  const [own, anchor] = [boxOf(list), boxOf(visiblePartOf(control))];
  const touches = [own.top - anchor.bottom, anchor.top - own.bottom].some((gap) => gap > -4 && gap <= MAX_GAP_PX);
  return touches && own.left < anchor.right && anchor.left < own.right;
}

/**
 * The lists that the markup puts under a control, as in an accordion, a tree or a menu of nested lists.
 * @param {Entry} control
 */
export function sectionLists(control) {
  const isGroup = (/** @type {Entry} */ entry) => isList(entry) || ["group", "list"].includes(roleOf(entry));
  // A list inside a drop-down holds its chips, unless it floats.
  const isOffered = (/** @type {Entry} */ list) => roleOf(control) !== "combobox" || control.contains(list.closest(floats) ?? control);
  const lists = control.descendants.filter((inner) => isGroup(inner) && isOffered(inner));
  let heading = control;
  while (heading.parent && heading.parent.rawText === control.rawText && heading.parent.tag !== "body") heading = heading.parent;
  const { parent } = heading;
  const after = parent?.children.filter((child) => child.index > heading.index && child.rawText !== "") ?? [];
  const isNavigation = (/** @type {Entry} */ entry) => isList(entry) || ["navigation", "complementary"].includes(roleOf(entry));
  const isSection = parent && (parent.tag === "details" || parent.tag === "li" || isItem(parent));
  if (isSection && parent.rawText.startsWith(control.rawText)) {
    lists.push(...after.filter((next) => withDescendants(next).some((entry) => isGroup(entry) || isControl(entry))));
  } else if (after.length > 0 && parent?.closest(isNavigation) && !control.element.hasAttribute("aria-haspopup")) {
    const isPeer = after[0].tag === heading.tag && roleOf(after[0]) === roleOf(heading) && (isControl(after[0]) || after[0].tag === "li");
    if (!isPeer && !isControl(after[0])) lists.push(after[0]);
  }
  return lists.filter((list) => contentOf(list).length > 0);
}

/**
 * The lists that only their place ties to a control: a pop-up that hangs on it or lies beside it in an open menu, or a
 * list box that follows it directly.
 * @param {Entry} control
 */
export function nearbyLists(control) {
  const isApart = (/** @type {Entry} */ entry) => floats(entry) && !holds(entry, control);
  const hangs = memoizeIn(new Map(), (entry) => isApart(entry) && (hangsOn(entry, control) || isBeside(entry, control)));
  const { content } = pageContent(allEntries()[0]);
  const lists = new Set(content.map((entry) => entry.closest(hangs)));
  const next = content.find((entry) => entry.index >= control.end && hasOwnText(entry))?.closest((outer) => roleOf(outer) === "listbox");
  const hasOwnName = next && ["aria-label", "aria-labelledby"].some((name) => next.element.hasAttribute(name));
  if (next && (roleOf(control) === "combobox" || isTextField(control)) && (!hasOwnName || hangsOn(next, control))) lists.add(next);
  return [...lists].filter((list) => list !== null).filter((list) => !isNamedByAnother(list, control));
}

/** @type {(known: Map<Entry, boolean>, test: (entry: Entry) => boolean) => (entry: Entry) => boolean} */
function memoizeIn(known, test) {
  return (entry) => known.get(entry) ?? Boolean(known.set(entry, test(entry)).get(entry));
}

/** Whether a list lies where the submenu of an item would. @type {(list: Entry, item: Entry) => boolean} */
function isBeside(list, item) {
  const [own, anchor] = [boxOf(list), boxOf(item)];
  const touches = [own.left - anchor.right, anchor.left - own.right].some((gap) => Math.abs(gap) <= MAX_GAP_PX);
  return isItem(item) && touches && Math.abs(own.top - anchor.top) <= MAX_GAP_PX;
}

/** @type {(list: Entry, control: Entry) => boolean} */
function isNamedByAnother(list, control) {
  return allEntries().some((other) => isControl(other) && !holds(other, control) && !holds(control, other) && !holds(list, other) &&
    other.element.hasAttribute("aria-controls") && namedBy(other).some((named) => holds(list, named)));
}

/** The items of a list that have a name. Many lists have no ARIA roles. @type {(list: Entry, name: Pattern) => Entry[]} */
export function itemsNamed(list, name) {
  const among = withDescendants(list);
  const named = among.filter((entry) => isItem(entry) && hasName(entry, name) && isVisible(entry));
  // A row of a tree may wrap an option of the same name. They are one item.
  const wraps = (/** @type {Entry} */ outer) => named.some((inner) => roleOf(inner) !== roleOf(outer) && outer.contains(inner));
  const items = named.filter((entry) => !wraps(entry));
  const matches = items.length > 0 ? items : byName({ among, hidden: false }, name);
  const isWhole = (/** @type {Entry} */ entry) => isList(entry) || (entry === list && list.descendants.some(isControl));
  const offered = matches.filter((entry) => !isTextField(entry) && !isWhole(entry) && !isTransparent(entry.parent ?? entry));
  // The items of an open submenu come after the list's own.
  const depthOf = (/** @type {Entry} */ entry) => among.filter((outer) => roleOf(outer) === "menu" && outer.contains(entry)).length;
  const least = Math.min(...offered.map(depthOf));
  return offered.filter((entry) => depthOf(entry) === least);
}
