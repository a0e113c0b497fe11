// The filters above the table of runs.
/** @import { Facets } from './types.js' */
import { h } from '../../../page/web/dom.js';
import { icon } from '../../../page/web/icons.js';
import { currentParams, navigate, settings } from './address.js';

const periods = { '1d': 'Last day', '7d': 'Last 7 days', '30d': 'Last 30 days' };
const notFilters = ['sort', 'page', 'size', 'token', 'q'];

/**
 * @param {Partial<Facets>} facets
 * @param {Record<string, string>} fixed what the view has already narrowed the runs to
 */
export function filterControls(facets, fixed) {
  const params = currentParams();
  /** @type {[string, string, string[] | undefined][]} */
  const offered = [
    ['state', 'State', settings.choices.state], ['result', 'Result', settings.choices.result], ['type', 'Type', settings.choices.type],
    ['build', 'Build', facets.build], ['env', 'Env', facets.env], ['tag', 'Tag', facets.tag], ['by', 'Started by', facets.by],
    ['bugs', 'Bugs', facets.bugs ? settings.choices.bugs : []], ['since', 'Period', Object.keys(periods)],
  ];
  const shown = offered.filter(([key, , values]) => values?.length && !(key in fixed) && !params.getAll(key).includes(''));
  const ofView = Object.keys(fixed).flatMap((key) => [key, 'name']);
  const active = [...new Set(params.keys())].filter((key) => !notFilters.includes(key) && !ofView.includes(key));
  return [
    shown.map(([key, label, values = []]) => chooser(key, label, values, params.getAll(key))),
    active.filter((key) => !shown.some(([name]) => name === key)).map((key) =>
      removableFilter(key, params.getAll(key))),
    (active.length > 0 || params.has('q')) &&
      h('button', { onclick: () => navigate(Object.fromEntries([...active, 'q'].map((key) => [key, '']))) }, 'Clear'),
  ];
}

/**
 * A filter that has no menu. One that the server refuses is not shown as if it applied.
 * @param {string} key
 * @param {string[]} values
 */
function removableFilter(key, values) {
  const text = values.join(' or ');
  const valid = settings.filters.includes(key) && !values.includes('');
  return h('button', { class: valid ? 'chosen' : 'invalid bad', title: 'Remove this filter', onclick: () => navigate({ [key]: '' }) },
    h('span', {}, valid ? `${key}: ${text}` : `Remove ${key}=${text}`), icon('failed'));
}

/**
 * @param {string} key
 * @param {string} label
 * @param {string[]} values
 * @param {string[]} current
 */
function chooser(key, label, values, current) {
  const names = new Map(key === 'since' ? Object.entries(periods) : []);
  const nameOf = (/** @type {string} */ value) => names.get(value) ?? value;
  const chosen = current.length > 0 ? 'chosen' : undefined;
  return h('select',
    { 'aria-label': label, 'data-key': key, class: chosen, onchange: (event) => navigate({ [key]: event.target.value }) },
    h('option', { value: '' }, label),
    current.length > 1 && h('option', { selected: true, disabled: true }, current.map(nameOf).join(' or ')),
    [...new Set([...values, ...current])]
      .map((value) => h('option', { value, selected: current.length === 1 && value === current[0] }, nameOf(value))));
}
