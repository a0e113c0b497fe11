// How much of a table is in the document, and what scrolls to the rest.

/** @import { Entry } from "./outline.js" */
/** @import { Grid } from "./table.js" */
import { roleOf } from "./roles.js";
import { TABLES, rowIndexOf } from "./rows.js";
import { hasPager, measuredList } from "./virtual.js";
import { boxOf, styleOf } from "./visibility.js";

/**
 * @typedef {object} Extent
 * @property {string} missing what is not drawn, or ""
 * @property {boolean} paged whether the rows that it counts include those of other pages
 * @property {Element | null} down what scrolls to other rows, if some are missing
 * @property {Element | null} across what scrolls to other columns, if some are missing
 */

/** A count that a table, or the table in a wrapper, declares: -1 if it is unknown, or 0. @type {(table: Entry, name: string) => number} */
export function declaredCount(table, name) {
  const holder = TABLES.has(roleOf(table)) ? table : table.descendants.find((inner) => TABLES.has(roleOf(inner)));
  return parseInt(table.element.getAttribute(name) ?? holder?.element.getAttribute(name) ?? "", 10) || 0;
}

/** How many of the first rows are headers. @param {Grid} grid */
export function headerCountOf({ rows, cellsIn }) {
  const count = rows.findIndex((row) => !cellsIn(row).some((cell) => cell && roleOf(cell) === "columnheader"));
  return count < 0 ? rows.length : count;
}

/** @type {(table: Entry, grid: Grid) => Extent} */
export function extentOf(table, grid) {
  const body = grid.rows.slice(headerCountOf(grid));
  const sample = body[body.length >> 1] ?? grid.rows[0];
  const total = declaredCount(table, "aria-rowcount") || (sample && roleOf(sample) !== "treeitem" && setSizeOf(sample)) || 0;
  const isShort = total === -1 || (total > grid.rows.length && total > rowsInDocument(table));
  const paged = isShort && hasPager(table);
  const measured = (total === 0 || paged) && body.length > 0 && sample.parent ? measuredList(sample.parent) : null;
  const isPlaced = total === 0 && body.length > 1 && styleOf(sample).position === "absolute";
  const scroller = sample && (isShort || measured || isPlaced) ? scrollerOf(table, grid.partsOf(sample), "Y") : null;
  const lacksRows = (isShort && !paged) || measured !== null || (scroller !== null && hasRoomForRows(table, grid.rows, scroller));
  const across = sample && lacksColumns(table, grid) ? acrossOf(table, grid.cellsIn(sample)) : null;
  // With nothing to scroll, a few missing columns are those that the app has hidden.
  const columnCount = declaredCount(table, "aria-colcount");
  const drawnColumns = columnCountOf(grid);
  let missing = "";
  if (across || (sample && columnCount > 2 * drawnColumns)) {
    missing = `it draws ${drawnColumns} of ${columnCount > 0 ? `its ${columnCount}` : "an unknown number of"} columns`;
  }
  if (lacksRows) {
    missing = `it draws ${grid.rows.length} of ${total > 0 ? `its ${total}` : (measured?.total ?? "an unknown number of")} rows`;
  }
  return { missing, paged, down: lacksRows ? scroller : null, across };
}

/** @param {Entry} item */
function setSizeOf(item) {
  return roleOf(item) === "row" ? 0 : Number(item.element.getAttribute("aria-setsize"));
}

/** Counts hidden rows too, such as those that a filter or a collapsed group keeps in the document. @param {Entry} table */
function rowsInDocument(table) {
  const rows = table.descendants.filter((entry) => ["row", "listitem", "option"].includes(roleOf(entry)));
  return new Set(rows.map((row) => rowIndexOf(row) || row)).size;
}

/** @type {(table: Entry, rows: Entry[], scroller: Element) => boolean} */
function hasRoomForRows(table, rows, scroller) {
  if (!table.element.contains(scroller)) return false;
  const heights = rows.filter((row) => scroller.contains(row.element)).map((row) => boxOf(row).height);
  const filled = heights.reduce((sum, height) => sum + height, 0);
  return scroller.scrollHeight - filled > (0.9 * filled) / heights.length;
}

/** @param {Grid} grid */
function columnCountOf({ rows, columns, cellsIn }) {
  const spanned = rows.slice(0, 1).flatMap(cellsIn).reduce((sum, cell) =>
    sum + (Number(cell?.element.getAttribute("colspan") ?? cell?.element.getAttribute("aria-colspan")) || 1), 0);
  return Math.max(columns.length, spanned);
}

/** A header may have every column while the body draws only some. @type {(table: Entry, grid: Grid) => boolean} */
function lacksColumns(table, grid) {
  const count = declaredCount(table, "aria-colcount");
  if (count <= 0) return count === -1;
  const body = grid.rows.slice(headerCountOf(grid));
  return columnCountOf(grid) < count || (body.length > 0 && body.every((row) => grid.cellsIn(row).filter(Boolean).length < count));
}

/** @type {(table: Entry, cells: (Entry | undefined)[]) => Element | null} */
function acrossOf(table, cells) {
  return scrollerOf(table, cells.filter((cell) => cell !== undefined), "X");
}

/**
 * The nearest element that scrolls some of a table's parts. One around the table counts only if the table overflows it.
 * @type {(table: Entry, parts: Entry[], axis: "X" | "Y") => Element | null}
 */
export function scrollerOf(table, parts, axis) {
  const overflows = (/** @type {Element} */ e) => (axis === "Y" ? e.scrollHeight - e.clientHeight : e.scrollWidth - e.clientWidth) > 1;
  /** @type {(overflow: RegExp) => Entry[]} */
  const panes = (overflow) => parts.flatMap((part) => part.parent?.closest((outer) =>
    outer.parent && overflows(outer.element) && overflow.test(styleOf(outer)[`overflow${axis}`]) && !scrollsWindow(outer)) ?? []);
  const isInside = (/** @type {Entry} */ pane) => pane === table || table.contains(pane);
  const scrollable = panes(/auto|scroll/);
  const inner = scrollable.find(isInside) ?? panes(/hidden/).find(isInside);
  if (inner) return inner.element;
  const outer = scrollable[0]?.element ?? document.scrollingElement;
  if (!outer || !overflows(outer)) return null;
  const [box, view] = [boxOf(table), viewOfScroller(outer)];
  return (axis === "Y" ? box.height > view.height / 2 : box.width > view.width) ? outer : null;
}

/** The body's overflow is the window's, unless the root has its own. @param {Entry} entry */
function scrollsWindow({ tag, parent }) {
  return tag === "body" && parent !== null && styleOf(parent).overflow === "visible";
}

/** @param {Element} scroller */
export function viewOfScroller(scroller) {
  return scroller === document.scrollingElement ? new DOMRect(0, 0, innerWidth, innerHeight) : scroller.getBoundingClientRect();
}

/**
 * The drawn row that has a position in the whole table, as read_table counts. There is none if the position is not certain.
 * @type {(table: Entry, grid: Grid, position: number) => Entry[]}
 */
export function rowAt(table, grid, position) {
  const { rows } = grid;
  const headers = headerCountOf(grid);
  const drawn = rows.slice(position, position + 1);
  if (position < headers || headers === rows.length) return drawn;
  const indexes = rows.slice(0, position + 1).map(rowIndexOf);
  const isUnbroken = indexes.slice(headers).every((index, i) => index === 0 || index === indexes[headers] + i);
  if (isUnbroken && (indexes[headers] === headers + 1 || !hasSpaceAbove(table, grid, headers))) return drawn;
  const { down, paged } = extentOf(table, grid);
  if (!down) return drawn;
  const countsFromTop = !paged && indexes[headers] > 0 && (headers === 0 || indexes[headers - 1] === headers);
  return countsFromTop ? rows.filter((row) => rowIndexOf(row) === position + 1) : [];
}

/** Whether there is room for an undrawn row above the first of the body. @type {(table: Entry, grid: Grid, headers: number) => boolean} */
function hasSpaceAbove(table, { rows, partsOf }, headers) {
  const first = boxOf(rows[headers]);
  const scroller = scrollerOf(table, partsOf(rows[headers]), "Y");
  if (!scroller || scroller.scrollTop === 0) return false;
  const pane = table.element.contains(scroller) ? scroller : table.element;
  const header = rows.slice(0, headers).filter((row) => pane.contains(row.element)).reduce((sum, row) => sum + boxOf(row).height, 0);
  return first.top - (pane.getBoundingClientRect().top - pane.scrollTop) - header > first.height / 2;
}

/**
 * The place among the drawn columns of one that has a position in the whole table, if that is certain.
 * @type {(table: Entry, grid: Grid, position: number) => number[]}
 */
export function columnAt(table, grid, position) {
  if (grid.columns.length === 0 || grid.columns[position] === position || !extentOf(table, grid).across) return [position];
  return [];
}
