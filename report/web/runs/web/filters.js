// The filters above the table of runs.
/** @import { Facets } from './types.js' */
import { h } from '../../../page/web/dom.js';
import { icon } from '../../../page/web/icons.js';
import { currentParams, navigate, settings } from './address.js';

const periods = { '1d': 'Last day', '7d': 'Last 7 days', '30d': 'Last 30 days' };
const notFilters = ['sort', 'page', 'size', 'name', 'q'];

/**
 * @param {Facets} facets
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
  const shown = offered.filter(([key, , values]) => values?.length && !(key in fixed));
  const active = [...new Set(params.keys())].filter((key) => !notFilters.includes(key));
  return [
    shown.map(([key, label, values = []]) => chooser(key, label, values, params.get(key) ?? '')),
    active.filter((key) => key !== 'standing' && !shown.some(([name]) => name === key)).map((key) =>
      h('button', { class: 'chosen', title: 'Remove this filter', onclick: () => navigate({ [key]: '' }) },
        `${key}: ${params.getAll(key).join(', ')}`, icon('failed'))),
    (active.length > 0 || params.has('q')) &&
      h('button', { onclick: () => navigate(Object.fromEntries([...active, 'q'].map((key) => [key, '']))) }, 'Clear'),
  ];
}

/**
 * @param {string} key
 * @param {string} label
 * @param {string[]} values
 * @param {string} current
 */
function chooser(key, label, values, current) {
  const names = new Map(key === 'since' ? Object.entries(periods) : []);
  return h('select',
    { 'aria-label': label, 'data-key': key, class: current && 'chosen', onchange: (event) => navigate({ [key]: event.target.value }) },
    h('option', { value: '' }, label),
    [...new Set([...values, current])].filter(Boolean)
      .map((value) => h('option', { value, selected: value === current }, names.get(value) ?? value)));
}
