// The states and value of an element.

/** @import { Entry } from "./outline.js" */
import { CHECKABLE, RANGES, isEditingHost, roleOf } from "./roles.js";
import { readableText } from "./visibility.js";

const NOT_TYPED_INTO = new Set(["button", "submit", "reset", "image", "file", "checkbox", "radio", "hidden"]);

/** @param {Entry} entry */
export function isDisabled(entry) {
  return entry.closest((outer) =>
    outer.element.getAttribute("aria-disabled") === "true" ||
    // A disabled fieldset disables its controls, not its text and links.
    ((outer.tag !== "fieldset" || outer === entry) && outer.matches(":disabled"))) !== null;
}

/** Whether it is a text field or an editor. @param {Entry} entry */
export function isTextField(entry) {
  const { element } = entry;
  if (element instanceof HTMLInputElement) return !NOT_TYPED_INTO.has(element.type);
  return element instanceof HTMLTextAreaElement || isEditingHost(element) || hasEditContext(entry);
}

/** Whether a script takes its text input, through the EditContext API. @param {Entry} entry */
export function hasEditContext({ element }) {
  return Boolean(Reflect.get(element, "editContext"));
}

/** Whether it is a slider or a spin button that only its keys can change. @param {Entry} entry */
export function isAriaSlider(entry) {
  return ["slider", "spinbutton"].includes(roleOf(entry)) && !isTextField(entry) && entry.element.getAttribute("aria-readonly") !== "true";
}

/** @param {Entry} entry */
export function isEditable(entry) {
  const { element } = entry;
  if (element.getAttribute("aria-readonly") === "true") return false;
  if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) return isTextField(entry) && !element.readOnly;
  return (element instanceof HTMLElement && element.isContentEditable) || hasEditContext(entry);
}

/** @param {Entry} entry */
export function isMasked({ element }) {
  return element instanceof HTMLInputElement && element.type === "password";
}

export function focusedElement() {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  return focused;
}

/** @param {Entry} entry */
export function statesOf(entry) {
  const { element } = entry;
  const disabled = isDisabled(entry);
  const states = [disabled ? "disabled" : "enabled"];
  const checked = checkedOf(entry);
  if (checked === "true") states.push("checked");
  if (checked === "false") states.push("unchecked");
  const hadFocus = element.hasAttribute("kasmstar-focus"); // in a copy, see rebuild.js
  if (hadFocus || element === focusedElement() || (entry.shadow && element.matches(":focus"))) states.push("focused");
  if (element instanceof HTMLOptionElement ? element.selected : element.getAttribute("aria-selected") === "true") states.push("selected");
  const details = entry.tag === "summary" ? element.parentElement : element;
  const expanded = details instanceof HTMLDetailsElement ? String(details.open) : element.getAttribute("aria-expanded");
  if (expanded === "true") states.push("expanded");
  if (expanded === "false") states.push("collapsed");
  if (!disabled && isEditable(entry)) states.push("editable");
  return states;
}

/** @param {Entry} entry */
function checkedOf(entry) {
  const { element } = entry;
  if (element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio")) {
    return element.indeterminate ? "mixed" : String(element.checked);
  }
  if (element.ariaChecked === "true" && roleOf(entry) === "radio" && isBelowRating(entry)) return "false";
  return element.getAttribute("aria-checked") ?? element.getAttribute("aria-pressed") ?? (CHECKABLE.has(roleOf(entry)) ? "false" : "");
}

/** A rating may check every star up to the chosen one. Only the last of those is its choice. @param {Entry} radio */
function isBelowRating(radio) {
  const group = radio.closest((outer) => ["radiogroup", "list"].includes(roleOf(outer)));
  const stars = group?.descendants.filter((entry) => roleOf(entry) === "radio") ?? [];
  const next = stars.indexOf(radio) + 1;
  return next > 0 && next < stars.length && stars.slice(0, next + 1).every(({ element }) => element.ariaChecked === "true");
}

/** A field's content, a list's chosen options or a range's number. @param {Entry} entry @returns {string} */
export function valueOf(entry) {
  const { element } = entry;
  if (element instanceof HTMLInputElement) {
    if (element.type === "file") return [...(element.files ?? [])].map((file) => file.name).join(", ");
    if (isMasked(entry)) return "•".repeat([...element.value].length);
    return isTextField(entry) ? element.value : "";
  }
  if (element instanceof HTMLTextAreaElement || element instanceof HTMLOutputElement) return element.value;
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((option) => option.label).join(", ");
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) return String(element.value);
  if (element instanceof HTMLElement && isEditingHost(element)) return editedText(element);
  if (hasEditContext(entry)) return Reflect.get(element, "editContext").text;
  const role = roleOf(entry);
  if (RANGES.has(role)) return element.getAttribute("aria-valuenow") ?? "";
  if (role === "listbox") {
    return entry.descendants.filter((each) => each.element.getAttribute("aria-selected") === "true").map(readableText).join(", ");
  }
  return role === "combobox" || role === "textbox" || role === "searchbox" ? readableText(entry) : "";
}

/**
 * An editor's content as it was typed. Editors keep each line in a block, put a <br> in an empty line, and
 * store spaces as no-break spaces.
 * @param {Node} editor
 * @returns {string}
 */
function editedText(editor) {
  /** @type {string[]} */
  const lines = [];
  let line = "";
  const endLine = () => {
    if (line.trim() !== "" || line.includes("\u00a0")) lines.push(line);
    line = "";
  };
  /** @param {Node} parent */
  const read = (parent) => {
    for (const node of parent.childNodes) {
      if (node instanceof Text) line += node.data;
      if (!(node instanceof Element)) continue;
      const { display } = getComputedStyle(node);
      if (node.localName === "br") {
        lines.push(line);
        line = "";
      } else if (display.startsWith("inline")) {
        read(node);
      } else if (display !== "none") {
        endLine();
        read(node);
        endLine();
      }
    }
  };
  read(editor);
  endLine();
  return lines.join("\n").replaceAll("\u00a0", " ").replaceAll("\ufeff", "");
}
