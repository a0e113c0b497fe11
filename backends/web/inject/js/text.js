// Comparing text, as ui.Normalize and ui.Pattern do.

/** @typedef {{text?: string, regexp?: string}} PatternData */

const NOT_PLAIN = /[^ -~]|^ | $| {2}/;
// These follow ui.WithoutInvisible.
const INVISIBLE = /\u034f|[\u00ad\u061c\u200b\u200e\u200f\u202a-\u202d\u2060-\u206f\ufeff]/g;
const JOINS = "[^\\0-\\u058f\\u1e00-\\u218f\\u2e80-\\ua4cf\\uac00-\\ud7ff\\uff00-\\uffef]";
const IDLE_JOINER = new RegExp(`(?<!${JOINS})\\u200d(?!${JOINS})|(?<!${JOINS})\\u200c|\\u200c(?!${JOINS})`, "g");

/** @param {string} text */
export function normalize(text) {
  if (!NOT_PLAIN.test(text)) return text;
  return fold(text.replace(INVISIBLE, "").replace(IDLE_JOINER, ""));
}

/** @param {string} text */
function fold(text) {
  return text
    .normalize("NFC")
    .replaceAll("…", "...")
    .replaceAll("’", "'")
    .replace(/\p{White_Space}+/gu, " ")
    .replace(/^ | $/g, "");
}

/**
 * Text without its spaces, which depend on layout, and its joiners, which depend on their neighbours.
 * @param {string} text
 */
export function removeSpaces(text) {
  return normalize(text).replace(/ |\u200c|\u200d/g, "");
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
    const normal = normalize(text);
    if (!this.regexp) return normal === this.text;
    // The expression may spell out the invisible characters.
    return this.regexp.test(normal) || (normal !== text && this.regexp.test(fold(text)));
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
