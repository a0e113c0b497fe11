// Whether a locator that matched nothing could match in the rows that a virtual list has left out.

/** @import { Link, Locator } from "./locate.js" */
/** @import { Entry } from "./outline.js" */
import { shortDescription } from "./describe.js";
import { BadRequest } from "./errors.js";
import { REFINING, locate } from "./locate.js";
import { descriptionOf, nameOf } from "./names.js";
import { isControl, roleOf } from "./roles.js";
import { virtualLists } from "./virtual.js";

const MEASURING = new Set(["near", "right_of", "below"]);

/**
 * Says why a match may have been missed, or returns "".
 * @param {Locator} locator
 */
export function whyPartial(locator) {
  const found = virtualLists().find(({ list }) => reaches(locator, list));
  return found ? describeVirtualList(found) : "";
}

/** @param {import("./virtual.js").VirtualList} virtual */
export function describeVirtualList({ list, drawn, total }) {
  const name = nameOf(list);
  const subject = name && roleOf(list) !== "generic" ? `${roleOf(list)} ${JSON.stringify(name)}` : `the list ${shortDescription(list)}`;
  return total ? `${subject} draws ${drawn} of ${total} rows` : `${subject} draws ${drawn} rows, and has an unknown number`;
}

/** @type {(locator: Locator, list: Entry, from?: Entry[] | null) => boolean} */
function reaches({ links, hidden }, list, from = null) {
  const holdsList = (/** @type {Entry} */ entry) => entry === list || entry.contains(list);
  // A row that is not drawn is near nothing that is, so it matters only as an anchor.
  const anchors = links.flatMap((link) => (MEASURING.has(link.kind) ? [link.other] : []));
  if (anchors.length > 0) return anchors.some((anchor) => anchor && locate(anchor).matches.length === 0 && reaches(anchor, list));
  if (links.some((link) => link.kind === "region")) return false;
  return links.some((link, i) => {
    const scopes = locate({ links: links.slice(0, i), hidden }, from).matches;
    if ((i > 0 || from) && !scopes.some(holdsList)) return false;
    if (link.not) return false; // more rows cannot make it keep what it has dropped
    if (link.kind === "filter") return Boolean(link.pattern ?? (link.other && reaches(link.other, list, scopes.filter(holdsList))));
    return !REFINING.has(link.kind) && mayMatchRow(link, list) && !choosesScope(links, i, hidden, from);
  });
}

/**
 * Whether a link, with its refinements, has picked out the elements in which the next link searches. Other rows are then
 * not meant.
 * @type {(links: Link[], at: number, hidden: boolean | undefined, from: Entry[] | null) => boolean}
 */
function choosesScope(links, at, hidden, from) {
  const next = links.findIndex((link, i) => i > at && !REFINING.has(link.kind));
  if (next < 0) return false;
  const { matches } = locate({ links: links.slice(0, next), hidden }, from);
  return matches.length === 1 || (matches.length > 0 && (next > at + 1 || links[at].pattern !== undefined));
}

/**
 * Whether a link could match a row, or something in one. The rows that are drawn show what the others are made of.
 * @type {(link: Link, list: Entry) => boolean}
 */
function mayMatchRow(link, list) {
  const source = link.source ?? "";
  switch (link.kind) {
    case "name":
    case "text":
    case "cell":
      return true;
    case "role":
      return matchesIn(list, { kind: "role", role: link.role });
    case "choice":
      return ["listbox", "tree"].includes(roleOf(list));
    case "label":
      return list.descendants.some((entry) => isControl(entry) && !["link", "option", "treeitem"].includes(roleOf(entry)));
    case "description":
      return list.descendants.some((entry) => descriptionOf(entry) !== "");
    case "id":
      return list.descendants.some(({ element }) => ["data-testid", "id"].some((name) => isLike(element.getAttribute(name), link)));
    case "css":
      return matchesIn(list, { kind: "css", source: anyRowSelector(source) });
    case "xpath":
      return matchesIn(list, { kind: "xpath", source: source.replace(/\[(?:[^[\]]|\[[^\]]*\])*\]/g, "") });
  }
  return false;
}

/** @type {(list: Entry, link: Link) => boolean} */
function matchesIn(list, link) {
  try {
    return locate({ links: [link] }, [list]).matches.length > 0;
  } catch (error) {
    if (error instanceof BadRequest) return false; // a selector can be made invalid by generalising it
    throw error;
  }
}

/**
 * Whether an id differs from a link's only in its last part, as "row-7" does from "row-500".
 * @type {(id: string | null, link: Link) => boolean}
 */
function isLike(id, link) {
  return id !== null && (link.pattern?.text === undefined || stemOf(id) === stemOf(link.pattern.text));
}

/** @param {string} id */
function stemOf(id) {
  return /^\D*(?=\d)|^.*[-_:.]/.exec(id)?.[0] ?? id;
}

/** Takes out of a selector what tells one row from another. @param {string} selector */
function anyRowSelector(selector) {
  return selector
    .replace(/\[\s*([\w-]+)\s*[~|^$*]?=\s*("[^"]*"|'[^']*'|[^\]]*)[^\]]*\]/g, (_, name, value) => {
      const stem = name === "id" || name === "data-testid" ? stemOf(value.replace(/["']/g, "")) : "";
      return stem ? `[${name}^=${JSON.stringify(stem)}]` : `[${name}]`;
    })
    .replace(/#([\w-]+)/g, (_, id) => `[id^="${stemOf(id)}"]`)
    .replace(/:nth-[\w-]+\([^)]*\)/g, ":nth-child(n)")
    .replace(/(\.[\w-]+)(\.[\w-]+)+/g, "$1");
}
