// Evaluating a locator, which arrives as data.

/** @import { CellAddress } from "./cell.js" */
/** @import { Search } from "./finders.js" */
/** @import { Rect } from "./geometry.js" */
/** @import { Entry } from "./outline.js" */
/** @import { PatternData } from "./text.js" */
import { cellsAt } from "./cell.js";
import { byChoice, byLabel, byName, byRole, byText, isIncluded, hasNameOrTitle } from "./finders.js";
import { centerOf, nearest, rectContains, rectOf, textRectOf } from "./geometry.js";
import { descriptionOf, labelledBy, labelsOf } from "./names.js";
import { allEntries, entryOf, inOrder } from "./outline.js";
import { BadRequest } from "./errors.js";
import { roleOf } from "./roles.js";
import { shownText } from "./visibility.js";
import { statesOf } from "./states.js";
import { Pattern } from "./text.js";

/**
 * @typedef {object} Link
 * @property {string} kind
 * @property {PatternData} [pattern]
 * @property {string} [role]
 * @property {string} [source]
 * @property {number} [index]
 * @property {string} [state]
 * @property {Locator} [other]
 * @property {boolean} [not] turns a filter's pattern and other round
 * @property {CellAddress} [cell]
 * @property {Rect[]} [rects] a region, or anchors outside this document
 */
/**
 * @typedef {object} Locator
 * @property {Link[]} links
 * @property {boolean} [hidden]
 * @property {"skip" | "keep"} [inert] without it, inert elements count only if nothing else matches
 */
/** @typedef {{matches: Entry[], noScope: boolean, skippedInert: boolean}} Located */

export const REFINING = new Set(["nth", "parent", "filter", "near", "right_of", "below"]);

/**
 * @param {Locator} locator
 * @param {Entry[] | null} scopes null for the whole document
 * @returns {Located}
 */
export function locate(locator, scopes = null) {
  const found = locateOnce(locator, scopes);
  return !locator.inert && found.skippedInert && found.matches.length === 0 ? locateOnce({ ...locator, inert: "keep" }, scopes) : found;
}

/** @type {(locator: Locator, scopes: Entry[] | null) => Located} */
function locateOnce({ links, hidden = false, inert: rule }, scopes) {
  const inert = rule === "keep" ? undefined : { skipped: false };
  let matches = scopes;
  /** @type {Entry[] | null} */
  let region = null;
  let noScope = false;
  for (const link of links) {
    if (REFINING.has(link.kind)) {
      matches = refine(link, matches ?? allEntries().slice(0, 1));
      region = null;
      continue;
    }
    noScope ||= matches?.length === 0 && !region;
    /** @type {Search} */
    const search = { among: region ?? (matches ? descendantsOf(matches) : allEntries()), hidden, inert };
    matches = findLink(link, search, region ? null : matches);
    region = link.kind === "region" ? matches : null;
    noScope ||= link.kind === "region" && !link.rects?.length && link !== links.at(-1);
  }
  return { matches: matches ?? [], noScope, skippedInert: inert?.skipped ?? false };
}

/** @param {Entry[]} scopes */
function descendantsOf(scopes) {
  let end = 0;
  return scopes.flatMap((scope) => {
    if (scope.index < end) return [];
    end = scope.end;
    return scope.descendants;
  });
}

/** @type {(link: Link, search: Search, scopes: Entry[] | null) => Entry[]} */
function findLink(link, search, scopes) {
  const pattern = new Pattern(link.pattern ?? {});
  /** @param {(entry: Entry) => unknown} test */
  const where = (test) => search.among.filter((entry) => test(entry) && isIncluded(search, entry));
  /** @param {string | null} text */
  const matchesText = (text) => text && pattern.equals(text);
  switch (link.kind) {
    case "name":
      return byName(search, pattern);
    case "role":
      return byRole(search, link.role ?? "", link.pattern ? pattern : null);
    case "text":
      return byText(search, pattern);
    case "label":
      return byLabel(search, pattern);
    case "choice":
      return byChoice(search, pattern);
    case "cell":
      return inOrder((scopes ?? []).flatMap((table) => (link.cell ? cellsAt(table, link.cell) : [])))
        .filter((entry) => isIncluded(search, entry));
    case "id":
      return where(({ element }) => matchesText(element.getAttribute("data-testid")) || matchesText(element.getAttribute("id")));
    case "description":
      return where((entry) => matchesText(descriptionOf(entry)));
    case "window":
      return where((entry) => (!entry.parent || roleOf(entry).endsWith("dialog")) && hasNameOrTitle(entry, pattern));
    case "region":
      return where((entry) => link.rects?.some((rect) => rectContains(rect, centerOf(rectOf(entry)))));
    default: {
      const selected = new Set(link.kind === "xpath" ? byXPath(link.source ?? "", scopes) : byCSS(link.source ?? "", search, scopes));
      if (link.kind === "xpath" && scopes) return inOrder([...selected].map(entryOf)).filter((entry) => isIncluded(search, entry));
      return where((entry) => selected.has(entry.element) && (link.kind !== "frame" || isFrame(entry)));
    }
  }
}

/** @param {Entry} entry */
export function isFrame({ tag }) {
  return tag === "iframe" || tag === "frame";
}

/** @type {(selector: string, search: Search, scopes: Entry[] | null) => Element[]} */
function byCSS(selector, search, scopes) {
  const shadows = [...(scopes ?? []), ...search.among].flatMap((entry) => entry.shadow ?? []);
  const owners = scopes?.map((scope) => scope.element) ?? [];
  try {
    return [document, ...owners, ...shadows]
      .filter((root) => root !== document || !scopes || !selector.includes(":scope"))
      .flatMap((root) => [...root.querySelectorAll(selector)]);
  } catch {
    throw new BadRequest(`${JSON.stringify(selector)} is not a CSS selector`);
  }
}

/** @type {(path: string, scopes: Entry[] | null) => Element[]} */
function byXPath(path, scopes) {
  const relative = scopes ? path.replace(/^(\(*)\//, "$1./") : path;
  try {
    return (scopes?.map((scope) => scope.element) ?? [document]).flatMap((root) => {
      const nodes = document.evaluate(relative, root, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
      return Array.from({ length: nodes.snapshotLength }, (_, i) => nodes.snapshotItem(i))
        .flatMap((node) => (node instanceof Element ? node : (node?.parentElement ?? [])));
    });
  } catch {
    throw new BadRequest(`${JSON.stringify(path)} is not an XPath expression that selects elements`);
  }
}

/** @type {(link: Link, matches: Entry[]) => Entry[]} */
function refine(link, matches) {
  const { other, state } = link;
  switch (link.kind) {
    case "nth":
      return inOrder([matches.at(link.index ?? 0) ?? null]);
    case "parent":
      return inOrder(matches.map((entry) => entry.parent?.closest((outer) => outer.tag !== "slot") ?? null));
    case "filter": {
      const pattern = link.pattern && new Pattern(link.pattern);
      const wanted = !link.not;
      return matches.filter((entry) =>
        (!pattern || (pattern.mayBeIn(entry.rawText) && pattern.within(shownText(entry))) === wanted) &&
        (!state || statesOf(entry).includes(state)) &&
        (!other || (locate({ ...other, inert: "keep" }, [entry]).matches.length > 0) === wanted));
    }
    default: {
      const here = other ? anchorsOf(other) : [];
      return nearest(link.kind, matches, here.length > 0 ? here : (link.rects ?? []));
    }
  }
}

/**
 * Returns the anchors' rectangles. "The field right of Name" measures from the label's text, although "Name"
 * locates the field.
 * @param {Locator} locator
 */
function anchorsOf(locator) {
  const subject = locator.links.findLast((link) => !REFINING.has(link.kind));
  const words = subject?.kind === "name" || subject?.kind === "text" ? new Pattern(subject.pattern ?? {}) : null;
  return locate(locator).matches.map((entry) => {
    const label = words && [...labelsOf(entry), ...labelledBy(entry)].find((each) => words.within(shownText(each)));
    return (label && textRectOf(label, entry)) ?? rectOf(entry);
  });
}
