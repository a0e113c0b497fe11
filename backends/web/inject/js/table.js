// Reading the rows of a table, a list or a tree.

/** @import { Entry } from "./outline.js" */
import { shortDescription } from "./describe.js";
import { BadRequest } from "./errors.js";
import { isVisible, nameOf } from "./names.js";
import { CELLS, roleOf } from "./roles.js";
import { isRendered, readableText } from "./visibility.js";

const ROWS = new Set(["row", "listitem", "option", "treeitem"]);
const COLLECTIONS = new Set(["table", "grid", "treegrid", "list", "listbox", "tree", "combobox"]);
const PLACING_ATTRIBUTES = ["rowspan", "colspan", "aria-rowspan", "aria-colspan", "aria-colindex"];
// HTML's limit on colspan.
const MAX_COLSPAN = 1000;

/** @typedef {{cell: Entry, column: number, width: number, rowsLeft: number}} PlacedCell */

/**
 * The cells of some rows of a table, or the items of a list or tree.
 * @type {(table: Entry, start: number, end: number) => string[][]}
 */
export function readRows(table, start, end) {
  const { rows, cellsIn } = gridOf(table, end);
  return rows.slice(start, end).map((row) => cellsIn(row).map(cellText));
}

/** @param {Entry | undefined} cell a cell, or a row that has no cells */
export function cellText(cell) {
  if (!cell) return "";
  if (roleOf(cell) === "listitem") return readableText(cell);
  return (CELLS.has(roleOf(cell)) && readableText(cell)) || nameOf(cell, false);
}

/**
 * The rows of a table, a list or a tree, at least up to an index, and the cell in each column of a row.
 * @type {(table: Entry, end: number) => {rows: Entry[], cellsIn: (row: Entry) => (Entry | undefined)[]}}
 */
export function gridOf(table, end) {
  const { descendants } = table;
  if (!COLLECTIONS.has(roleOf(table)) && !descendants.some((entry) => ROWS.has(roleOf(entry)))) {
    throw new BadRequest(`${shortDescription(table)} is not a table, a list or a tree`);
  }
  // If any cell spans or skips, a row's columns depend on every other row.
  const isIrregular = descendants.some(({ element }) =>
    element.hasAttributes() && PLACING_ATTRIBUTES.some((name) => element.hasAttribute(name)));
  const rows = [];
  const laidOut = [];
  let skipTo = 0;
  for (const entry of descendants) {
    if (rows.length >= end && !isIrregular) break;
    if (entry.index < skipTo || !ROWS.has(roleOf(entry))) continue;
    // A row with no height is not read, but counts towards a rowspan.
    if (isIrregular && roleOf(entry) === "row" && isRendered(entry)) laidOut.push(entry);
    if (table.tag !== "select" && !isVisible(entry)) continue;
    rows.push(entry);
    if (roleOf(entry) !== "treeitem") skipTo = entry.end;
  }
  const slots = slotsOf(laidOut);
  return { rows, cellsIn: (row) => (roleOf(row) === "row" ? (slots.get(row) ?? cellsOf(row)) : [row]) };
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
 * @returns {Map<Entry, (Entry | undefined)[]>}
 */
function slotsOf(rows) {
  const placed = placeCells(rows);
  const columns = [...new Set(placed.flat().map(({ column }) => column))].sort((a, b) => a - b);
  return new Map(rows.map((row, i) => {
    const last = Math.max(...placed[i].map(({ column }) => column));
    return [row, columns.filter((column) => column <= last).map((column) => cellAt(placed[i], column))];
  }));
}

/** @type {(cells: PlacedCell[], at: number) => Entry | undefined} */
function cellAt(cells, at) {
  return cells.findLast(({ column, width }) => column <= at && at < column + width)?.cell;
}

/**
 * Lists the cells that cover each row, by HTML's algorithm for forming a table.
 * @type {(rows: Entry[]) => PlacedCell[][]}
 */
function placeCells(rows) {
  const cells = rows.map(cellsOf);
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
  return linesUp ? [] : indexes;
}
