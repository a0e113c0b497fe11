// Showing a copy of a document as it was at a mark. The copy goes in a frame over the present page, where it can load the same
// styles, fonts and images. None of its scripts run, and the present page keeps its content and its focus.

/** @import { Copy, CopiedParent } from "./copy.js" */
/** @import { ElementState } from "./marks.js" */
import { hashOf, HTML, undoSince, XLINK } from "./copy.js";
import { rectOf } from "./geometry.js";
import { isFrame } from "./locate.js";
import { allEntries, beginLook, entryOf } from "./outline.js";
import { adoptRef, entryByRef, refOf } from "./refs.js";

// A file that takes longer is left out.
const LOAD_TIMEOUT_MS = 1500;
// Their pixels are not in the DOM.
const SELF_DRAWN = new Set(["canvas", "video", "embed", "object"]);
const NOT_LOADED = new Set(["script", "iframe", "frame", "object", "embed"]);
const POLICY = "script-src 'none'; object-src 'none'; media-src 'none'; frame-src 'none'";
// These would run code, load another page, or take the focus.
const ACTIVE_ATTRIBUTES = /^(on|srcdoc$|sandbox$|http-equiv$|autofocus$)/;
// The copy has neither the pointer, the focus nor any script that defines an element, so attributes stand in for these.
const PSEUDO_CLASSES = /(?<!\\):(hover|focus-within|focus-visible|focus|defined)(?![\w-])/g;
const FOCUS_RING = "@layer { [kasmstar-focus-visible] { outline: auto } }";
const OVERLAY_STYLE = ["all: initial", "position: fixed", "inset: 0", "width: 100vw", "height: 100vh", "pointer-events: none",
  "color-scheme: light dark", "background: Canvas"].map((declaration) => `${declaration} !important`).join(";");

/** @type {HTMLIFrameElement | null} */
let overlay = null;

/** @param {Element} element */
function whenLoaded(element) {
  return new Promise((resolve) => ["load", "error"].forEach((type) => element.addEventListener(type, resolve)));
}

/** @param {Promise<unknown>[]} loads */
function awaitLoads(loads) {
  return Promise.race([Promise.all(loads), new Promise((resolve) => setTimeout(resolve, LOAD_TIMEOUT_MS))]);
}

/** Gives a frame an empty document that can hold a copy. @type {(frame: Element, copy: string) => void} */
function prepareFrame(frame, copy) {
  const { origin: copiedOrigin, isQuirky } = /** @type {Copy} */ (JSON.parse(copy));
  // One site's scripts must not be able to read another's page.
  if (copiedOrigin !== origin) frame.setAttribute("sandbox", "allow-scripts");
  if (isQuirky) return; // as a frame's first document is
  const trusted = Reflect.get(globalThis, "trustedTypes")?.createPolicy("kasmstar", { createHTML: String });
  frame.setAttribute("srcdoc", trusted?.createHTML("<!doctype html>") ?? "<!doctype html>");
}

/** Covers the page with a frame for a copy, and returns the frame's ref. @param {string} copy */
async function openOverlay(copy) {
  closeOverlay();
  const frame = (overlay = /** @type {HTMLIFrameElement} */ (document.createElementNS(HTML, "iframe")));
  frame.style.cssText = OVERLAY_STYLE;
  frame.popover = "manual";
  prepareFrame(frame, copy);
  const loaded = whenLoaded(frame);
  document.documentElement.append(frame);
  frame.showPopover();
  await awaitLoads([loaded]);
  beginLook();
  const entry = entryOf(frame);
  return entry ? refOf(entry) : "";
}

/** Reports whether the overlay still covered the page. */
function closeOverlay() {
  const wasShown = overlay?.matches(":popover-open") ?? false;
  overlay?.remove();
  overlay = null;
  return wasShown;
}

/** @param {CopiedParent} copied */
function createElement({ tag = "", namespace = HTML, attributes = {}, ref }) {
  const element = document.createElementNS(namespace, tag);
  const loadsNothing = NOT_LOADED.has(tag) || (tag === "link" && !/stylesheet/i.test(attributes.rel));
  for (const [name, value] of Object.entries(attributes)) {
    if (ACTIVE_ATTRIBUTES.test(name) || (loadsNothing && /^(src|data|(xlink:)?href|imagesrcset)$/.test(name))) continue;
    try {
      if (name.startsWith("xlink:")) element.setAttributeNS(XLINK, name, value);
      else if (name === "style") Reflect.get(element, "style").cssText = value; // a page's policy may forbid the attribute
      else element.setAttribute(name, value);
    } catch {
      // The HTML parser allows names that setAttribute does not, such as "@click".
    }
  }
  if (ref) adoptRef(element, ref);
  return element;
}

/** @param {Element} element */
function loadsFile(element) {
  if (element instanceof HTMLLinkElement) return element.hasAttribute("href") && !element.disabled;
  if (element instanceof HTMLImageElement) return element.loading !== "lazy" && Boolean(element.src || element.srcset);
  return element.localName === "style" && Boolean(element.textContent?.includes("@import"));
}

/**
 * Replaces the document's content with a copy's. It returns the elements by their index, once their files have loaded.
 * @type {(copy: Copy, frameRef: string, frameCopy: string) => Promise<Element[]>}
 */
async function build({ nodes, base }, frameRef, frameCopy) {
  /** @type {Element[]} */
  const elements = [];
  /** @type {Promise<unknown>[]} */
  const loads = [];
  /** @type {(index: number, into: Element | ShadowRoot | Document) => void} */
  const addChildren = (index, into) => {
    const { children, sheets = [] } = /** @type {CopiedParent} */ (nodes[index]);
    for (const child of children) {
      const node = nodes[child];
      if (node) into.appendChild(typeof node === "string" ? new Text(node) : buildElement(child, node));
    }
    for (const rules of sheets) {
      const sheet = new CSSStyleSheet();
      sheet.replaceSync(String(nodes[rules]));
      if (!(into instanceof Element)) into.adoptedStyleSheets.push(sheet);
    }
  };
  /** @type {(index: number, copied: CopiedParent) => Element} */
  const buildElement = (index, copied) => {
    const element = (elements[index] = createElement(copied));
    addChildren(index, element);
    if (copied.shadow) addChildren(copied.shadow, element.attachShadow({ mode: "open" }));
    if (copied.rules) element.append(copied.rules);
    if (copied.tag === "head") element.prepend(...ownHead(base));
    const holdsCopy = frameCopy !== "" && copied.ref === frameRef;
    if (holdsCopy) prepareFrame(element, frameCopy);
    if (holdsCopy || loadsFile(element)) loads.push(whenLoaded(element));
    return element;
  };
  document.head.append(Object.assign(document.createElement("meta"), { httpEquiv: "Content-Security-Policy", content: POLICY }));
  document.documentElement.remove();
  addChildren(0, document);
  await awaitLoads(loads);
  return elements;
}

/** @param {string} href */
function ownHead(href) {
  const base = Object.assign(document.createElement("base"), { href });
  return [base, Object.assign(document.createElement("style"), { textContent: FOCUS_RING })];
}

/** @param {CSSStyleSheet | CSSRule} holder */
function replacePseudoClasses(holder) {
  if (holder instanceof CSSStyleRule && holder.selectorText.search(PSEUDO_CLASSES) >= 0) {
    holder.selectorText = holder.selectorText.replace(PSEUDO_CLASSES, (_, name) => (name === "defined" ? ":is(*)" : `[kasmstar-${name}]`));
  }
  if (holder instanceof CSSImportRule && holder.styleSheet) replacePseudoClasses(holder.styleSheet);
  try {
    for (const rule of Reflect.get(holder, "cssRules") ?? []) replacePseudoClasses(rule);
  } catch {
    // The rules of another site's sheet cannot be read.
  }
}

/** @type {(element: Element, state: ElementState) => void} */
function restore(element, { field, selected, isOnTop, scroll, pseudoClass }) {
  if (field) {
    const input = /** @type {HTMLInputElement} */ (element);
    if (input.value !== field.value && input.type !== "file") input.value = field.value;
    Object.assign(input, { checked: field.checked, indeterminate: field.indeterminate });
  }
  if (selected && element instanceof HTMLSelectElement) {
    for (const option of element.options) option.selected = selected.includes(option.index);
  }
  if (isOnTop && element instanceof HTMLElement) showOnTop(element);
  if (scroll) element.scrollTo({ ...scroll, behavior: "instant" });
  const includesAncestors = pseudoClass === "hover" || pseudoClass === "focus-within";
  for (let entry = pseudoClass ? entryOf(element) : null; entry; entry = includesAncestors ? entry.parent : null) {
    entry.element.setAttribute(`kasmstar-${pseudoClass}`, "");
  }
}

/** @param {HTMLElement} layer */
function showOnTop(layer) {
  if (layer.popover || !(layer instanceof HTMLDialogElement)) return layer.showPopover();
  const { inert } = layer;
  Object.assign(layer, { open: false, inert: true }); // so that it does not take the focus
  layer.showModal();
  layer.inert = inert;
}

/** An element that is added starts its animation. @param {(Document | ShadowRoot)[]} roots */
function finishAnimations(roots) {
  for (const animation of roots.flatMap((root) => root.getAnimations())) {
    if (animation.playbackRate !== 0 && Number.isFinite(animation.effect?.getComputedTiming().endTime)) animation.finish();
  }
}

/** Whether an element covers the centre of the box that it had. @type {(element: Element, state: ElementState) => boolean} */
function isInPlace(element, { box }) {
  const entry = entryOf(element);
  if (!box || !entry) return !box;
  const now = rectOf(entry);
  return Math.abs(now.x + now.w / 2 - box.x - box.w / 2) <= now.w / 2 && Math.abs(now.y + now.h / 2 - box.y - box.h / 2) <= now.h / 2;
}

/**
 * Fills this document, which prepareFrame has made, with a copy. It gives null if the result is not what the mark saw.
 * @param {string} json A Copy.
 * @param {number} id The mark's.
 * @param {string} frameRef A frame that is rebuilt next, or "".
 * @param {string} frameCopy That frame's copy.
 */
async function rebuild(json, id, frameRef, frameCopy) {
  const copy = /** @type {Copy} */ (JSON.parse(json));
  const { viewport, text, states } = undoSince(copy, id);
  if (viewport.width !== innerWidth || viewport.height !== innerHeight) return null;
  const elements = await build(copy, frameRef, frameCopy);
  beginLook();
  // A change to an element while it is out of the document is not reported, so undoing can go wrong.
  if (hashOf(allEntries()[0]?.rawText ?? "") !== text || states.some(([index]) => !elements[index])) return null;
  const roots = [document, ...allEntries().flatMap((entry) => entry.shadow ?? [])];
  for (const root of roots) for (const sheet of [...root.styleSheets, ...root.adoptedStyleSheets]) replacePseudoClasses(sheet);
  // Scrolling comes last, as it depends on what is shown and on the fonts.
  for (const [index, state] of states) if (!state.scroll) restore(elements[index], state);
  finishAnimations(roots); // which also lays the page out, and so starts to load its fonts
  await awaitLoads([document.fonts.ready]);
  for (const [index, state] of states) if (state.scroll) restore(elements[index], state);
  scrollTo({ left: viewport.left, top: viewport.top, behavior: "instant" });
  beginLook();
  if (!states.every(([index, state]) => isInPlace(elements[index], state))) return null;
  const blanks = allEntries().filter((entry) => entry !== entryByRef(frameRef) && (SELF_DRAWN.has(entry.tag) || isFrame(entry)));
  for (const { element } of blanks) element.animate({ opacity: [0, 0] }, { fill: "both" });
  return { hasBlanks: blanks.some(({ element }) => element.getClientRects().length > 0) };
}

export const rebuildRequests = { openOverlay, closeOverlay, rebuild };
