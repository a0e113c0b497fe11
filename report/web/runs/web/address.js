// The URL holds the whole state of a view, so that any state can be linked to.
/** @import { Settings } from './types.js' */
import { pageData } from '../../../page/web/dom.js';

/** @type {Settings} */
export const settings = pageData();

export function currentParams() {
  return new URLSearchParams(location.search);
}

/**
 * Changes the URL, which updates the view. Any change other than the page number returns to the first page.
 * @param {Record<string, string>} changes an empty value removes its key
 * @param {boolean} replace whether to leave no step in the history
 */
export function navigate(changes, replace = false) {
  const params = currentParams();
  params.delete('page');
  for (const [key, value] of Object.entries(changes)) {
    if (value) params.set(key, value);
    else params.delete(key);
  }
  history[replace ? 'replaceState' : 'pushState'](null, '', params.size > 0 ? `?${params}` : location.pathname);
  dispatchEvent(new PopStateEvent('popstate'));
}

/**
 * @param {string} path
 * @param {Record<string, string>} params
 */
export function link(path, params) {
  return `${path}?${new URLSearchParams(params)}`;
}

/** @param {string} id */
export function runURL(id) {
  return `/runs/${encodeURIComponent(id)}/`;
}

/** @param {{ test_id: string }} run */
export function historyURL(run) {
  return link('/test', { name: run.test_id });
}
