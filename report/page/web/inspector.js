// The elements of the picture that is shown: a tree, a highlight on the picture, and a locator to copy.
/** @import { ElementList, ListedElement } from './types.js' */
import { definitionList, empty, fill, h, styled } from './dom.js';
import { highlight } from './source.js';
import { copyText, uniqueID } from './widgets.js';

const indentPixels = 12;
const maxIndents = 12;

/** @param {(element: ListedElement | undefined) => void} onPoint called with the element to highlight on the picture */
export function inspector(onPoint) {
  /** @type {ElementList | undefined} */
  let list;
  /** @type {ListedElement | undefined} */
  let chosen;
  /** @type {Map<ListedElement, HTMLElement>} */
  let items = new Map();
  const id = uniqueID();
  const details = h('div', { class: 'chosen-element' });
  const remark = h('p', { class: 'muted' });
  const filter = h('input', { type: 'search', placeholder: 'Filter elements', 'aria-label': 'Filter elements', oninput: drawTree });
  const tree = h('div', { class: 'element-tree', role: 'tree', 'aria-label': 'Elements', tabindex: 0, onkeydown });
  tree.addEventListener('mouseleave', () => onPoint(chosen));
  const element = h('div', { class: 'inspector' });

  /** @param {ListedElement | undefined} wanted */
  function choose(wanted) {
    if (chosen) items.get(chosen)?.setAttribute('aria-selected', 'false');
    chosen = wanted;
    if (chosen && !items.has(chosen)) {
      filter.value = '';
      drawTree();
    }
    const item = chosen && items.get(chosen);
    item?.setAttribute('aria-selected', 'true');
    tree.setAttribute('aria-activedescendant', item?.id ?? '');
    fill(details, chosen ? describe(chosen) : h('p', { class: 'muted' }, 'Choose an element here or on the picture.'));
    reveal();
    onPoint(chosen);
  }

  // scrollIntoView would move the whole page too.
  function reveal() {
    const item = chosen && items.get(chosen);
    if (!item) return;
    tree.scrollTop = Math.min(item.offsetTop, Math.max(tree.scrollTop, item.offsetTop + item.offsetHeight - tree.clientHeight));
  }
  new ResizeObserver(reveal).observe(tree);

  function drawTree() {
    const wanted = filter.value.toLowerCase();
    const matches = (/** @type {ListedElement} */ each) =>
      [each.role, each.name, each.state, each.locator].join('\n').toLowerCase().includes(wanted);
    items = new Map(list?.elements.filter(matches).map((each, i) => [each, treeItem(each, i)]));
    fill(tree, [...items.values()]);
  }

  /**
   * @param {ListedElement} each
   * @param {number} index
   */
  function treeItem(each, index) {
    const item = h('div', {
      role: 'treeitem', id: `${id}-${index}`, 'aria-level': each.depth + 1, 'aria-selected': each === chosen,
      onclick: () => choose(each), onmouseenter: () => onPoint(each),
    }, h('span', { class: 'muted' }, each.role), ' ', each.name, ' ', each.state && h('span', { class: 'muted' }, each.state));
    return styled(item, { paddingLeft: `${6 + Math.min(each.depth, maxIndents) * indentPixels}px` });
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const shown = [...items.keys()];
    const at = chosen ? shown.indexOf(chosen) : -1;
    const next = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: shown.length - 1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    if (shown[next]) choose(shown[next]);
  }

  return {
    element,
    choose,
    /**
     * @param {ElementList | undefined} elements
     * @param {string} note what to know about them
     * @param {ListedElement} [first] the one to begin with
     */
    show(elements, note, first) {
      [list, chosen] = [elements, undefined];
      remark.textContent = [
        note,
        list?.partial && 'Only the elements on the screen are listed.',
        list?.brief && 'To save time, the contents of fields and some positions were not read.',
      ].filter(Boolean).join(' ');
      remark.hidden = !remark.textContent;
      drawTree();
      fill(element, list ? [details, remark, filter, tree] : empty(note));
      choose(first);
    },
  };
}

/** @param {ListedElement} element */
function describe({ locator = '', may_be_ambiguous: mayBeAmbiguous, state, box }) {
  return [
    h('div', { class: 'locator' }, h('code', { 'aria-label': 'Locator' }, highlight(locator)),
      h('button', { type: 'button', onclick: () => copyText(locator, 'locator') }, 'Copy locator')),
    mayBeAmbiguous && h('p', { class: 'muted' }, 'It may also match an element that was off the screen.'),
    definitionList([['State', state], ['Box', box.w ? `${box.w}×${box.h} at ${box.x}, ${box.y}` : 'Not known']]),
  ];
}

/**
 * Returns the smallest element at a point. Of equal ones, the last is the innermost or on top.
 * @param {ElementList} list
 * @param {{ x: number, y: number }} point
 */
export function elementAt({ elements }, { x, y }) {
  const area = (/** @type {ListedElement} */ { box }) => box.w * box.h;
  const under = elements.filter(({ box }) => x >= box.x && x < box.x + box.w && y >= box.y && y < box.y + box.h);
  return under.reduce((best, each) => (!best || area(each) <= area(best) ? each : best), under.at(0));
}
