// What the tables share: sorting, search, paging, and loading whenever the address changes.
/** @import { Child } from '../../../page/web/types.js' */
/** @import { Column, Paged } from './types.js' */
import { fetchJSON, errorText } from '../../../page/web/api.js';
import { fill, h } from '../../../page/web/dom.js';
import { icon } from '../../../page/web/icons.js';
import { currentParams, link, navigate, settings } from './address.js';

/**
 * Fetches and renders data whenever the URL changes. Returns a function that reloads it.
 * @template T
 * @param {HTMLElement} holder
 * @param {() => string} url
 * @param {(answer: T) => Child} render
 * @param {(error: unknown) => Child} renderError
 */
export function renderFromURL(holder, url, render, renderError = errorView) {
  let latest = 0;
  const load = async () => {
    const requestID = ++latest;
    holder.ariaBusy = 'true';
    const draw = await fetchJSON(url()).then((answer) => () => render(answer), (error) => () => renderError(error));
    if (requestID !== latest) return; // a newer request is under way
    refill(holder, draw);
    holder.ariaBusy = 'false';
  };
  addEventListener('popstate', load);
  load();
  return load;
}

/**
 * Redraws an element, and gives the focus back to the control with the same data-key.
 * @param {HTMLElement} holder
 * @param {() => Child} draw
 */
export function refill(holder, draw) {
  const key = document.activeElement?.getAttribute('data-key');
  fill(holder, draw());
  if (key) /** @type {HTMLElement | null} */ (holder.querySelector(`[data-key="${CSS.escape(key)}"]`))?.focus();
}

/** @param {unknown} error */
export function errorCallout(error) {
  return h('p', { class: 'callout bad', role: 'alert' }, errorText(error));
}

/**
 * An error in place of a view, with the ways out of it.
 * @param {unknown} error
 */
export function errorView(error) {
  const name = currentParams().get('name');
  const plain = name === null ? location.pathname : link(location.pathname, { name });
  const narrowed = !settings.problem && location.pathname !== '/' && currentParams().size > (name === null ? 0 : 1);
  return h('div', { class: 'problem' }, errorCallout(error),
    h('p', { class: 'toolbar' }, narrowed && h('a', { class: 'button', href: plain }, 'Reset this view'),
      h('a', { class: 'button', href: '/' }, 'Show all runs')));
}

/**
 * @template T
 * @param {Column<T>[]} columns
 * @param {string} defaultSort
 */
export function tableHead(columns, defaultSort) {
  const sort = currentParams().get('sort') ?? defaultSort;
  const descending = sort.startsWith('-');
  return h('thead', {}, h('tr', {}, columns.map((column) => {
    const key = column.sort?.replace('-', '');
    if (!key) return h('th', { scope: 'col', class: column.class }, h('span', {}, column.name));
    const active = key === sort.replace('-', '');
    const next = active ? `${descending ? '' : '-'}${key}` : column.sort ?? '';
    return h('th', { scope: 'col', class: column.class, 'aria-sort': active ? (descending ? 'descending' : 'ascending') : undefined },
      h('button', { 'data-key': `sort-${key}`, onclick: () => navigate({ sort: next }) },
        column.name, active && icon(descending ? 'down' : 'up')));
  })));
}

/**
 * @template T
 * @param {Column<T>[]} columns
 * @param {T} item
 */
export function cells(columns, item) {
  return columns.map((column) => h('td', { class: column.class }, column.cell(item)));
}

/**
 * @param {string} label
 * @param {Child[]} parts
 */
export function table(label, ...parts) {
  return h('div', { class: 'table-scroll' }, h('table', { 'aria-label': label }, parts));
}

/** @param {Paged<unknown>} paged */
export function pager({ page, size, total }) {
  const last = Math.max(1, Math.ceil(total / size));
  /**
   * @param {string} label
   * @param {number} to
   */
  const step = (label, to) => h('button', {
    'data-key': label, 'aria-label': `${label} page`, disabled: to === page || to < 1 || to > last,
    onclick: () => navigate({ page: String(to) }),
  }, label);
  const sizes = [...new Set([25, 50, 100, 500, size])].sort((a, b) => a - b);
  const count = (/** @type {number} */ n) => n.toLocaleString('en');
  return h('nav', { class: 'pager', 'aria-label': 'Pages' },
    h('span', { class: 'muted' }, `${count((page - 1) * size + 1)}–${count(Math.min(page * size, total))} of ${count(total)}`),
    h('select', { 'aria-label': 'Rows on a page', 'data-key': 'size', onchange: (event) => navigate({ size: event.target.value }) },
      sizes.map((each) => h('option', { value: each, selected: each === size }, `${each} rows`))),
    h('div', { class: 'segments' }, step('First', 1), step('Previous', page - 1), step('Next', page + 1), step('Last', last)));
}

/** @param {string} placeholder */
export function searchBox(placeholder) {
  const box = h('input', { type: 'search', placeholder, 'aria-label': 'Search' });
  const searched = () => currentParams().getAll('q').join(' ');
  /** @type {string | undefined} the address that the letters typed so far have led to */
  let typed;
  // A search is one step in the history, not one for each letter. It ends when the box is left or emptied, or the view changes.
  box.addEventListener('input', () => {
    navigate({ q: box.value }, typed === location.search && box.value !== '');
    typed = box.value ? location.search : undefined;
  });
  box.addEventListener('change', () => (typed = undefined));
  addEventListener('popstate', () => {
    typed = undefined;
    if (box.value !== searched()) box.value = searched();
  });
  box.value = searched();
  return box;
}

/**
 * A row of labelled statistics.
 * @param {([string, Child, string?] | false)[]} figures each a label, a value and a tone
 */
export function figureRow(figures) {
  return h('dl', { class: 'figures card' }, figures.map((figure) =>
    figure && h('div', { class: figure[2] }, h('dt', {}, figure[0]), h('dd', {}, figure[1]))));
}
