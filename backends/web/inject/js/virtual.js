// Virtual lists, which keep only some of their rows in the document.

/** @import { Entry } from "./outline.js" */
import { isVisible } from "./names.js";
import { allEntries, childNodesOf, memoizePerLook } from "./outline.js";
import { roleOf } from "./roles.js";
import { boxOf, styleOf } from "./visibility.js";

/**
 * @typedef {object} VirtualList
 * @property {Entry} list
 * @property {number} drawn how many rows are in the document
 * @property {string} total such as "its 600" or "about 600", or "" if that is unknown
 */

const ITEMS = new Set(["listitem", "option", "treeitem", "row", "article"]);
const LISTS = new Set(["list", "listbox", "tree", "treegrid", "grid", "table", "feed"]);
const MEDIA = "img, svg, canvas, video, iframe, object, embed, input, select, textarea";
const PAGER_ROLES = new Set(["button", "link", "navigation"]);
const PAGER_NAME = /^(go to )?(the )?(next|previous|prev)( page)?$|paginat|\bpager\b|^(load|show) more/i;
// Fewer elements than this are not taken for the rows of a list.
const MIN_ROWS = 4;

/** Lists the visible virtual lists, those that say so in ARIA first. @returns {VirtualList[]} */
export function virtualLists() {
  const lists = [...declaredLists(), ...allEntries().flatMap((entry) => measuredList(entry) ?? [])];
  return lists.filter(({ list }) => isVisible(list));
}

/** The lists whose aria-rowcount or aria-setsize is more than their rows. @returns {VirtualList[]} */
function declaredLists() {
  /** @type {Map<Entry, number>} */
  const totals = new Map();
  for (const entry of allEntries()) {
    const { element } = entry;
    if (!element.hasAttributes()) continue;
    const rowCount = Number(element.getAttribute("aria-rowcount"));
    if (rowCount) totals.set(entry, rowCount);
    const setSize = Number(element.getAttribute("aria-setsize"));
    const list = setSize && ITEMS.has(roleOf(entry)) && (entry.closest((outer) => LISTS.has(roleOf(outer))) ?? entry.parent);
    if (list) totals.set(list, Math.max(totals.get(list) ?? -1, setSize));
  }
  return [...totals].flatMap(([list, total]) => {
    const drawn = list.descendants.filter((entry) => ITEMS.has(roleOf(entry))).length;
    // -1 says that the total is unknown. A paginated table also counts the rows of its other pages.
    return (total > drawn || total === -1) && !hasPager(list) ? [{ list, drawn, total: total > 0 ? `its ${total}` : "" }] : [];
  });
}

/** Whether a list has buttons or links to other pages, in it or in the component around it. @param {Entry} list */
export function hasPager(list) {
  const maxLevels = 5;
  let around = list.parent ?? list;
  for (let level = 1; level < maxLevels && around.parent && around.parent.tag !== "html"; level++) around = around.parent;
  return around.descendants.some((entry) => {
    if (!PAGER_ROLES.has(roleOf(entry))) return false;
    const name = entry.element.getAttribute("aria-label") ?? entry.element.getAttribute("title") ?? entry.element.textContent ?? "";
    const isRow = (/** @type {Entry} */ outer) => list.contains(outer) && ITEMS.has(roleOf(outer));
    // The number of the current page and a link's rel are the same in every language.
    const turnsPages = PAGER_NAME.test(name.replace(/[«»‹›<>←→]/g, "").trim()) || entry.matches("[rel~=next], [rel~=prev]") ||
      (entry.matches("[aria-current=page], [aria-current=true]") && /^\d+$/.test(entry.rawText));
    return turnsPages && !entry.closest(isRow) && isVisible(entry);
  });
}

/**
 * Recognises the parent of a virtual list's rows by the empty space that stands in for the other rows.
 * @param {Entry} group
 * @returns {VirtualList | null}
 */
export function measuredList(group) {
  if (group.end - group.index <= MIN_ROWS || group.tag === "tr" || group.tag === "body" || group.rawText === "") return null;
  const scroller = scrollerOf(group);
  const viewHeight = scroller?.element.clientHeight ?? innerHeight;
  // This cheaply rules out the rows of a long list. An element with no box of its own has no height.
  const { scrollHeight } = group.element;
  if (scrollHeight > 0 && scrollHeight < viewHeight / 2) return null;
  const content = group.children.filter(hasContent);
  const rows = content.filter((child) => child.tag === content[content.length >> 1].tag);
  if (rows.length < MIN_ROWS) return null;
  if (!scroller && !reservesSpace(group, rows)) return null;
  const boxes = rows.map(boxOf).filter((box) => box.height > 0);
  const top = boxes.reduce((least, box) => Math.min(least, box.top), Infinity);
  const bottom = boxes.reduce((most, box) => Math.max(most, box.bottom), -Infinity);
  // A virtual list draws enough rows to fill its view.
  if (boxes.length < MIN_ROWS || bottom - top < viewHeight / 2) return null;
  const { above, below } = emptySpace(group, new Set(rows), scroller, top, bottom);
  const filled = boxes.reduce((sum, box) => sum + box.height, 0);
  if (filled < (bottom - top) / 2) return null; // scattered, as a calendar's events are
  // Rows in the normal flow may be followed by padding, so that the last can be scrolled to the top of the view.
  if (above + below <= (isPlaced(rows[1]) ? (2 * filled) / boxes.length : viewHeight * 1.1)) return null;
  const total = Math.round((boxes.length * (above + below + bottom - top)) / (bottom - top));
  const list = group.closest((outer) => outer === scroller || LISTS.has(roleOf(outer))) ?? group;
  return { list, drawn: boxes.length, total: `about ${total}` };
}

/** @param {Entry} entry */
function hasContent(entry) {
  return entry.rawText !== "" || entry.matches(MEDIA) || entry.descendants.some((inner) => inner.matches(MEDIA));
}

/** The element that scrolls an element's content, or null if the window does. @type {(entry: Entry) => Entry | null} */
const scrollerOf = memoizePerLook((entry) => {
  const { element, parent } = entry;
  if (!parent || entry.tag === "body") return null;
  return /auto|scroll/.test(styleOf(entry).overflowY) && element.scrollHeight > element.clientHeight ? entry : scrollerOf(parent);
});

/** @param {Entry} entry */
function isPlaced(entry) {
  return styleOf(entry).position === "absolute" || styleOf(entry).transform !== "none";
}

/**
 * Whether rows are placed as a virtual list places them. In a window, a tall box with a few rows is more often a side bar.
 * @type {(group: Entry, rows: Entry[]) => boolean}
 */
function reservesSpace(group, rows) {
  const { paddingTop, paddingBottom } = styleOf(group);
  const hasSpacerRow = () => group.children.some((child) => !hasContent(child) && boxOf(child).height > innerHeight);
  return isPlaced(rows[1]) || isPlaced(group) || parseFloat(paddingTop) + parseFloat(paddingBottom) > innerHeight ||
    (ITEMS.has(roleOf(rows[1])) && hasSpacerRow());
}

/**
 * Measures the space with no content above and below some rows: in their scroller, or else in the boxes that hold only them.
 * @type {(group: Entry, rows: Set<Entry>, scroller: Entry | null, top: number, bottom: number) => {above: number, below: number}}
 */
function emptySpace(group, rows, scroller, top, bottom) {
  /** @type {DOMRect[]} */
  const others = [];
  let outer = group;
  for (let known = rows; ; known = new Set([outer]), outer = /** @type {Entry} */ (outer.parent)) {
    if (childNodesOf(outer.element).some((node) => node instanceof Text && node.data.trim() !== "")) return { above: 0, below: 0 };
    others.push(...outer.children.filter((child) => !known.has(child) && hasContent(child)).map(boxOf));
    const { parent } = outer;
    const holdsOnlyRows = () => parent?.tag !== "body" && parent?.children.filter(hasContent).length === 1;
    if (!parent || (scroller ? outer === scroller : !holdsOnlyRows())) break;
  }
  const box = boxOf(outer);
  let start = box.top - outer.element.scrollTop;
  let end = start + Math.max(box.height, scroller?.element.scrollHeight ?? 0);
  for (const other of others.filter(({ height }) => height > 0)) {
    if (other.top < top) start = Math.max(start, other.bottom);
    if (other.bottom > bottom) end = Math.min(end, other.top);
  }
  return { above: Math.max(0, top - start), below: Math.max(0, end - bottom) };
}
