// A button that opens a menu.
/** @import { Child } from '../../../page/web/types.js' */
import { h } from '../../../page/web/dom.js';
import { placeBy } from '../../../page/web/widgets.js';

/** @typedef {{ label: string, run?: () => unknown, href?: string, danger?: boolean, unavailable?: string | false }} MenuItem */

/**
 * @param {Record<string, string>} attributes of the button
 * @param {Child} content
 * @param {() => (MenuItem | false)[]} items
 */
export function menuButton(attributes, content, items) {
  const button = h('button', { ...attributes, 'aria-haspopup': 'menu' }, content);
  button.addEventListener('click', () => openMenu(button, items().flatMap((item) => item || [])));
  return button;
}

/**
 * @param {HTMLElement} button
 * @param {MenuItem[]} items
 */
function openMenu(button, items) {
  const menu = h('div', { class: 'menu', role: 'menu', popover: 'auto', 'aria-label': button.ariaLabel ?? button.textContent ?? '' });
  const close = () => {
    menu.hidePopover();
    button.focus();
  };
  const entries = items.map((item) => h(item.href ? 'a' : 'button', {
    role: 'menuitem', tabindex: -1, class: item.danger ? 'bad' : undefined, href: item.href,
    'aria-disabled': Boolean(item.unavailable), title: item.unavailable || undefined,
    onclick: () => {
      if (item.unavailable) return;
      close();
      item.run?.();
    },
  }, item.label));
  menu.addEventListener('keydown', (event) => {
    const at = entries.findIndex((entry) => entry === document.activeElement);
    const next = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: -1 }[event.key];
    if (event.key === 'Tab' || event.key === 'Escape') close();
    if (next === undefined) return;
    event.preventDefault();
    entries.at(next % entries.length)?.focus();
  });
  menu.addEventListener('toggle', () => menu.matches(':popover-open') || menu.remove());
  menu.append(...entries);
  document.body.append(menu);
  menu.showPopover();
  placeBy(menu, button);
  entries[0].focus();
}
