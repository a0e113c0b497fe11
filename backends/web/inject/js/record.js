// Records the user's input, and reports it to the runner as gestures.

/** @import { Entry } from "./outline.js" */
import { tell } from "./changes.js";
import { isListed, listTree } from "./describe.js";
import { controlOf } from "./names.js";
import { beginLook, entryOf } from "./outline.js";
import { entryAt } from "./reach.js";
import { refOf } from "./refs.js";
import { isEditingHost } from "./roles.js";
import { focusedElement, isTextField, valueOf } from "./states.js";

/** @typedef {{Modifiers: string[], Key: string}} Chord */
/** The tree is left out when it is the last one sent. @typedef {{Tree?: unknown[], Ref: string, At: {x: number, y: number}}} Aim */

const MAX_RECORDED_NODES = 20_000;
const DRAG_PIXELS = 8;
const DOUBLE_CLICK_MS = 500;
const BUTTONS = ["left", "middle", "right"];
const MODIFIERS = ["Control", "Shift", "Alt", "Meta"];
const EDITING_KEYS = new Set(["Backspace", "Delete", "ArrowLeft", "ArrowRight", "Home", "End", "Insert"]);

/** @type {Chord | null} */
let hotKey = null;
let pointer = { x: 0, y: 0 };
/** @type {{aim: Aim, entry: Entry} | null} */
let press = null;
let lastClick = { x: 0, y: 0, time: -Infinity, count: 0 };
/** @type {Element | null} */
let lastField = null;

/** @type {(Kind: string, fields: object) => void} */
function report(Kind, fields) {
  if (Kind !== "filled") lastField = null;
  tell(JSON.stringify({ Kind, ...fields }));
}

/** @type {(entry: Entry | null, withTree?: boolean) => Aim} */
function aimOf(entry, withTree = true) {
  const label = entry?.closest(isListed);
  const listed = (label && controlOf(label)) ?? label;
  return { Tree: withTree ? listTree(MAX_RECORDED_NODES) : undefined, Ref: listed ? refOf(listed) : "", At: pointer };
}

/** @param {Event} event */
function eventTargetOf(event) {
  beginLook();
  return entryOf(event.composedPath().find((target) => target instanceof Element));
}

/** @param {MouseEvent | KeyboardEvent} event */
function modifiersOf(event) {
  return MODIFIERS.filter((key) => event.getModifierState(key));
}

/** Whether it is recorded by its new value, not by the clicks and keys that set it. @param {Entry} entry */
function isPicker(entry) {
  const label = entry.closest(({ tag }) => tag === "label");
  const { element } = (label && controlOf(label)) ?? entry;
  return element.closest("select, input[type=file], input[type=range], input[type=color]") !== null;
}

/** @param {PointerEvent} event */
function onPointerDown(event) {
  const entry = eventTargetOf(event);
  pointer = { x: Math.round(event.x), y: Math.round(event.y) };
  const onScrollbar = entry && entry.element.clientWidth > 0 &&
    (event.offsetX > entry.element.clientWidth + 1 ||
      event.offsetY > Math.max(entry.element.clientHeight + 1, entry.parent ? 0 : Infinity));
  press = entry && !onScrollbar && !isPicker(entry) ? { aim: aimOf(entry), entry } : null;
  // The browser's context menu consumes the pointerup event.
  if (event.button === 2) onPointerUp(event);
}

/** @param {PointerEvent} event */
function onPointerUp(event) {
  const from = press;
  press = null;
  if (!from) return;
  const { x, y, timeStamp } = event;
  if (Math.hypot(x - from.aim.At.x, y - from.aim.At.y) > DRAG_PIXELS) {
    // Selecting text is not a drag.
    if (!isTextField(from.entry) && !getSelection()?.toString()) reportDrag(from.aim, event);
    return;
  }
  const again = timeStamp - lastClick.time < DOUBLE_CLICK_MS && Math.hypot(x - lastClick.x, y - lastClick.y) < DRAG_PIXELS / 2;
  lastClick = { x, y, time: timeStamp, count: again && event.button === 0 && lastClick.count === 1 ? 2 : 1 };
  report("clicked", { Target: from.aim, Click: { Button: BUTTONS[event.button], Count: lastClick.count, Modifiers: modifiersOf(event) } });
}

/** @type {(from: Aim, event: MouseEvent) => void} */
function reportDrag(from, { x, y }) {
  beginLook();
  pointer = { x: Math.round(x), y: Math.round(y) };
  const beneath = document.elementsFromPoint(x, y).map(entryOf)
    .find((entry) => entry && !entry.closest((outer) => refOf(outer) === from.Ref));
  report("dragged", { Target: from, To: aimOf(beneath ?? entryAt(pointer), false) });
}

/** @param {DragEvent} event */
function onDrop(event) {
  if (press) reportDrag(press.aim, event);
  press = null;
}

/** @param {Event} event */
function onInput(event) {
  const subject = eventTargetOf(event);
  const entry = subject?.closest(({ element }) => isEditingHost(element)) ?? subject;
  if (!entry) return;
  const { element } = entry;
  if (element instanceof HTMLSelectElement) {
    report("chose", { Target: aimOf(entry), Text: element.selectedOptions[0]?.label ?? "" });
  } else if (element instanceof HTMLInputElement && element.type === "file") {
    report("uploaded", { Target: aimOf(entry), Files: [...(element.files ?? [])].map((file) => file.name) });
  } else if (isTextField(entry)) {
    const text = element instanceof HTMLInputElement ? element.value : valueOf(entry);
    report("filled", { Target: aimOf(entry, element !== lastField), Text: text });
    lastField = element;
  }
}

/** @param {KeyboardEvent} event */
function onKeyDown(event) {
  const Modifiers = modifiersOf(event);
  const Key = Modifiers.length > 0 && [...event.key].length === 1 ? event.key.toLowerCase() : event.key;
  if (MODIFIERS.includes(Key) || ["Dead", "Process", "Unidentified", "AltGraph", "CapsLock"].includes(Key)) return;
  if (Key === hotKey?.Key && Modifiers.join() === MODIFIERS.filter((key) => hotKey?.Modifiers.includes(key)).join()) {
    event.preventDefault();
    event.stopImmediatePropagation();
    tell(JSON.stringify({ Kind: "pointed" }));
    lastField = null;
    return;
  }
  const printable = [...Key].length === 1 && Modifiers.every((key) => key === "Shift");
  const focused = focusedElement();
  const entry = entryOf(focused) ?? eventTargetOf(event);
  if (entry && isEditing(entry, Key, printable)) return;
  beginLook();
  if (printable) report("typed", { Target: aimOf(entry), Text: event.key });
  else report("pressed", { Target: aimOf(entry), Chord: { Modifiers, Key } });
}

/**
 * Whether a key only edits a value, which is recorded when it changes.
 * @type {(entry: Entry, key: string, printable: boolean) => boolean}
 */
function isEditing(entry, key, printable) {
  const { element, tag } = entry;
  if (tag === "select" || isPicker(entry)) return key !== "Tab" && key !== "Escape";
  if (!isTextField(entry)) return false;
  const vertical = key === "ArrowUp" || key === "ArrowDown";
  const stepped = element instanceof HTMLInputElement && element.selectionStart === null && element.type !== "email";
  return printable || EDITING_KEYS.has(key) || "acvxyz".includes(key) ||
    (tag === "input" ? vertical && stepped : vertical || key === "Enter");
}

/** @param {PointerEvent} event */
function onPointerMove({ x, y }) {
  pointer = { x: Math.round(x), y: Math.round(y) };
}

/** What the pointer is on, if it is in this document and not in a frame of it. */
export function pointedAt() {
  const entry = document.documentElement.matches(":root:hover") ? entryAt(pointer) : null;
  return entry && entry.tag !== "iframe" ? aimOf(entry) : null;
}

const HANDLERS = {
  pointerdown: onPointerDown, pointerup: onPointerUp, pointermove: onPointerMove, drop: onDrop, input: onInput, keydown: onKeyDown,
};

/** @param {Event} event */
function dispatch(event) {
  if (hotKey && event.isTrusted) Reflect.get(HANDLERS, event.type)(event);
}

/** @param {Chord | null} key the hot key, or null to stop */
export function setRecording(key) {
  hotKey = key;
  for (const type of Object.keys(HANDLERS)) addEventListener(type, dispatch, true);
}
