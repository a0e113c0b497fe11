// The unsent message of each scenario, by its key. The text also outlasts a reload of the tab; the files cannot.
/** @import { Draft } from './types.js' */

/** @type {Map<string, Draft | undefined>} */
const drafts = new Map();

/** @param {string} key */
const storageName = (key) => `kasmstar-draft-${key}`;

/** @param {string} key */
export function draftOf(key) {
  if (!drafts.has(key)) {
    try {
      drafts.set(key, JSON.parse(sessionStorage.getItem(storageName(key)) ?? 'null') ?? undefined);
    } catch { /* a browser may forbid storage */ }
  }
  return drafts.get(key);
}

/**
 * @param {string} key
 * @param {Draft | undefined} draft
 */
export function saveDraft(key, draft) {
  drafts.set(key, draft);
  try {
    if (draft?.text) sessionStorage.setItem(storageName(key), JSON.stringify({ text: draft.text, target: draft.target }));
    else sessionStorage.removeItem(storageName(key));
  } catch { /* the draft then lasts as long as the page */ }
}
