// Finding a cell of a table, a list or a tree by its row and column.

/** @import { Entry } from "./outline.js" */
/** @import { PatternData } from "./text.js" */
/** @import { Grid } from "./table.js" */
import { columnAt, rowAt } from "./extent.js";
import { entryOf } from "./outline.js";
import { roleOf } from "./roles.js";
import { rowIndexOf } from "./rows.js";
import { cellText, gridOf } from "./table.js";
import { Pattern } from "./text.js";

/** @typedef {{row: number, rowText?: PatternData, rowPath?: PatternData[], column: number, header?: PatternData}} CellAddress */

/** @type {(table: Entry, at: CellAddress) => Entry[]} */
export function cellsAt(table, at) {
  const grid = gridOf(table, at.rowText || at.rowPath ? Infinity : at.row + 2);
  const cells = drawnCellsAt(table, grid, at);
  if (cells.length > 0 || revealed?.address !== JSON.stringify(at)) return cells;
  const cell = entryOf(revealed.cell.deref());
  return cell && table.contains(cell) && fingerprintOf(cell) === revealed.fingerprint ? [cell] : [];
}

/**
 * The cell that was last found by scrolling. What is drawn around it may not say that it has that address.
 * @type {{address: string, cell: WeakRef<Element>, fingerprint: string} | null}
 */
let revealed = null;

/** @type {(at: CellAddress, cell: Entry) => void} */
export function noteRevealed(at, cell) {
  revealed = { address: JSON.stringify(at), cell: new WeakRef(cell.element), fingerprint: fingerprintOf(cell) };
}

/** A text that changes when a grid reuses a cell's element, or moves its row. @param {Entry} cell */
function fingerprintOf(cell) {
  const row = cell.closest((outer) => roleOf(outer) === "row") ?? cell;
  return `${rowIndexOf(row) || row.element.getAttribute("style")} ${cell.element.getAttribute("aria-colindex")} ${row.rawText}`;
}

/** @type {(table: Entry, grid: Grid, at: CellAddress) => Entry[]} */
function drawnCellsAt(table, grid, at) {
  const { rows, cellsIn } = grid;
  if (rows.length === 0) return [];
  /** @type {(row: Entry, pattern: Pattern) => boolean} */
  const has = (row, pattern) => cellsIn(row).some((cell) => cell && roleOf(cell) !== "columnheader" && pattern.equals(cellText(cell)));
  const header = at.header && new Pattern(at.header);
  const columns = header
    ? cellsIn(rows[0]).flatMap((cell, i) => (header.equals(cellText(cell)) ? [i] : []))
    : columnAt(table, grid, at.column);
  const text = at.rowText && new Pattern(at.rowText);
  let found = text || at.rowPath ? [] : rowAt(table, grid, at.row);
  if (text) found = rows.filter((row) => has(row, text));
  if (at.rowPath) found = rowsAtPath(rows, at.rowPath.map((step) => new Pattern(step)), has);
  return found.flatMap((row) => columns.flatMap((column) => cellsIn(row)[column] ?? []));
}

/** @type {(rows: Entry[], path: Pattern[], has: (row: Entry, pattern: Pattern) => boolean) => Entry[]} */
function rowsAtPath(rows, path, has) {
  /** @type {{level: number, onPath: boolean}[]} */
  const ancestors = [];
  return rows.filter((row) => {
    const level = levelOf(row);
    while ((ancestors.at(-1)?.level ?? -1) >= level) ancestors.pop();
    const depth = ancestors.length;
    const onPath = depth < path.length && (ancestors.at(-1)?.onPath ?? true) && has(row, path[depth]);
    ancestors.push({ level, onPath });
    return onPath && depth === path.length - 1;
  });
}

/** @param {Entry} row */
function levelOf(row) {
  const declared = parseInt(row.element.getAttribute("aria-level") ?? "", 10);
  if (declared > 0) return declared;
  let level = 1;
  for (let outer = row.parent; outer; outer = outer.parent) {
    if (roleOf(outer) === "group") level++;
  }
  return level;
}
