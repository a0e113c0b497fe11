// ARIA roles, explicit and implied by HTML.

/** @import { Entry } from "./outline.js" */

/** @param {string} words */
const setOf = (words) => new Set(words.split(/\s+/));

const ARIA_ROLES = setOf(`alert alertdialog application article banner blockquote button caption cell checkbox code
  columnheader combobox complementary contentinfo definition deletion dialog document emphasis feed figure form
  generic grid gridcell group heading img insertion link list listbox listitem log main mark marquee math menu menubar
  menuitem menuitemcheckbox menuitemradio meter navigation note option paragraph progressbar radio radiogroup region
  row rowgroup rowheader scrollbar search searchbox separator slider spinbutton status strong subscript superscript
  switch tab table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid treeitem`);
const CONTROLS = setOf(`button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio option radio
  searchbox slider spinbutton switch tab textbox treeitem`);
export const NAMED_BY_CONTENT = setOf(`button cell checkbox columnheader gridcell heading link menuitem
  menuitemcheckbox menuitemradio option radio row rowheader switch tab term tooltip treeitem label`);
export const CHECKABLE = setOf("checkbox radio switch menuitemcheckbox menuitemradio");
export const RANGES = setOf("slider spinbutton progressbar meter scrollbar");
export const CELLS = setOf("cell gridcell columnheader rowheader");
const SECTIONS = setOf("article aside main nav section");

const ROLE_OF_TAG = new Map(Object.entries({
  address: "group", article: "article", aside: "complementary", blockquote: "blockquote", button: "button",
  canvas: "canvas", caption: "caption", code: "code", datalist: "listbox", dd: "definition", del: "deletion",
  details: "group", dfn: "term", dialog: "dialog", dt: "term", em: "emphasis", fieldset: "group", figure: "figure",
  form: "form", h1: "heading", h2: "heading", h3: "heading", h4: "heading", h5: "heading", h6: "heading",
  hgroup: "group", hr: "separator", html: "document", ins: "insertion", label: "label", li: "listitem", main: "main",
  mark: "mark", math: "math", menu: "list", meter: "meter", nav: "navigation", ol: "list", optgroup: "group",
  option: "option", output: "status", p: "paragraph", progress: "progressbar", s: "deletion", search: "search",
  strong: "strong", sub: "subscript", summary: "button", sup: "superscript", svg: "img", table: "table",
  textarea: "textbox", time: "time", ul: "list",
}));

const ROLE_OF_INPUT = new Map(Object.entries({
  button: "button", submit: "button", reset: "button", image: "button", file: "button", checkbox: "checkbox",
  radio: "radio", range: "slider", number: "spinbutton", search: "searchbox", hidden: "generic",
}));

/** @param {Entry} entry @returns {string} */
export function roleOf(entry) {
  return (entry.role ??= explicitRole(entry) ?? implicitRole(entry));
}

/** @param {Entry} entry */
export function isControl(entry) {
  return CONTROLS.has(roleOf(entry));
}

/** @param {Entry} entry */
function explicitRole(entry) {
  for (const word of entry.element.getAttribute("role")?.toLowerCase().split(/\s+/) ?? []) {
    if (word === "image") return "img";
    if (ARIA_ROLES.has(word)) return word;
    // An interactive element keeps its role, even with role="none" or role="presentation".
    if (word === "none" || word === "presentation") return CONTROLS.has(implicitRole(entry)) ? undefined : "generic";
  }
  return undefined;
}

/** @param {Entry} entry @returns {string} */
function implicitRole(entry) {
  const { element, tag } = entry;
  const labelled = () => ["aria-label", "aria-labelledby", "title"].some((name) => element.getAttribute(name));
  switch (tag) {
    case "a":
    case "area":
      return element.hasAttribute("href") || element.hasAttribute("xlink:href") ? "link" : "generic";
    case "img":
      return element.getAttribute("alt") === "" && !labelled() ? "generic" : "img";
    case "section":
      return labelled() ? "region" : "generic";
    case "header":
    case "footer":
      if (entry.closest((outer) => SECTIONS.has(outer.tag))) return "generic";
      return tag === "header" ? "banner" : "contentinfo";
    case "thead":
    case "tbody":
    case "tfoot":
    case "tr":
    case "td":
    case "th":
      return roleInTable(entry);
  }
  if (element instanceof HTMLSelectElement) return element.multiple || element.size > 1 ? "listbox" : "combobox";
  if (element instanceof HTMLInputElement) {
    const role = ROLE_OF_INPUT.get(element.type) ?? "textbox";
    return element.hasAttribute("list") && (role === "textbox" || role === "searchbox") ? "combobox" : role;
  }
  return ROLE_OF_TAG.get(tag) ?? (isEditingHost(element) ? "textbox" : "generic");
}

/** @param {Element} element */
export function isEditingHost(element) {
  const editable = element.getAttribute("contenteditable");
  return editable !== null && editable !== "false";
}

/** @param {Entry} entry */
function roleInTable(entry) {
  const table = entry.closest((outer) => outer.tag === "table");
  const kind = table ? roleOf(table) : "table";
  if (kind === "generic") return "generic";
  if (entry.tag === "tr") return "row";
  if (entry.tag === "td") return kind === "table" ? "cell" : "gridcell";
  if (entry.tag !== "th") return "rowgroup";
  const scope = entry.element.getAttribute("scope");
  if (scope) return scope.startsWith("row") ? "rowheader" : "columnheader";
  const besideData = entry.parent?.parent?.tag !== "thead" &&
    entry.parent?.children.some((cell) => cell.tag === "td" && cell.rawText !== "");
  return besideData ? "rowheader" : "columnheader";
}
