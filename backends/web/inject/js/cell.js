// Finding a cell of a table, a list or a tree by its row and column.

/** @import { Entry } from "./outline.js" */
/** @import { PatternData } from "./text.js" */
import { roleOf } from "./roles.js";
import { cellText, gridOf } from "./table.js";
import { Pattern } from "./text.js";

/** @typedef {{row: number, rowText?: PatternData, rowPath?: PatternData[], column: number, header?: PatternData}} CellAddress */

/** @type {(table: Entry, at: CellAddress) => Entry[]} */
export function cellsAt(table, at) {
  const { rows, cellsIn } = gridOf(table, at.rowText || at.rowPath ? Infinity : at.row + 1);
  if (rows.length === 0) return [];
  /** @type {(row: Entry, pattern: Pattern) => boolean} */
  const has = (row, pattern) => cellsIn(row).some((cell) => cell && roleOf(cell) !== "columnheader" && pattern.equals(cellText(cell)));
  const header = at.header && new Pattern(at.header);
  const columns = header ? cellsIn(rows[0]).flatMap((cell, i) => (header.equals(cellText(cell)) ? [i] : [])) : [at.column];
  const text = at.rowText && new Pattern(at.rowText);
  let found = rows.slice(at.row, at.row + 1);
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
