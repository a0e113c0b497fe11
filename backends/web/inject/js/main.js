// The requests that the runner can make. Every reply is {value, layout}, {obstacle} or {mistake}.

/** @import { Point } from "./geometry.js" */
/** @import { Locator } from "./locate.js" */
/** @import { Entry } from "./outline.js" */
/** @import { Need } from "./reach.js" */
/** @import { PatternData } from "./text.js" */
import { layout } from "./changes.js";
import { readChoice, rereadChoice } from "./choice.js";
import { isBlank, status } from "./content.js";
import { describe, listTree, listWindows, quickTree, selectorOf } from "./describe.js";
import { aimDrag, endDrag, pauseDrag, watchDrag } from "./dragging.js";
import { formRequests, pickOption, prepareFill, sliderNumber } from "./forms.js";
import { rectOf } from "./geometry.js";
import { listenersRun, lowerGuard, addGuardListeners, armGuard, hitTargetsOf } from "./guard.js";
import { htmlDragRequests } from "./html_drag.js";
import { insertText } from "./inserting.js";
import { isFrame, locate } from "./locate.js";
import { markRequests } from "./marks.js";
import { whyUnproven } from "./negation.js";
import { listRequests } from "./opening.js";
import { allEntries, beginLook, mutationCount } from "./outline.js";
import { whyPartial } from "./partial.js";
import { scrollBack, showPart, viewport } from "./picture.js";
import { keepClickWhole } from "./pressing.js";
import { awaitsParsing, bringIntoView, entryAt, isParsing, reach, reachThrough } from "./reach.js";
import { rebuildRequests } from "./rebuild.js";
import { pointedAt, setRecording } from "./record.js";
import { entryByRef, refOf, resolve } from "./refs.js";
import { BadRequest, Obstacle } from "./errors.js";
import { routingRequests } from "./routing.js";
import { saveBlobs, saveDocument } from "./save.js";
import { clickableFramesOf } from "./shown.js";
import { isDisabled } from "./states.js";
import { nextFrame } from "./stability.js";
import { readStorage, writeStorage } from "./storage.js";
import { listSubtree } from "./subtree.js";
import { checkFocus, giveFocus } from "./focus.js";
import { Pattern } from "./text.js";
import { readRows, scanTable, seekCell, undrawnCellOf } from "./undrawn.js";
import { viewOf } from "./view.js";

/** @type {(locator: Locator, limit: number, exhaustive: boolean) => unknown} */
function find(locator, limit, exhaustive) {
  const { matches, noScope, skippedInert } = locate(locator);
  const elements = matches.slice(0, limit).map((entry) => describe(entry));
  const partial = matches.length > 0 ? "" : (undrawnCellOf(locator)?.missing ?? (exhaustive ? whyPartial(locator) : ""));
  const unproven = matches.length > 0 ? whyUnproven(locator) : "";
  const count = matches.length;
  return { count, elements, noScope, partial, unproven, skippedInert, parsing: isParsing(), awaitsParsing: awaitsParsing() };
}

const requests = {
  ...formRequests,
  ...listRequests,
  ...routingRequests,
  ...htmlDragRequests,
  ...markRequests,
  ...rebuildRequests,
  keepClickWhole,
  insertText,
  find,
  /** @param {string} ref */
  describe: (ref) => describe(resolve(ref)),
  tree: listTree,
  quickTree,
  /** @type {(ref: string, limit: number) => unknown} */
  subtree: (ref, limit) => listSubtree(ref ? resolve(ref) : null, limit),
  /** @param {string} ref */
  focus: (ref) => giveFocus(resolve(ref)),
  /** @param {string} ref */
  checkFocus: (ref) => checkFocus(resolve(ref)),
  windows: listWindows,
  frameOwners: () => allEntries().filter(isFrame).map((entry) => ({ ref: refOf(entry), selector: selectorOf(entry) })),
  pointedAt,
  /** @param {Point} point */
  elementAt(point) {
    const entry = entryAt(point);
    return entry && { ...describe(entry), isFrame: isFrame(entry) };
  },
  /** @type {(ref: string, start: number, end: number) => unknown} */
  rows: (ref, start, end) => readRows(resolve(ref), start, end),
  scanTable,
  seekCell,
  watchDrag,
  aimDrag,
  pauseDrag,
  endDrag,
  viewport,
  showPart,
  scrollBack,
  page: () => ({
    width: innerWidth,
    height: innerHeight,
    status: status(),
    url: location.href,
    loaded: document.readyState === "complete",
    awaitsParsing: awaitsParsing(),
  }),
  content: () => ({ status: status(), blank: isBlank(), loading: isParsing() }),
  /** @param {string} ref */
  view: (ref) => viewOf(resolve(ref)),
  /** @param {string} ref */
  bringIntoView: (ref) => bringIntoView(resolve(ref)),
  /** @type {(ref: string, need: Need) => Promise<unknown>} */
  reach: async (ref, need) => ({ ...(await reach(ref, need)), rect: rectOf(resolve(ref)) }),
  reachThrough,
  /** Checks that the pointer is in an element's document, and in no frame beside it. @param {string} ref */
  checkHovered(ref) {
    const target = entryByRef(ref);
    // Without a doctype, a bare :hover matches only links.
    const others = allEntries().filter((entry) => isFrame(entry) && entry !== target && !target?.contains(entry));
    const isHovered = (/** @type {Entry} */ entry) => entry.matches(":is(:hover)");
    // The ancestors of a modal dialog or a popover are not hovered with it.
    if (others.some(isHovered) || !allEntries().some(isHovered)) throw new Obstacle("the pointer does not reach it");
  },
  /** Arms the pointer guard for an element. Without a ref, any pointer input to this document is a miss. @param {string} ref */
  guard: (ref) => armGuard(ref ? [...hitTargetsOf(resolve(ref)), ...clickableFramesOf(resolve(ref))] : [], "pointer"),
  /** @type {(ref: string, text: string) => unknown} */
  fill: (ref, text) => prepareFill(resolve(ref), text),
  /** @param {string} ref */
  sliderNumber: (ref) => sliderNumber(resolve(ref)),
  /** @type {(ref: string, option: PatternData) => unknown} */
  pick: (ref, option) => pickOption(resolve(ref), new Pattern(option)),
  /** @type {(control: string, item: string) => unknown} */
  choice: (control, item) => readChoice(entryByRef(control) ?? null, resolve(item), null),
  /** @type {(control: string, item: string, list: string, option: PatternData) => unknown} */
  choiceAgain: (control, item, list, option) =>
    rereadChoice(resolve(control), entryByRef(item) ?? null, entryByRef(list) ?? null, new Pattern(option)),
  readStorage,
  writeStorage,
  saveBlobs,
  saveDocument,
  mutations: () => mutationCount,
  /** @param {string} ref */
  fileInput(ref) {
    const entry = resolve(ref);
    const { element } = entry;
    if (!(element instanceof HTMLInputElement) || element.type !== "file") return null;
    if (isDisabled(entry)) throw new Obstacle("disabled");
    return { multiple: element.multiple };
  },
  async frames() {
    if (listenersRun()) await nextFrame().then(nextFrame);
  },
};

/** @type {(name: string, args: unknown[]) => Promise<unknown>} */
async function answer(name, args) {
  try {
    beginLook();
    return { value: await Reflect.get(requests, name)(...args), layout: layout() };
  } catch (error) {
    if (error instanceof Obstacle) return { obstacle: error.message };
    if (error instanceof BadRequest) return { mistake: error.message };
    throw error;
  }
}

/** The element itself, for the commands that take a node. @param {string} ref */
function nodeOf(ref) {
  beginLook();
  return entryByRef(ref)?.element ?? null;
}

addGuardListeners();
Reflect.set(globalThis, "kasmstar", { answer, nodeOf, lowerGuard, setRecording });
