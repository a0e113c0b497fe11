// Numbering the rows of a virtual list that gives them no index.

/** A drawn row's text, and where it lies in its scroller's content. @typedef {{text: string, top: number, bottom: number}} Sighting */

/**
 * A list that estimates its rows' heights moves them as it scrolls. A row's place therefore only suggests its number, and
 * the texts of the rows that were drawn before decide.
 */
export class RowCounter {
  /** @type {{texts: Set<string>, top: number, bottom: number}[]} */
  rows = [];

  /**
   * Numbers some rows from 1, if they overlap or continue those already counted. Otherwise it returns 0.
   * @param {Sighting[]} run rows that follow each other with no gap
   * @returns {number} the number of the first
   */
  count(run) {
    const expected = this.indexAt(run[0]);
    const agreesFrom = (/** @type {number} */ start) => run.every(({ text }, i) => this.rows[start + i]?.texts.has(text) ?? true);
    const near = expected ?? this.rows.length;
    const [agreeing] = [...this.rows.keys()].filter((start) => Math.abs(start - near) <= run.length && agreesFrom(start))
      .sort((a, b) => Math.abs(a - near) - Math.abs(b - near));
    const start = expected === this.rows.length && run.every(({ text }) => text === run[0].text) ? expected : (agreeing ?? expected);
    if (start === undefined) return 0;
    run.forEach(({ text, top, bottom }, i) => {
      this.rows[start + i] = { texts: (this.rows[start + i]?.texts ?? new Set()).add(text), top, bottom };
    });
    return start + 1;
  }

  /** The index that a row's place suggests, unless it lies beyond the next. @param {Sighting} row */
  indexAt({ top, bottom }) {
    const last = this.rows.at(-1);
    const middle = (top + bottom) / 2;
    if (last && middle < last.bottom) return Math.max(0, this.rows.findLastIndex((row) => row.top <= middle));
    return !last || top - last.bottom < (bottom - top) * 0.9 ? this.rows.length : undefined;
  }
}
