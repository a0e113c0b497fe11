// The requests that read a table, and find a cell, beyond the part that is drawn.

/** @import { CellAddress } from "./cell.js" */
/** @import { Extent } from "./extent.js" */
/** @import { Locator } from "./locate.js" */
/** @import { Entry } from "./outline.js" */
/** @import { SeenRow } from "./scan.js" */
import { cellsAt, noteRevealed } from "./cell.js";
import { shortDescription } from "./describe.js";
import { Obstacle } from "./errors.js";
import { declaredCount, extentOf, rowAt } from "./extent.js";
import { locate } from "./locate.js";
import { rowIndexOf } from "./rows.js";
import { MAX_SCANNED_ROWS, Scan } from "./scan.js";
import { cellText, gridOf } from "./table.js";
import { Pattern } from "./text.js";

// One request scrolls for about this long.
const SLICE_MS = 300;

/** `more` is set while scrolling may reveal what is missing. @typedef {{rows?: string[][], missing: string, more: boolean}} Reply */
/**
 * The scan that scanTable continues. finish gives its result, and says whether the table is to stay where it is.
 * @type {{scan: Scan, steps: AsyncGenerator<void, void>, finish: () => Reply & {stays?: boolean}} | null}
 */
let current = null;

/**
 * Reads the drawn rows of a table, or the items of a list or tree, and prepares a scan if others are wanted.
 * @type {(table: Entry, start: number, end: number) => Reply}
 */
export function readRows(table, start, end) {
  const top = gridOf(table, end + 1);
  const hasTop = end < top.rows.length && rowAt(table, top, end - 1)[0] === top.rows[end - 1];
  if (hasTop && declaredCount(table, "aria-colcount") === 0) {
    return { rows: top.rows.slice(start, end).map((row) => top.cellsIn(row).map(cellText)), missing: "", more: false };
  }
  const grid = end < top.rows.length ? gridOf(table, Infinity) : top;
  const textsOf = (/** @type {Entry} */ row) => grid.cellsIn(row).map(cellText);
  const rows = grid.rows.slice(start, end).map(textsOf);
  const extent = extentOf(table, grid);
  const { missing, down, across } = extent;
  const lacksOnlyRows = !across && missing.endsWith("rows");
  const isDrawn = lacksOnlyRows && end <= grid.rows.length && rowAt(table, grid, end - 1)[0] === grid.rows[end - 1];
  if (!missing || isDrawn) return { rows, missing: "", more: false };
  if (!down && !across) return { rows, missing: `${missing}, and no scrolling reaches the others`, more: false };
  if (isTooLong(table, extent, start, end)) {
    return { rows, missing: `${missing}, and one read scrolls through at most ${MAX_SCANNED_ROWS}`, more: false };
  }
  const scan = new Scan(table, extent);
  const drawnAtFirst = grid.rows.map((row) => ({ number: rowIndexOf(row), texts: textsOf(row) }));
  const finish = () => {
    const columns = scan.columns();
    const seen = scan.rowsBetween(start, end);
    const all = seen.map(([, row]) => lineOf(row, columns));
    const shortfall = scan.shortfall || (!down && missing.endsWith("rows") ? "no scrolling reaches the others" : "");
    if (!shortfall) return { rows: all, missing: "", more: false };
    // A scan that stops early still gives the rows that a person saw.
    const last = seen.at(-1)?.[0] ?? 0;
    const later = drawnAtFirst.slice(scan.headers.length).filter(({ number }) => number > last && number <= end && number > start);
    all.push(...later.map(({ texts }) => texts));
    return { rows: all.length < rows.length ? rows : all, missing: `${missing}, and ${shortfall}`, more: false };
  };
  current = { scan, steps: scan.run(start, end), finish };
  return { rows, missing, more: true };
}

/** @type {(table: Entry, extent: Extent, start: number, end: number) => boolean} */
function isTooLong(table, { paged }, start, end) {
  return !paged && Math.min(end, declaredCount(table, "aria-rowcount")) - start > MAX_SCANNED_ROWS + 1;
}

/** @type {(row: SeenRow, columns: number[]) => string[]} */
function lineOf(row, columns) {
  const last = Math.max(...row.keys());
  return columns.filter((column) => column <= last).map((column) => row.get(column)?.text ?? "");
}

/**
 * Continues the scan. At its end, it scrolls back.
 * @param {number} patienceMS how long rows may take to load
 * @param {boolean} loading whether a request that began during the scan has no answer
 * @returns {Promise<Reply>}
 */
export async function scanTable(patienceMS, loading) {
  if (!current) throw new Obstacle("no longer in the page");
  const { scan, steps, finish } = current;
  Object.assign(scan, { patienceMS, loading });
  for (const until = performance.now() + SLICE_MS; !(await steps.next()).done;) {
    if (performance.now() > until) return { missing: scan.extent.missing, more: true };
  }
  current = null;
  const { stays, ...reply } = finish();
  if (!stays) await scan.scrollTo(scan.origin);
  return reply;
}

/** The partly drawn table in which a locator's cell was not found, if scrolling could reveal it. @param {Locator} locator */
export function undrawnCellOf({ links, hidden }) {
  const position = links.findIndex((link) => link.kind === "cell");
  const at = links[position]?.cell;
  if (!at || at.rowPath || position === 0) return null;
  const tables = locate({ links: links.slice(0, position), hidden }).matches;
  if (tables.length !== 1 || cellsAt(tables[0], at).length > 0) return null;
  const [table] = tables;
  const extent = extentOf(table, gridOf(table, Infinity));
  return extent.down || extent.across ? { table, at, extent, missing: `${shortDescription(table)}: ${extent.missing}` } : null;
}

/** Prepares a scan that ends with a locator's cell drawn. @type {(locator: Locator) => Reply} */
export function seekCell(locator) {
  const undrawn = undrawnCellOf(locator);
  if (!undrawn) return { missing: "", more: false };
  const { table, at, extent, missing } = undrawn;
  if (at.rowText && isTooLong(table, extent, 0, Infinity)) return { missing, more: false };
  const scan = new Scan(table, extent);
  let stays = false;
  async function* steps() {
    const [start, end] = at.rowText ? [0, Infinity] : [at.row, at.row + 1];
    yield* scan.run(start, end, () => at.rowText && seenCell(scan, at));
    const seen = seenCell(scan, at);
    if (!seen) return;
    await scan.scrollTo(seen.place);
    scan.look();
    const drawnCell = () => scan.drawn.find(({ number }) => number === seen.number)?.cells.get(seen.column);
    if (seen.number > 0) yield* scan.until(drawnCell);
    const cell = seen.number > 0 ? drawnCell() : headerCell(scan.table, at.row, seen.column);
    if (cell) noteRevealed(at, cell);
    else scan.shortfall = "the cell was not drawn again";
    stays = cell !== undefined;
  }
  const finish = () => {
    const shortfall = scan.shortfall || (!extent.down && missing.endsWith("rows") ? "no scrolling reaches the others" : "");
    return { missing: shortfall && `${missing}, and ${shortfall}`, more: false, stays };
  };
  current = { scan, steps: steps(), finish };
  return { missing, more: true };
}

/** @type {(table: Entry, row: number, column: number) => Entry | undefined} */
function headerCell(table, row, column) {
  const { rows, columns, cellsIn } = gridOf(table, Infinity);
  return cellsIn(rows[row])[columns.indexOf(column)];
}

/** The first collected cell that has an address. @param {Scan} scan @param {CellAddress} at */
function seenCell(scan, at) {
  const text = at.rowText && new Pattern(at.rowText);
  const header = at.header && new Pattern(at.header);
  const found = text
    ? [...scan.body].find(([, row]) => [...row.values()].some((cell) => text.equals(cell.text)))
    : scan.rowsBetween(at.row, at.row + 1)[0];
  if (!found) return null;
  const column = header ? [...(scan.headers[0] ?? [])].find(([, cell]) => header.equals(cell.text))?.[0] : scan.columns()[at.column];
  const place = column === undefined ? undefined : found[1].get(column);
  return column !== undefined && place ? { number: found[0], column, place } : null;
}
