// Comparing text, as ui.Normalize and ui.Pattern do.

/** @typedef {{text?: string, regexp?: string}} PatternData */

const NOT_PLAIN = /[^ -~]|^ | $| {2}/;

/** @param {string} text */
export function normalize(text) {
  if (!NOT_PLAIN.test(text)) return text;
  return text
    .normalize("NFC")
    .replaceAll("…", "...")
    .replaceAll("’", "'")
    .replace(/\p{White_Space}+/gu, " ")
    .replace(/^ | $/g, "");
}

/**
 * Text without its spaces, which depend on layout.
 * @param {string} text
 */
export function removeSpaces(text) {
  return normalize(text).replaceAll(" ", "");
}

/**
 * Whether leaving characters out of whole can give part.
 * @param {string} part
 * @param {string} whole
 */
export function isSubsequence(part, whole) {
  if (part.length > whole.length) return false;
  let at = 0;
  for (let i = 0; i < part.length; i++) {
    at = whole.indexOf(part[i], at) + 1;
    if (at === 0) return false;
  }
  return true;
}

export class Pattern {
  /** @param {PatternData} data */
  constructor(data) {
    this.text = data.text ?? "";
    this.regexp = data.regexp ? new RegExp(data.regexp, "u") : null;
    this.textWithoutSpaces = removeSpaces(this.text);
  }

  /** @param {string} text */
  equals(text) {
    return this.regexp ? this.regexp.test(normalize(text)) : normalize(text) === this.text;
  }

  /** @param {string} text */
  within(text) {
    return this.regexp ? this.equals(text) : normalize(text).includes(this.text);
  }

  /**
   * Whether source text could match once its hidden parts are left out.
   * @param {string} rawText
   */
  mayBeIn(rawText) {
    return this.regexp !== null || isSubsequence(this.textWithoutSpaces, rawText);
  }
}
