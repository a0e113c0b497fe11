// Reading the rows of a table, a list or a tree.

/** @import { Entry } from "./outline.js" */
import { shortDescription } from "./describe.js";
import { BadRequest } from "./errors.js";
import { isVisible, nameOf } from "./names.js";
import { entryOf, inOrder } from "./outline.js";
import { CELLS, roleOf } from "./roles.js";
import { TABLES, arrangeRows, isSplit } from "./rows.js";
import { boxOf, isRendered, readableText } from "./visibility.js";

const ROWS = new Set(["row", "listitem", "option", "treeitem"]);
const COLLECTIONS = new Set(["table", "grid", "treegrid", "list", "listbox", "tree", "combobox"]);
const PLACING_ATTRIBUTES = ["rowspan", "colspan", "aria-rowspan", "aria-colspan", "aria-colindex", "aria-rowindex"];
// HTML's limit on colspan.
const MAX_COLSPAN = 1000;
const MAX_SCROLL_BAR_WIDTH = 24;

/** @typedef {{cell: Entry, column: number, width: number, rowsLeft: number}} PlacedCell */
/**
 * @typedef {object} Grid
 * @property {Entry[]} rows of a row that is split, its first part
 * @property {(row: Entry) => Entry[]} partsOf
 * @property {(row: Entry) => (Entry | undefined)[]} cellsIn the cell in each column
 * @property {number[]} columns the number of each column in the whole table, from 0. It is empty if no cell spans or skips.
 */

/** @param {Entry | undefined} cell a cell, or a row that has no cells */
export function cellText(cell) {
  if (!cell) return "";
  if (roleOf(cell) === "listitem") return readableText(cell);
  return (CELLS.has(roleOf(cell)) && readableText(cell)) || nameOf(cell, false);
}

/**
 * The rows of a table, a list or a tree that are in the document, at least up to an index.
 * @type {(table: Entry, end: number) => Grid}
 */
export function gridOf(table, end) {
  const descendants = [table, ...ownedBy(table)].flatMap((part) => (part === table ? part.descendants : [part, ...part.descendants]));
  const candidates = descendants.filter((entry) => ROWS.has(roleOf(entry)));
  if (!COLLECTIONS.has(roleOf(table)) && candidates.length === 0) {
    throw new BadRequest(`${shortDescription(table)} is not a table, a list or a tree`);
  }
  // If any cell spans or skips, a row's columns depend on every other row.
  const isIrregular = isSplit(candidates) || descendants.some(({ element }) =>
    element.hasAttributes() && PLACING_ATTRIBUTES.some((name) => element.hasAttribute(name)));
  /** @type {Entry[]} */
  const found = [];
  /** @type {Set<Entry>} */
  const unread = new Set();
  /** @type {Entry | null} */
  let outer = null;
  for (const entry of candidates) {
    if (found.length >= end && !isIrregular) break;
    if (outer?.contains(entry)) continue;
    if (table.tag === "select" || (isVisible(entry) && !isSpacer(entry))) {
      found.push(entry);
      if (roleOf(entry) !== "treeitem") outer = entry;
    } else if (isIrregular && roleOf(entry) === "row" && isRendered(entry)) {
      // A row with no height is not read, but counts towards a rowspan.
      found.push(entry);
      unread.add(entry);
    }
  }
  const parts = isIrregular ? arrangeRows(table, found) : new Map(found.map((row) => [row, [row]]));
  const rows = [...parts.keys()].filter((row) => !unread.has(row));
  const partsOf = (/** @type {Entry} */ row) => parts.get(row) ?? [row];
  const gutter = gutterOf(rows, partsOf);
  const ownCells = (/** @type {Entry} */ row) => partsOf(row).flatMap(cellsOf).filter((cell) => cell !== gutter);
  const { slots, columns } = slotsOf(isIrregular ? [...parts.keys()].filter((row) => roleOf(row) === "row") : [], ownCells);
  return { rows, partsOf, columns, cellsIn: (row) => (roleOf(row) === "row" ? (slots.get(row) ?? ownCells(row)) : [row]) };
}

/** The elements elsewhere in the document that aria-owns makes part of a table. @param {Entry} table */
function ownedBy(table) {
  if (!TABLES.has(roleOf(table))) return [];
  const root = /** @type {Document | ShadowRoot} */ (table.element.getRootNode());
  const ids = table.element.getAttribute("aria-owns")?.split(/\s+/) ?? [];
  return inOrder(ids.map((id) => entryOf(root.getElementById(id))))
    .filter((owned) => owned !== table && !table.contains(owned) && !owned.contains(table));
}

/** Whether a row only takes up space or measures the columns. @param {Entry} row */
function isSpacer(row) {
  return row.element.getAttribute("aria-hidden") === "true" && (row.rawText === "" || boxOf(row).height <= 1);
}

/**
 * The empty cell with which a separate header table ends, above the scroll bar of the table that has the body.
 * @type {(rows: Entry[], partsOf: (row: Entry) => Entry[]) => Entry | undefined}
 */
function gutterOf(rows, partsOf) {
  const last = rows.length > 0 ? partsOf(rows[0]).flatMap(cellsOf).at(-1) : undefined;
  if (!last || last.rawText !== "" || last.descendants.length > 0 || boxOf(last).width > MAX_SCROLL_BAR_WIDTH) return undefined;
  const tableOf = (/** @type {Entry} */ entry) => entry.closest((outer) => outer.tag === "table");
  const body = rows.find((row) => tableOf(row) !== tableOf(rows[0]));
  const widthOf = (/** @type {Entry} */ row) => partsOf(row).flatMap(cellsOf).reduce((sum, cell) => sum + spanOf(cell, "colspan"), 0);
  return body && widthOf(body) < widthOf(rows[0]) ? last : undefined;
}

/** @param {Entry} row */
function cellsOf(row) {
  return row.descendants.filter((cell) =>
    CELLS.has(roleOf(cell)) && cell.closest((outer) => roleOf(outer) === "row") === row && cell.element.checkVisibility());
}

/**
 * The cell that covers each column of each row. A column in which no cell starts is left out, and a row ends where its
 * last cell starts, because neither moves a cell to another column.
 * @param {Entry[]} rows
 * @param {(row: Entry) => Entry[]} ownCells
 * @returns {{slots: Map<Entry, (Entry | undefined)[]>, columns: number[]}}
 */
function slotsOf(rows, ownCells) {
  const placed = placeCells(rows, rows.map(ownCells));
  const columns = [...new Set(placed.flat().map(({ column }) => column))].sort((a, b) => a - b);
  const slots = new Map(rows.map((row, i) => {
    const last = Math.max(...placed[i].map(({ column }) => column));
    return [row, columns.filter((column) => column <= last).map((column) => cellAt(placed[i], column))];
  }));
  return { slots, columns };
}

/** @type {(cells: PlacedCell[], at: number) => Entry | undefined} */
function cellAt(cells, at) {
  return cells.findLast(({ column, width }) => column <= at && at < column + width)?.cell;
}

/**
 * Lists the cells that cover each row, by HTML's algorithm for forming a table.
 * @type {(rows: Entry[], cells: Entry[][]) => PlacedCell[][]}
 */
function placeCells(rows, cells) {
  const indexes = columnIndexes(rows, cells);
  /** @type {PlacedCell[]} */
  let covering = [];
  return rows.map((row, i) => {
    const inSameGroup = i > 0 && groupOf(row) === groupOf(rows[i - 1]);
    covering = covering.filter((above) => inSameGroup && --above.rowsLeft > 0);
    let column = 0;
    cells[i].forEach((cell, j) => {
      if (indexes[i]?.[j] > 0) column = indexes[i][j] - 1;
      while (cellAt(covering, column)) column++;
      const width = Math.min(spanOf(cell, "colspan") || 1, MAX_COLSPAN);
      covering.push({ cell, column, width, rowsLeft: spanOf(cell, "rowspan") || Infinity });
      column += width;
    });
    return covering;
  });
}

/** @param {Entry} row */
function groupOf(row) {
  return row.closest((outer) => roleOf(outer) === "rowgroup" || COLLECTIONS.has(roleOf(outer)));
}

/** @type {(cell: Entry, name: "rowspan" | "colspan") => number} */
function spanOf({ element }, name) {
  const own = element instanceof HTMLTableCellElement ? element.getAttribute(name) : null;
  const span = parseInt(own ?? element.getAttribute(`aria-${name}`) ?? "", 10);
  return span >= 0 ? span : 1;
}

/**
 * The aria-colindex of each cell, or 0. A row's own index is that of its first cell.
 * @type {(rows: Entry[], cells: Entry[][]) => number[][]}
 */
function columnIndexes(rows, cells) {
  const indexOf = (/** @type {Entry} */ { element }) => parseInt(element.getAttribute("aria-colindex") ?? "", 10) || 0;
  const indexes = rows.map((row, i) => cells[i].map((cell, j) => indexOf(cell) || (j === 0 ? indexOf(row) : 0)));
  // A grid that draws only some columns may number them in its header or its body alone. Its rows then line up as they are.
  const numbered = indexes.filter((row) => row.some(Boolean));
  const linesUp = numbered.length < rows.length && numbered.every((row) => String(row) === String(numbered[0])) &&
    indexes.every((row) => row.length === indexes[0].length);
  return linesUp ? indexes.map(() => numbered[0] ?? []) : indexes;
}
