// Scrolling through a table that draws only some of its rows or columns, and collecting their text.

/** @import { Extent } from "./extent.js" */
/** @import { Entry } from "./outline.js" */
import { RowCounter } from "./counting.js";
import { Obstacle } from "./errors.js";
import { declaredCount, headerCountOf, viewOfScroller } from "./extent.js";
import { listenersRun } from "./guard.js";
import { beginLook, entryOf } from "./outline.js";
import { rowIndexOf } from "./rows.js";
import { nextFrame } from "./stability.js";
import { cellText, gridOf } from "./table.js";
import { boxOf } from "./visibility.js";

export const MAX_SCANNED_ROWS = 20_000;
// How long a table that shows no sign of loading gets to draw something more.
const QUIET_MS = 1000;
// A table with live values changes in every frame.
const MAX_SETTLING_FRAMES = 4;

/** A cell's text, and the scroll position at which it was drawn. @typedef {{text: string, left: number, top: number}} SeenCell */
/** The cells of a row, by the number of their column. @typedef {Map<number, SeenCell>} SeenRow */
/** @typedef {{row: Entry, number: number, box: DOMRect, cells: Map<number, Entry>, texts: Map<number, string>}} DrawnRow */
/** @typedef {AsyncGenerator<void, boolean>} Steps */

/** Its generators yield after each frame, so that the caller can pause or abandon them. */
export class Scan {
  /** @type {SeenRow[]} */
  headers = [];
  /** The rows of the body, by their aria-rowindex or else as they were counted. @type {Map<number, SeenRow>} */
  body = new Map();
  /** @type {DrawnRow[]} */
  drawn = [];
  /** Set if the rows have no index. @type {RowCounter | null} */
  counter = null;
  /** The number of the body's first row. */
  first = 1;
  headerBottom = 0;
  /** Set while a request that began during the scan has no answer. */
  loading = false;
  patienceMS = 0;
  /** Set once rows that looked like placeholders have turned out to stay as they are. */
  acceptsBlanks = false;
  /** Why some cells could not be read, or "". */
  shortfall = "";

  /** @param {Entry} table @param {Extent} extent */
  constructor(table, extent) {
    this.element = table.element;
    this.extent = extent;
    this.origin = this.position();
  }

  get table() {
    const table = entryOf(this.element);
    if (!table) throw new Obstacle("no longer in the page");
    return table;
  }

  position() {
    return { top: this.extent.down?.scrollTop ?? 0, left: this.extent.across?.scrollLeft ?? 0 };
  }

  /**
   * Scrolls, and waits until the table has stopped redrawing.
   * @param {{top?: number, left?: number}} to
   */
  async scrollTo({ top, left }) {
    let changed = false;
    const observer = new MutationObserver(() => (changed = true));
    observer.observe(this.element, { subtree: true, childList: true, characterData: true, attributeFilter: ["aria-rowindex"] });
    if (top !== undefined) this.extent.down?.scrollTo({ top, behavior: "instant" });
    if (left !== undefined) this.extent.across?.scrollTo({ left, behavior: "instant" });
    // The page gets the scroll event in the first frame.
    for (let frame = 0; listenersRun() && (frame < 2 || (changed && frame < MAX_SETTLING_FRAMES)); frame++) {
      changed = false;
      await nextFrame();
    }
    observer.disconnect();
    beginLook();
  }

  /** Reads the rows that are drawn now, and keeps the headers. */
  look() {
    const grid = gridOf(this.table, Infinity);
    const headerCount = headerCountOf(grid);
    const rows = grid.rows.map((row) => {
      const cells = new Map(grid.cellsIn(row).flatMap((cell, i) => (cell ? [[grid.columns[i] ?? i, cell]] : [])));
      const texts = new Map([...cells].map(([column, cell]) => [column, cellText(cell)]));
      return { row, number: rowIndexOf(row), box: boxOf(row), cells, texts };
    });
    rows.slice(0, headerCount).forEach((row, i) => this.keep(row, (this.headers[i] ??= new Map())));
    this.headerBottom = rows[headerCount - 1]?.box.bottom ?? 0;
    this.drawn = rows.slice(headerCount);
    if (this.drawn.some(({ number }) => number > 0)) this.numberTheRest();
    else this.numberByPlace();
  }

  /** A row with no index among others that have one, such as a row's details, follows the row before it. */
  numberTheRest() {
    this.drawn.forEach((row, i) => (row.number ||= i > 0 ? this.drawn[i - 1].number + 1 / 1024 : 0.5));
  }

  /** Numbers the longest run of rows. Any other, such as one that is kept for its focus, keeps the number 0. */
  numberByPlace() {
    const { down } = this.extent;
    const origin = down ? viewOfScroller(down).top - down.scrollTop : 0;
    /** @type {DrawnRow[][]} */
    const runs = [[]];
    this.drawn.sort((a, b) => a.box.top - b.box.top).forEach((row, i) => {
      if (i > 0 && down && row.box.top - this.drawn[i - 1].box.bottom > row.box.height * 0.9) runs.push([]);
      runs[runs.length - 1].push(row);
    });
    const [run] = runs.sort((a, b) => b.length - a.length);
    if (run.length === 0) return;
    this.counter ??= new RowCounter();
    const sightings = run.map(({ row, box }) => ({ text: row.rawText, top: box.top - origin, bottom: box.bottom - origin }));
    const first = this.counter.count(sightings);
    if (first > 0) run.forEach((row, i) => (row.number = first + i));
  }

  /** @type {(row: DrawnRow, seen: SeenRow) => void} */
  keep({ texts }, seen) {
    const position = this.position();
    for (const [column, text] of texts) seen.set(column, { text, ...position });
  }

  isBusy() {
    return this.loading || this.element.matches("[aria-busy=true], :has([aria-busy=true])");
  }

  /**
   * Looks in each frame until a test passes. It gives up when the table has been quiet, or has loaded for too long.
   * @type {(test: () => unknown, scroll?: () => {top?: number}) => Steps}
   */
  async *until(test, scroll = () => ({})) {
    const started = performance.now();
    // A stalled machine must not use up the quiet time, so each frame counts for little.
    const maxFrameMS = 100;
    for (let quiet = 0; !test();) {
      if (quiet > QUIET_MS || !listenersRun() || performance.now() - started > Math.max(this.patienceMS, 5 * QUIET_MS)) return false;
      const before = performance.now();
      await this.scrollTo(scroll());
      this.look();
      yield;
      quiet = this.isBusy() ? 0 : quiet + Math.min(performance.now() - before, maxFrameMS);
    }
    return true;
  }

  /** Whether some rows look as if they stood in for others that are loading: they are busy, blank, or all alike. */
  hasPlaceholders() {
    const texts = this.drawn.map((row) => [...row.texts.values()].join(""));
    if (this.drawn.some(({ row }) => row.matches("[aria-busy=true]"))) return true;
    return (!this.acceptsBlanks || this.isBusy()) && texts.some((text, i) => text === "" || (i > 0 && text === texts[i - 1]));
  }

  /** Keeps the drawn rows, once they have loaded. @returns {AsyncGenerator<void, void>} */
  async *collect() {
    if (!(yield* this.until(() => !this.hasPlaceholders()))) {
      this.acceptsBlanks = true;
      if (this.isBusy()) this.shortfall = "some of its rows were still loading";
    }
    // A row that is fading out may still have the index of the one that replaces it.
    const numbered = () => this.drawn.filter(({ number }) => number > 0);
    const areDistinct = () => new Set(numbered().map(({ number }) => number)).size === numbered().length;
    if (!(yield* this.until(areDistinct))) this.shortfall = "several of its rows have the same aria-rowindex";
    for (const row of numbered()) {
      const seen = this.body.get(row.number) ?? new Map();
      this.body.set(row.number, seen);
      this.keep(row, seen);
    }
  }

  /** Keeps the drawn rows with all their columns. @returns {AsyncGenerator<void, void>} */
  async *collectAcross() {
    const { across } = this.extent;
    if (!across) return yield* this.collect();
    const known = new Set(this.body.keys());
    /** How many of the stops have drawn each row. @type {Map<number, number>} */
    const sightings = new Map();
    let stops = 0;
    for await (const arrived of this.stopsAcross(across)) {
      if (arrived) {
        yield* this.collect();
        stops++;
        for (const number of new Set(this.drawn.map((row) => row.number))) sightings.set(number, (sightings.get(number) ?? 0) + 1);
      }
      yield;
    }
    for (const [number, count] of sightings) if (count < stops && !known.has(number)) this.body.delete(number);
  }

  /** Scrolls from the first column to the last. It yields true at each stop. @type {(across: Element) => AsyncGenerator<true | void>} */
  async *stopsAcross(across) {
    const sign = getComputedStyle(across).direction === "rtl" ? -1 : 1;
    for (let left = 0; ; left = Math.abs(across.scrollLeft) + Math.max(across.clientWidth / 4, this.drawnAhead(across, sign))) {
      const before = across.scrollLeft;
      await this.scrollTo({ left: sign * left });
      if (left > 0 && across.scrollLeft === before) return;
      this.look();
      const isDrawn = () => this.drawn.length === 0 || this.drawnAhead(across, sign) >= 0;
      if (!(yield* this.until(isDrawn))) this.shortfall = "scrolling sideways did not draw its other columns";
      yield true;
      if (this.shortfall || Math.abs(across.scrollLeft) + across.clientWidth >= across.scrollWidth - 1) return;
    }
  }

  /**
   * How far the cells reach, with no gap, beyond the middle of the view, where no column is pinned. It is -1 if none is there.
   * @type {(across: Element, sign: number) => number}
   */
  drawnAhead(across, sign) {
    const maxGap = 8;
    const view = viewOfScroller(across);
    const middle = view.left + view.width / 2;
    const reaches = this.drawn.slice(0, 5).map(({ cells }) => {
      let reach = -1;
      for (const box of [...cells.values()].map(boxOf)) {
        const [start, end] = sign > 0 ? [box.left - middle, box.right - middle] : [middle - box.right, middle - box.left];
        if (start <= Math.max(0, reach) + maxGap && end >= -maxGap) reach = Math.max(reach, end, 0);
      }
      return reach;
    });
    return Math.max(-1, ...reaches);
  }

  /**
   * Estimates the scroll position that has a row near the top. It measures from the middle of the view, where no row is pinned.
   * @type {(number: number, down: Element) => {top?: number}}
   */
  positionOf(number, down) {
    const view = viewOfScroller(down);
    const distance = (/** @type {DrawnRow} */ { box }) => Math.abs(box.top - view.top - view.height / 2);
    const [nearest] = this.drawn.filter((row) => row.number > 0).sort((a, b) => distance(a) - distance(b));
    if (!nearest) return { top: this.counter?.rows.at(-1)?.top };
    const previous = this.drawn.find((row) => row.number === number - 1 && row.number > nearest.number);
    const top = previous?.box.top ?? nearest.box.top + (number - 1 - nearest.number) * nearest.box.height;
    // A row that has been passed may have been hidden by pinned rows.
    const aim = number < nearest.number ? view.top + view.height / 2 : Math.max(view.top, this.headerBottom);
    return { top: down.scrollTop + top - aim };
  }

  /** Whether the scroller is at its end, or past that of the table. @param {Element} down */
  isAtEnd(down) {
    if (down.scrollTop + down.clientHeight >= down.scrollHeight - 2) return true;
    return !this.element.contains(down) && boxOf(this.table).bottom <= viewOfScroller(down).bottom;
  }

  /** Whether the drawn rows reach the bottom of the view. @param {Element} down */
  isDrawnToEnd(down) {
    const bottom = Math.min(viewOfScroller(down).top + down.clientHeight, boxOf(this.table).bottom);
    return this.isAtEnd(down) && this.drawn.some(({ box, number }) => number > 0 && box.bottom > bottom - box.height / 2);
  }

  /** Scrolls to the first row. @returns {AsyncGenerator<void, void>} */
  async *rewind() {
    const { down } = this.extent;
    if (down) {
      const above = this.element.contains(down) ? -down.scrollTop : boxOf(this.table).top - viewOfScroller(down).top;
      await this.scrollTo({ top: down.scrollTop + Math.min(0, above) });
    }
    this.look();
    // Rows that were drawn for the old position must not be counted as the first.
    const isRedrawn = () => {
      const [first] = this.drawn;
      if (!first || !down) return first !== undefined;
      const top = Math.max(viewOfScroller(down).top, boxOf(this.table).top, this.headerBottom);
      const isFirst = first.box.top - top < first.box.height * 0.9 || (!this.counter && first.number <= this.headers.length + 1);
      if (!isFirst) this.counter = null;
      return isFirst;
    };
    if (!(yield* this.until(isRedrawn))) {
      this.look();
      if (!this.counter && !this.extent.paged) this.shortfall = "scrolling did not draw its first row";
    }
    this.first = Math.ceil(this.drawn[0]?.number ?? 1);
  }

  /**
   * Collects the rows between two positions, as read_table counts them, or until a test passes.
   * @type {(start: number, end: number, isDone?: () => unknown) => AsyncGenerator<void, void>}
   */
  async *run(start, end, isDone = () => false) {
    const { down, across, paged } = this.extent;
    yield* this.rewind();
    yield* this.collectAcross();
    const numberAt = (/** @type {number} */ position) => this.first + Math.max(0, position - this.headers.length);
    let wanted = this.counter ? this.first : numberAt(start);
    while (down && !this.shortfall && !isDone()) {
      while (this.body.has(wanted)) wanted++;
      const total = declaredCount(this.table, "aria-rowcount");
      // Some grids leave their headers out of the count, so it is trusted only at the end of the scroller.
      if (wanted >= numberAt(end) || (total > 0 && wanted > total && this.isDrawnToEnd(down))) return;
      if (this.body.size >= MAX_SCANNED_ROWS) {
        this.shortfall = `it has more than ${MAX_SCANNED_ROWS} rows`;
        return;
      }
      const isDrawn = () => this.drawn.some(({ number }) => number === wanted);
      const mayGrow = total === -1 || (!paged && total >= wanted);
      const hasEnded = () => !mayGrow && this.isDrawnToEnd(down) && !this.isBusy();
      // A row that is drawn out of view may be dropped when the table scrolls sideways.
      if (across) yield* this.approach(wanted, down);
      yield* this.until(() => isDrawn() || hasEnded(), () => this.positionOf(wanted, down));
      if (!isDrawn()) return this.stopAt(wanted, total, down);
      yield* this.collectAcross();
      if (!this.body.has(wanted)) this.shortfall ||= "its rows changed while it was scrolled sideways";
    }
  }

  /** @type {(number: number, down: Element) => AsyncGenerator<void, void>} */
  async *approach(number, down) {
    await this.scrollTo(this.positionOf(number, down));
    this.look();
    yield;
  }

  /** Decides whether a row that was not drawn lies beyond the last. @type {(wanted: number, total: number, down: Element) => void} */
  stopAt(wanted, total, down) {
    const isLast = this.isAtEnd(down) && this.drawn.every(({ number }) => number < wanted) && !this.isBusy();
    const hasAll = total > 0 && !this.extent.paged
      ? wanted > total || this.body.size + this.headers.length >= total
      : this.isDrawnToEnd(down) || this.body.size > this.drawn.length;
    if (!isLast || !hasAll) this.shortfall = `scrolling did not draw row ${wanted - this.first + this.headers.length}`;
  }

  /** The numbers of the columns that have been seen, in order. */
  columns() {
    return [...new Set([...this.headers, ...this.body.values()].flatMap((row) => [...row.keys()]))].sort((a, b) => a - b);
  }

  /**
   * The rows that have been collected between two positions, each with its number. A header has the number 0.
   * @type {(start: number, end: number) => [number, SeenRow][]}
   */
  rowsBetween(start, end) {
    /** @type {[number, SeenRow][]} */
    const headers = this.headers.slice(start, end).map((row) => [0, row]);
    const from = this.first + Math.max(0, start - this.headers.length);
    const body = [...this.body].filter(([number]) => Math.ceil(number) >= from).sort(([a], [b]) => a - b);
    const to = this.first + end - this.headers.length;
    return [...headers, ...body.filter(([number]) => number < to)];
  }
}
