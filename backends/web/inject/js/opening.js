// Follows the list of one control, from before the click that opens it until it is closed again.

/** @import { Point } from "./geometry.js" */
/** @import { Entry } from "./outline.js" */
/** @import { Snapshot } from "./popup.js" */
/** @import { PatternData } from "./text.js" */
import { isMultiple, showsItsOptions } from "./choice.js";
import { describe } from "./describe.js";
import { visiblePartOf } from "./names.js";
import { entryOf } from "./outline.js";
import {
  contentOf, declaredLists, floats, hasOwnText, holds, isItem, isList, isShown, itemsNamed, nearbyLists, newLists, sectionLists,
  takeSnapshot, withDescendants,
} from "./popup.js";
import { entryAt } from "./reach.js";
import { entryByRef, refOf, resolve } from "./refs.js";
import { isControl, roleOf } from "./roles.js";
import { chosenTexts, isDropDown, standInOf } from "./shown.js";
import { nextFrame } from "./stability.js";
import { focusedElement, isEditable, isTextField, valueOf } from "./states.js";
import { Pattern } from "./text.js";
import { boxOf, readableText, styleOf } from "./visibility.js";

const MAX_LISTED = 200;

class Opening {
  /** @param {Entry} control */
  constructor(control) {
    this.element = control.element;
    /** What the page showed before the click. It is null until then. @type {Snapshot | null} */
    this.before = null;
    /** The list in which an item was found. @type {Element | null} */
    this.list = null;
    this.wasExpanded = this.element.ariaExpanded === "true";
    /** Whether the wanted item was on offer before the click, which may then have closed its list. */
    this.wasOffered = false;
    /** Whether the control has ever said that it is expanded. Some never update what they say. */
    this.hasExpanded = this.wasExpanded;
    /** Whether the search through the list has gone to its start. */
    this.isRewound = false;
    /** Whether something that the user would confirm or continue keeps the list open. */
    this.staysOpen = false;
    this.observer = new MutationObserver((records) => {
      this.hasExpanded ||= this.element.ariaExpanded === "true" || records.some(({ oldValue }) => oldValue === "true");
    });
    this.observer.observe(this.element, { attributeFilter: ["aria-expanded"], attributeOldValue: true });
  }

  /** It is null if the page has replaced it. */
  get control() {
    return entryOf(this.element);
  }

  get hasCollapsed() {
    return this.hasExpanded && this.element.ariaExpanded === "false";
  }

  /**
   * Yields the control's lists, the surest first.
   * @param {boolean} guess whether to add those that only their place ties to it
   * @returns {Generator<Entry, void, void>}
   */
  * lists(guess) {
    const { control, before } = this;
    if (control && showsItsOptions(control)) return yield control;
    if (this.hasCollapsed) return;
    const known = entryOf(this.list);
    if (known && contentOf(known).length > 0) yield known;
    if (control) yield* declaredLists(control);
    if (before) yield* newLists(control, before, guess);
    if (control) yield* sectionLists(control);
    if (control && (this.wasExpanded || (guess && this.element.ariaExpanded !== "false"))) yield* nearbyLists(control);
  }

  get isOpen() {
    const list = entryOf(this.list);
    if (!list && this.list) return false;
    return !this.hasCollapsed && (list ? contentOf(list).length > 0 : !this.lists(false).next().done);
  }

  /** The field that narrows the list: one in the list's pop-up, or the control itself. @param {Entry | null} list */
  searchField(list) {
    const { control } = this;
    if (control && showsItsOptions(control)) return null;
    const isField = (/** @type {Entry} */ entry) => entry.tag === "input" && isTextField(entry) && isEditable(entry);
    const focused = entryOf(focusedElement());
    const content = list ? contentOf(this.layerOf(list)) : [];
    const [field, ...others] = content.filter(isField);
    // Any other field in a pop-up takes a value, such as the name of a new option.
    const searches = field && (["searchbox", "combobox"].includes(roleOf(field)) || field === content.find((entry) => !isList(entry)));
    if (searches && others.length === 0) return field;
    if (!control || !focused || !isField(focused)) return null;
    // A field may say that it does not search, and yet offer nothing until it is typed into.
    if (focused.element.ariaAutoComplete === "none" && content.some(isItem)) return null;
    return holds(control, focused) && (list || roleOf(control) === "combobox" || roleOf(focused) === "combobox") ? focused : null;
  }

  /** The pop-up around a list. @param {Entry} list */
  layerOf(list) {
    return list.closest((outer) => floats(outer) && !holds(outer, this.control)) ?? list;
  }
}

/** The controls that are followed, by their refs. A path of menus needs two at a time. @type {Map<string, Opening>} */
const openings = new Map();
const MAX_OPENINGS = 4;

/** Starts to follow a control, and says what kind it is. @param {string} ref */
function followList(ref) {
  const control = standInOf(resolve(ref)) ?? resolve(ref);
  const { element } = control;
  const opening = new Opening(control);
  for (const old of [ref, ...[...openings.keys()].slice(0, 1 - MAX_OPENINGS)]) {
    openings.get(old)?.observer.disconnect();
    openings.delete(old);
  }
  openings.set(ref, opening);
  const hasOwnOptions = element instanceof HTMLSelectElement || (element instanceof HTMLInputElement && element.list !== null);
  return hasOwnOptions ? "own" : showsItsOptions(control) ? "shown" : opening.wasExpanded && opening.isOpen ? "open" : "closed";
}

/** Notes what the page shows before the click on a control. @type {(ref: string, name: PatternData) => void} */
function beforeOpening(ref, name) {
  followList(ref);
  const opening = openings.get(ref);
  const [control, pattern] = [opening?.control, new Pattern(name)];
  if (!opening || !control) return;
  opening.before = takeSnapshot();
  const shown = [...declaredLists(control), ...sectionLists(control), ...nearbyLists(control)];
  opening.wasOffered = opening.element.ariaExpanded !== "false" && shown.some((list) => itemsNamed(list, pattern).length > 0);
}

/**
 * Looks for an item in the control's lists. The fields are those of ui.ListView.
 * @type {(ref: string, name: PatternData, guess: boolean) => unknown}
 */
function lookInList(ref, name, guess) {
  const opening = openings.get(ref);
  if (!opening) return null;
  const pattern = new Pattern(name);
  let first = null;
  for (const list of opening.lists(guess)) {
    first ??= list;
    const items = itemsNamed(list, pattern);
    if (items.length === 0) continue;
    opening.list = list.element;
    opening.staysOpen = awaitsMore(opening.layerOf(list), items[0]);
    return { open: true, items: items.slice(0, MAX_LISTED).map((item) => describe(item)) };
  }
  const field = opening.searchField(first);
  const { control } = opening;
  const isStillOffered = () => control && nearbyLists(control).some((list) => itemsNamed(list, pattern).length > 0);
  return {
    open: first !== null,
    closed: !first && (opening.hasCollapsed || ((opening.wasOffered || opening.list !== null) && !isStillOffered())),
    busy: first !== null && [first.closest(isBusy), first.descendants.find(isBusy), control && isBusy(control)].some(Boolean),
    isChosen: control !== null && isDropDown(control) && chosenTexts(control).some((text) => pattern.equals(text)),
    offered: first ? textsOf(first) : [],
    searchField: field && describe(field),
  };
}

/** @param {Entry} entry */
function isBusy(entry) {
  return entry.element.ariaBusy === "true" || (roleOf(entry) === "progressbar" && boxOf(entry).width > 0);
}

/** Whether a pop-up has a next level, or a button such as Apply. @type {(layer: Entry, item: Entry) => boolean} */
function awaitsMore(layer, item) {
  const isButton = (/** @type {Entry} */ entry) => roleOf(entry) === "button" && entry.rawText.length > 1 && !entry.closest(isItem);
  return (item.element.ariaHasPopup ?? "false") !== "false" || (!isButton(item) && contentOf(layer).some(isButton));
}

/** @param {Entry} list */
function textsOf(list) {
  const rows = contentOf(list).filter(hasOwnText).slice(0, MAX_LISTED).map((entry) => entry.closest(isItem) ?? entry);
  return [...new Set(rows)].map(readableText);
}

/**
 * Scrolls the list to the rows after those that it has drawn, and returns whether it moved. The first call goes to its start.
 * @param {string} ref
 * @param {boolean} stuck whether to go on although rows are missing, and to start again at the end
 */
async function scrollList(ref, stuck) {
  const opening = openings.get(ref);
  const list = opening?.lists(false).next().value;
  const pane = list && paneOf(list, opening?.control ?? null);
  if (!opening || !pane) return false;
  const { element } = pane;
  const from = element.scrollTop;
  const atEnd = from + element.clientHeight >= element.scrollHeight - 1;
  const rewind = from > 0 && (!opening.isRewound || (atEnd && stuck));
  opening.isRewound = true;
  const drawn = drawnHeight(pane);
  if (!rewind && !stuck && drawn < element.clientHeight / 2) return false;
  // Some lists scroll back to their active option, unless they have seen the wheel turn.
  element.dispatchEvent(new WheelEvent("wheel", { bubbles: true, composed: true }));
  element.scrollTo({ top: rewind ? 0 : from + Math.max(drawn - element.clientHeight / 5, element.clientHeight / 3), behavior: "instant" });
  if (element.scrollTop === from) return false;
  await nextFrame().then(nextFrame);
  return true;
}

/** The box in which a list scrolls. @type {(list: Entry, control: Entry | null) => Entry | null} */
function paneOf(list, control) {
  const scrolls = (/** @type {Entry} */ { element }) => element.clientHeight > 0 && element.scrollHeight > element.clientHeight * 1.05 + 8;
  const isPane = (/** @type {Entry} */ entry) => scrolls(entry) && styleOf(entry).overflowY !== "visible" && entry.parent !== null;
  const isOwn = (/** @type {Entry} */ outer) => (list === control ? outer.rawText === list.rawText : !holds(outer, control));
  return withDescendants(list).find(isPane) ?? list.closest((outer) => isPane(outer) && isOwn(outer));
}

/** How far the rows reach without a gap, from the top of a pane. @param {Entry} pane */
function drawnHeight(pane) {
  const { top, height } = boxOf(pane);
  let end = top;
  for (const row of contentOf(pane).filter(hasOwnText).map(boxOf).sort((a, b) => a.top - b.top)) {
    if (row.top > end + height / 2) break;
    end = Math.max(end, row.bottom);
  }
  return end - top;
}

/**
 * Says how the list may be closed. The fields are described in web/list.go.
 * @param {string} ref
 * @returns {{open: boolean, stays?: boolean, sure?: boolean, moving?: boolean, enclosed?: boolean, backdrop?: Point | null,
 *   toggles?: boolean}}
 */
function listState(ref) {
  const opening = openings.get(ref);
  const control = opening?.control;
  if (!opening?.isOpen || !control) return { open: false };
  const list = entryOf(opening.list) ?? opening.lists(false).next().value ?? control;
  const isRunning = (/** @type {Animation} */ { playState, effect }) =>
    playState === "running" && effect?.getComputedTiming().endTime !== Infinity;
  const takesTyping = isTextField(control) && styleOf(control).cursor !== "pointer" && styleOf(control).pointerEvents !== "none";
  return {
    open: true,
    stays: opening.staysOpen,
    sure: opening.element.ariaExpanded === "true",
    moving: list.closest(({ element }) => element.getAnimations().some(isRunning)) !== null,
    enclosed: enclosureOf(control) !== null,
    backdrop: backdropPoint(control, list),
    toggles: !takesTyping && !control.descendants.some((inner) => isControl(inner) && !holds(list, inner) && !isTextField(inner)),
  };
}

/** The dialog, drawer or pop-up around a control, which Escape might close as well. @param {Entry} control */
function enclosureOf(control) {
  const isDialog = (/** @type {Entry} */ outer) => roleOf(outer).endsWith("dialog") || outer.matches(":popover-open");
  return control.parent?.closest(isDialog) ?? control.parent?.closest((outer) => styleOf(outer).position === "fixed") ?? null;
}

/**
 * A point of the empty layer that a list has put over the whole page, where a click reaches nothing else.
 * @type {(control: Entry, list: Entry) => Point | null}
 */
function backdropPoint(control, list) {
  const { left, top, width, height } = boxOf(visiblePartOf(control));
  const isBackdrop = (/** @type {Entry | null} */ hit) => hit !== null && !holds(hit, control) && !hasOwnText(hit) &&
    boxOf(hit).width >= innerWidth * 0.9 && boxOf(hit).height >= innerHeight * 0.9 &&
    (hit.contains(list) || hit.index > control.index) && coversControl(hit, control);
  const points = [{ x: left + width / 2, y: top + height / 2 }, { x: 2, y: 2 }, { x: innerWidth - 24, y: innerHeight - 24 }];
  return points.map(({ x, y }) => ({ x: Math.round(x), y: Math.round(y) })).find((point) => isBackdrop(entryAt(point))) ?? null;
}

/** @type {(layer: Entry, control: Entry) => boolean} */
function coversControl(layer, control) {
  const { left, top, width, height } = boxOf(visiblePartOf(control));
  const stack = document.elementsFromPoint(left + width / 2, top + height / 2).map(entryOf);
  const at = stack.indexOf(layer);
  return at >= 0 && !stack.slice(0, at).some((entry) => entry && holds(entry, control));
}

/** Whether a control shows its choice, and its input still has what was typed. @type {(ref: string, typed: string) => boolean} */
function keepsSearch(ref, typed) {
  const control = entryByRef(ref);
  return control?.tag === "input" && valueOf(control) === typed && chosenTexts(control).length > 0;
}

/** Takes the focus from the control and its list, and returns whether they had it. @param {string} ref */
function blurList(ref) {
  const opening = openings.get(ref);
  const focused = focusedElement();
  if (!(focused instanceof HTMLElement) || focused === document.body) return false;
  const enclosure = opening?.control && enclosureOf(opening.control)?.element;
  // The focus stays in the dialog if it can, so that the dialog still gets keys.
  if (enclosure instanceof HTMLElement) enclosure.focus({ preventScroll: true });
  if (focusedElement() === focused) focused.blur();
  return true;
}

/** Keeps the next Escape key from the dialog around the control. @param {string} ref */
function shieldEnclosure(ref) {
  const opening = openings.get(ref);
  const control = opening?.control;
  const enclosure = control && enclosureOf(control);
  if (!control || !enclosure) return;
  if (control.element instanceof HTMLElement && !holds(entryOf(opening?.list) ?? control, entryOf(focusedElement()))) {
    control.element.focus({ preventScroll: true });
  }
  const last = entryOf(focusedElement())?.closest((outer) => outer.parent === enclosure || outer.parent?.tag === "body");
  const done = new AbortController();
  const { signal } = done;
  /** @param {Event} event */
  const stop = (event) => {
    event.stopPropagation();
    event.preventDefault();
  };
  for (const type of ["keydown", "keyup"]) last?.element.addEventListener(type, stop, { signal });
  enclosure.element.addEventListener("cancel", stop, { signal, capture: true });
  addEventListener("keyup", () => setTimeout(() => done.abort()), { signal, capture: true });
}

/** Whether a plain click may drop the other choices of a list. @type {(ref: string, itemRef: string) => boolean} */
function needsControlKey(ref, itemRef) {
  const [control, item] = [entryByRef(ref), entryByRef(itemRef)];
  return Boolean(item && control && showsItsOptions(control) && item.closest(isMultiple) && !roleOf(item).endsWith("checkbox"));
}

/** The ref of an option next to one, or "". @param {string} ref */
function neighbourOf(ref) {
  const item = resolve(ref);
  const own = item.closest(isItem) ?? item;
  const others = own.closest(isList)?.descendants.filter((other) => isItem(other) && other !== own && isShown(other)) ?? [];
  const neighbour = others.find((other) => other.index > own.index) ?? others.at(-1);
  return neighbour ? refOf(neighbour) : "";
}

export const listRequests = {
  followList, beforeOpening, lookInList, scrollList, listState, keepsSearch, blurList, shieldEnclosure, needsControlKey, neighbourOf,
};
