// Filling fields and picking options.

/** @import { Choice } from "./choice.js" */
/** @import { Entry } from "./outline.js" */
/** @import { PatternData } from "./text.js" */
import { readChoice } from "./choice.js";
import { shortDescription } from "./describe.js";
import { editorContent, isCodeEditor, needsCopying, pasteInto } from "./editor.js";
import { armGuard } from "./guard.js";
import { entryOf } from "./outline.js";
import { resolve } from "./refs.js";
import { BadRequest, Obstacle } from "./errors.js";
import { isEditingHost, roleOf } from "./roles.js";
import { focusedElement, hasEditContext, isAriaSlider, isEditable, isTextField } from "./states.js";
import { Pattern } from "./text.js";

// The pickers of these input types differ by locale, so their value is set directly. Each maps to an example value.
const SET_DIRECTLY = new Map(Object.entries({
  date: "2031-12-25", time: "13:45", "datetime-local": "2031-12-25T13:45", month: "2031-12", week: "2031-W52",
  color: "#3366ff", range: "5",
}));
const MAX_LISTED = 20;
// A hidden page draws no frames.
const FRAME_TIMEOUT_MS = 100;

/** @param {Element} element */
function dispatchEditEvents(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/**
 * The field that fill enters text into: the element itself, or the input of the one code editor that it holds.
 * @param {Entry} entry
 */
export function fieldOf(entry) {
  if (isEditable(entry) || isTextField(entry) || isAriaSlider(entry)) return entry;
  const inputs = entry.descendants.filter((inner) => isTextField(inner) && isCodeEditor(inner));
  return inputs.length === 1 ? inputs[0] : entry;
}

/**
 * Focuses a field and selects its content. Returns the input that the runner must send next.
 * @type {(target: Entry, text: string) => "text" | "delete" | "rich text" | "code" | "slide" | "spin" | "nothing"}
 */
export function prepareFill(target, text) {
  const entry = fieldOf(target);
  if (isAriaSlider(entry)) return prepareSlide(entry, text);
  const host = entry.closest(({ element }) => isEditingHost(element));
  const { element } = entry;
  const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
  const focusable = isField || hasEditContext(entry) ? entry : host;
  if (!(focusable?.element instanceof HTMLElement)) throw new BadRequest(`${shortDescription(entry)} is not a field`);
  focusable.element.focus({ preventScroll: true });
  if (element instanceof HTMLInputElement && SET_DIRECTLY.has(element.type)) {
    setValue(element, text);
    return "nothing";
  }
  const focused = focusedElement();
  if (focused !== focusable.element) {
    const focusedEntry = entryOf(focused);
    throw new Obstacle(focusedEntry ? `the focus goes to ${shortDescription(focusedEntry)}` : "it does not take the focus");
  }
  if (focusable === entry && isCodeEditor(entry)) return "code";
  if (isField) element.select();
  else getSelection()?.selectAllChildren(element);
  if (text === "" && isField && element.value === "" && !element.validity.badInput) return "nothing";
  armGuard([focusable], "text");
  return text === "" ? "delete" : isField || focusable !== entry ? "text" : "rich text";
}

/** @type {(entry: Entry, text: string) => "slide" | "spin"} */
function prepareSlide(entry, text) {
  const { element } = entry;
  if (!/^-?\d*\.?\d+(e[-+]?\d+)?$/i.test(text.trim())) throw new BadRequest(`${shortDescription(entry)} takes a number`);
  const [min, max] = ["aria-valuemin", "aria-valuemax"].map((name) => element.getAttribute(name));
  if (Number(text) < Number(min ?? -Infinity) || Number(text) > Number(max ?? Infinity)) {
    throw new Obstacle(`its range is ${min ?? 0} to ${max ?? 100}`);
  }
  // A spin button that is still empty has no number.
  if (!element.hasAttribute("aria-valuenow") && roleOf(entry) === "slider") {
    throw new Obstacle("it does not report its number in aria-valuenow");
  }
  if (element instanceof HTMLElement || element instanceof SVGElement) element.focus({ preventScroll: true });
  if (focusedElement() !== element) throw new Obstacle("it does not take the focus");
  return roleOf(entry) === "slider" ? "slide" : "spin";
}

/**
 * Reads an ARIA slider's number after the next frame, in which a framework may first write it.
 * @param {Entry} entry
 */
export async function sliderNumber({ element }) {
  await new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, FRAME_TIMEOUT_MS);
  });
  return Number(element.getAttribute("aria-valuenow"));
}

/** @type {(input: HTMLInputElement, text: string) => void} */
function setValue(input, text) {
  const probe = Object.assign(document.createElement("input"), { type: input.type, value: text });
  const wellFormed = input.type === "range" ? text.trim() !== "" && Number.isFinite(Number(text))
    : input.type === "color" ? /^#[0-9a-f]{6}$/i.test(text) : text === "" || probe.value !== "";
  if (!wellFormed) throw new BadRequest(`a ${input.type} field takes a value such as "${SET_DIRECTLY.get(input.type)}"`);
  input.value = text;
  dispatchEditEvents(input);
}

/**
 * Picks an option of a select element, and returns the choice as it was before. For any other element, returns what the
 * runner must do next: subject is the text to fill in.
 * @type {(entry: Entry, pattern: Pattern) => {next: "nothing" | "open" | "fill", subject?: string, before?: Choice}}
 */
export function pickOption(entry, pattern) {
  const { element } = entry;
  if (element instanceof HTMLSelectElement) return { next: "nothing", before: pickOptions(entry, element, [pattern], false)[0] };
  if (element instanceof HTMLInputElement && element.list) {
    return { next: "fill", subject: optionOf([...element.list.options], pattern).value };
  }
  return { next: "open" };
}

/** @type {(entry: Entry, select: HTMLSelectElement, patterns: Pattern[], keepOthers: boolean) => Choice[]} */
function pickOptions(entry, select, patterns, keepOthers) {
  const options = patterns.map((pattern) => optionOf([...select.options], pattern));
  const before = readChoice(entry, null, null);
  select.focus({ preventScroll: true });
  // Picking an option that is already selected fires no event, as for a real user.
  if (options.some((option) => !option.selected) || (!keepOthers && select.selectedOptions.length > 1)) {
    if (!keepOthers) select.selectedIndex = -1;
    for (const option of options) option.selected = true;
    dispatchEditEvents(select);
  }
  return options.map((option) => ({ ...before, label: option.label || option.value }));
}

/** @type {(options: HTMLOptionElement[], pattern: Pattern) => HTMLOptionElement} */
function optionOf(options, pattern) {
  const matches = options.filter((option) => pattern.equals(option.label || option.value));
  if (matches.length === 0) {
    const labels = options.slice(0, MAX_LISTED).map((option) => JSON.stringify(option.label || option.value));
    throw new Obstacle(`no such option among [${labels.join(", ")}${options.length > MAX_LISTED ? ", ..." : ""}]`);
  }
  const enabled = matches.filter((option) => !option.matches(":disabled"));
  if (enabled.length === 0) throw new Obstacle("the option is disabled");
  if (enabled.some((option) => option.value !== enabled[0].value)) throw new BadRequest(`${enabled.length} options match`);
  return enabled[0];
}

export const formRequests = {
  /** Adds options to the choice of a select element, in one change. @type {(ref: string, options: PatternData[]) => Choice[]} */
  addOptions(ref, options) {
    const entry = resolve(ref);
    const { element } = entry;
    if (!(element instanceof HTMLSelectElement) || (!element.multiple && options.length > 1)) {
      throw new BadRequest(`${shortDescription(entry)} takes one option, not a list of them`);
    }
    return pickOptions(entry, element, options.map((option) => new Pattern(option)), true);
  },
  /** @type {(ref: string, text: string) => boolean} */
  paste: (ref, text) => pasteInto(fieldOf(resolve(ref)), text),
  /** @param {string} ref */
  needsCopying: (ref) => needsCopying(fieldOf(resolve(ref))),
  /** @type {(ref: string, selected: boolean) => unknown} */
  editorContent: (ref, selected) => editorContent(fieldOf(resolve(ref)), selected),
  /** Focuses a field and selects its text, so that keys replace it. @param {string} ref */
  selectText(ref) {
    const { element } = resolve(ref);
    if (!(element instanceof HTMLInputElement)) throw new Obstacle("it is not an input field");
    element.focus({ preventScroll: true });
    if (focusedElement() !== element) throw new Obstacle("its search field does not take the focus");
    element.select();
    return element.value;
  },
};
