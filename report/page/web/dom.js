// Helpers that build elements. Text always becomes a text node, so text from a run cannot inject markup.
/** @import { Child } from './types.js' */

/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

/**
 * Creates an element. An attribute whose value is a function, such as onclick, adds an event listener.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return populate(document.createElement(tag), attributes, children);
}

/**
 * Makes an SVG element.
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return populate(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function populate(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name.slice(2), value);
    else if (value === undefined) continue;
    else if (name.startsWith('aria-') || typeof value !== 'boolean') element.setAttribute(name, String(value));
    else element.toggleAttribute(name, value);
  }
  appendAll(element, children);
  return element;
}

/**
 * @param {Element} parent
 * @param {Child} child
 */
function appendAll(parent, child) {
  if (Array.isArray(child)) for (const each of child) appendAll(parent, each);
  else if (child instanceof Node) parent.append(child);
  else if (child) parent.append(String(child));
}

/**
 * Replaces an element's children.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren();
  appendAll(parent, children);
}

/**
 * Sets styles through the DOM, because the pages' Content-Security-Policy forbids style attributes.
 * @template {HTMLElement} E
 * @param {E} element
 * @param {Partial<CSSStyleDeclaration>} styles
 */
export function styled(element, styles) {
  Object.assign(element.style, styles);
  return element;
}

/** Returns the JSON that the page was written with. */
export function pageData() {
  return JSON.parse(document.getElementById('data')?.textContent ?? 'null');
}

/**
 * Replaces the page's fallback text with the app.
 * @param {Child[]} children
 */
export function mount(...children) {
  fill(/** @type {HTMLElement} */ (document.getElementById('app')), children);
}

/**
 * Returns the URL of a run's file. It drops "." and "..", so that a path from a report cannot leave the run's folder.
 * @param {string} base
 * @param {string} path
 */
export function fileURL(base, path) {
  const parts = path.split('/').filter((part) => part !== '' && part !== '.' && part !== '..');
  return base + parts.map(encodeURIComponent).join('/');
}

/**
 * Lists labelled values, leaving out the empty ones.
 * @param {[string, Child][]} pairs
 */
export function definitionList(pairs) {
  const shown = pairs.filter(([, value]) => value && !(Array.isArray(value) && value.length === 0));
  return h('dl', { class: 'facts' }, shown.map(([label, value]) => [h('dt', {}, label), h('dd', {}, value)]));
}

/** @param {Child[]} text */
export function empty(...text) {
  return h('p', { class: 'empty' }, text);
}

/**
 * Renders part of a long list, preferring the notable items. A button shows more.
 * @template T
 * @param {T[]} items
 * @param {(item: T) => boolean} notable
 * @param {(item: T) => Child} render
 */
export function truncatedList(items, notable, render) {
  const list = h('div');
  /** @param {number} limit */
  const show = (limit) => {
    const chosen = new Set(items.filter(notable).slice(0, limit));
    for (const item of items) if (chosen.size < limit) chosen.add(item);
    const rest = items.length - chosen.size;
    const more = () => {
      show(limit * 10);
      list.querySelector('button')?.focus({ preventScroll: true });
    };
    fill(list, items.filter((item) => chosen.has(item)).map(render),
      rest > 0 && h('button', { class: 'more', onclick: more }, `Show more (${rest.toLocaleString('en')} hidden)`));
  };
  show(25);
  return list;
}
