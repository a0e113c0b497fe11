// The controls that every page shares.
/** @import { Child } from './types.js' */
import { fill, h, styled } from './dom.js';
import { icon } from './icons.js';

let lastID = 0;

/** Returns an id that no other element has. */
export function uniqueID() {
  return `id-${++lastID}`;
}

/**
 * @param {string} name the icon
 * @param {string} label
 * @param {(event: MouseEvent) => unknown} onclick
 */
export function iconButton(name, label, onclick) {
  return h('button', { type: 'button', class: 'icon-button', 'aria-label': label, title: label, onclick }, icon(name));
}

/**
 * The bar at the top of every page.
 * @param {Child[]} children
 */
export function topBar(...children) {
  return h('header', { class: 'top-bar' }, h('span', { class: 'brand' }, icon('logo'), 'kasmstar'), children, themeSwitch());
}

function themeSwitch() {
  const root = document.documentElement;
  const key = 'kasmstar-theme';
  root.dataset.theme = withStorage((storage) => storage.getItem(key)) ?? '';
  const button = iconButton('theme', 'Switch between light and dark', () => {
    const current = root.dataset.theme || (matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light');
    const next = current === 'dark' ? 'light' : 'dark';
    root.dataset.theme = next;
    withStorage((storage) => storage.setItem(key, next));
  });
  button.classList.add('theme-switch');
  return button;
}

/**
 * A sandboxed viewer of CI artifacts forbids storage, and the page must work there too.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

/**
 * Puts a floating element under another, or over it where there is no room.
 * @param {HTMLElement} floating
 * @param {Element} anchor
 */
export function placeBy(floating, anchor) {
  const at = anchor.getBoundingClientRect();
  const { width, height } = floating.getBoundingClientRect();
  const top = at.bottom + height + 8 < innerHeight ? at.bottom + 4 : Math.max(4, at.top - height - 4);
  styled(floating, { top: `${top}px`, left: `${Math.max(4, Math.min(at.left, innerWidth - width - 20))}px` });
}

/**
 * Shows a tooltip while the element is hovered or focused.
 * @param {HTMLElement} element
 * @param {string} text
 */
export function withTooltip(element, text) {
  /** @type {HTMLElement | undefined} */
  let hint;
  const hide = () => hint?.remove();
  const show = () => {
    hide();
    hint = h('span', { class: 'hint', role: 'tooltip', popover: 'manual' }, text);
    element.append(hint);
    hint.showPopover();
    placeBy(hint, element);
  };
  element.tabIndex = 0;
  element.setAttribute('aria-description', text);
  for (const event of ['mouseenter', 'focus']) element.addEventListener(event, show);
  for (const event of ['mouseleave', 'blur']) element.addEventListener(event, hide);
  element.addEventListener('keydown', (event) => event.key === 'Escape' && hide());
  return element;
}

/** @typedef {{ name: string, icon: string, render: () => Child }} Tab */

/**
 * Tabs, of which only the chosen one is rendered.
 * @param {string} label
 * @param {Tab[]} all
 */
export function tabs(label, all) {
  const panel = h('div', { class: 'tab-panel', role: 'tabpanel', tabindex: 0 });
  let chosen = 0;
  /** @param {number} index */
  const choose = (index) => {
    chosen = index;
    buttons.forEach((button, i) => {
      button.setAttribute('aria-selected', String(i === index));
      button.tabIndex = i === index ? 0 : -1;
    });
    panel.setAttribute('aria-label', all[index].name);
    fill(panel, all[index].render());
  };
  const buttons = all.map((tab, i) => h('button', { role: 'tab', onclick: () => choose(i) }, icon(tab.icon), tab.name));
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    choose((chosen + step + all.length) % all.length);
    buttons[chosen].focus();
  };
  choose(0);
  return {
    element: h('div', { class: 'tabs' }, h('div', { role: 'tablist', 'aria-label': label, onkeydown }, buttons), panel),
    choose,
    isOpen: (/** @type {string} */ name) => all[chosen].name === name,
  };
}

/**
 * Opens a modal dialog, which is removed from the DOM when it closes.
 * @param {string} title
 * @param {Child[]} content
 */
export function openDialog(title, ...content) {
  /** @type {HTMLDialogElement} */
  const dialog = h('dialog', { 'aria-label': title, onclose: () => dialog.remove() },
    h('header', {}, h('h2', {}, title), iconButton('failed', 'Close', () => dialog.close())),
    h('div', { class: 'dialog-body' }, content));
  dialog.addEventListener('mousedown', (event) => event.target === dialog && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * Shows a message for a few seconds.
 * @param {string} text
 * @param {boolean} failed
 */
export function toast(text, failed = false) {
  document.querySelector('.toast')?.remove();
  const note = h('div', { class: `toast ${failed ? 'bad' : ''}`, role: failed ? 'alert' : 'status', popover: 'manual' }, text);
  document.body.append(note);
  note.showPopover();
  setTimeout(() => note.remove(), failed ? 10000 : 4000);
}

/**
 * Copies text, also on plain HTTP, where browsers withhold the clipboard API.
 * @param {string} text
 * @param {string} what
 */
export async function copyText(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    toast(`Copied the ${what}`);
  } catch {
    const field = h('input', { readonly: true, value: text, class: 'wide', 'aria-label': what });
    openDialog(`Copy the ${what}`, field);
    field.focus();
    field.select();
  }
}
