// Whether a filter that asks for something not to be there has seen everything.

/** @import { Locator } from "./locate.js" */
import { locate } from "./locate.js";
import { whyPartial } from "./partial.js";
import { virtualLists } from "./virtual.js";

/**
 * Says why an element may have passed has_not or not_text wrongly, or returns "".
 * @param {Locator} locator
 */
export function whyUnproven(locator) {
  for (const [i, link] of locator.links.entries()) {
    if (!link.not) continue;
    const before = locator.links.slice(0, i);
    const kept = locate({ ...locator, links: [...before, link] }).matches;
    const holdsList = virtualLists().some(({ list }) => kept.some((entry) => entry === list || entry.contains(list)));
    const why = holdsList ? whyPartial({ ...locator, links: [...before, { ...link, not: false }] }) : "";
    if (why) return why;
  }
  return "";
}
