// The order of a table's rows, and the rows that are split over containers side by side, as pinned columns are.

/** @import { Entry } from "./outline.js" */
import { roleOf } from "./roles.js";
import { boxOf, styleOf } from "./visibility.js";

export const TABLES = new Set(["table", "grid", "treegrid"]);
// A table with more groups of rows than this has them one below the other.
const MAX_CONTAINERS = 12;

/** A row's aria-rowindex, which its cells may have in its place, or 0. @param {Entry} row */
export function rowIndexOf({ element }) {
  const index = element.getAttribute("aria-rowindex") ?? element.firstElementChild?.getAttribute("aria-rowindex");
  return Math.max(0, parseInt(index ?? "", 10) || 0);
}

/** Whether some rows are in containers that lie side by side. @param {Entry[]} rows */
export function isSplit(rows) {
  /** @type {Map<Entry | null, Entry>} */
  const firsts = new Map();
  for (const row of rows) {
    if (!firsts.has(row.parent) && roleOf(row) === "row") firsts.set(row.parent, row);
    if (firsts.size > MAX_CONTAINERS) return false;
  }
  return [...firsts.values()].some((row, i, all) => all.slice(0, i).some((other) => isLevel(row, other)));
}

/** @type {(a: Entry, b: Entry) => boolean} */
function isLevel(a, b) {
  const [one, other] = [boxOf(a), boxOf(b)];
  return a.parent !== b.parent && !a.contains(b) && !b.contains(a) &&
    Math.abs(one.top - other.top) < Math.min(one.height, other.height) / 2;
}

/**
 * Puts rows in the order of their aria-rowindex, and joins the parts of each. A row with no index follows the one before it.
 * @param {Entry} table
 * @param {Entry[]} rows
 * @returns {Map<Entry, Entry[]>} the parts of each row in reading order, by its first part in the document
 */
export function arrangeRows(table, rows) {
  const split = isSplit(rows);
  /** @type {Map<string, Entry[][]>} */
  const byPlace = new Map();
  /** @type {{parts: Entry[], owner: number, index: number}[]} */
  const joined = [];
  for (const row of rows) {
    const index = rowIndexOf(row);
    const place = index ? `row ${index}` : split ? `at ${Math.round(boxOf(row).top)}` : "";
    const same = byPlace.get(place) ?? [];
    const others = same.find((parts) => parts.every((part) => areParts(part, row, index > 0)));
    if (others) {
      others.push(row);
      continue;
    }
    const parts = [row];
    if (place && same.length < MAX_CONTAINERS) byPlace.set(place, [...same, parts]);
    const owner = ownerOf(table, row).index;
    const before = joined.at(-1);
    joined.push({ parts, owner, index: index || (before?.owner === owner ? before.index : 0) });
  }
  joined.sort((a, b) => a.owner - b.owner || a.index - b.index);
  const direction = styleOf(table).direction === "rtl" ? -1 : 1;
  return new Map(joined.map(({ parts }) => [parts[0], parts.toSorted((a, b) => direction * (startOf(a, table) - startOf(b, table)))]));
}

/** @type {(a: Entry, b: Entry, numbered: boolean) => boolean} */
function areParts(a, b, numbered) {
  if (roleOf(a) !== "row" || roleOf(b) !== "row" || !isLevel(a, b)) return false;
  return numbered || a.parent?.children.length === b.parent?.children.length;
}

/** The outermost table around a row, within the one that is read. Each numbers its own rows. @type {(table: Entry, row: Entry) => Entry} */
function ownerOf(table, row) {
  if (TABLES.has(roleOf(table))) return table;
  // An item of a list beside a table, such as its pager, keeps its place.
  let owner = roleOf(row) === "row" ? table : row;
  for (let outer = row.parent; outer && outer !== table; outer = outer.parent) {
    if (TABLES.has(roleOf(outer))) owner = outer;
  }
  return owner;
}

/** Where a part of a row begins when nothing is scrolled sideways. @type {(part: Entry, table: Entry) => number} */
function startOf(part, table) {
  const box = boxOf(part);
  let start = styleOf(table).direction === "rtl" ? box.right : box.left;
  for (let outer = part.parent; outer && outer !== table; outer = outer.parent) start += outer.element.scrollLeft;
  return start;
}
