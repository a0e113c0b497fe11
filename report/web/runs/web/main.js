// The Runs view: picks the page for the address.
/** @import { Child } from '../../../page/web/types.js' */
import { fill, h, mount } from '../../../page/web/dom.js';
import { topBar } from '../../../page/web/widgets.js';
import { currentParams, settings } from './address.js';
import { buildView, buildsView, compareView } from './builds.js';
import { runsTable } from './runs.js';
import { errorView } from './table.js';
import { testView, testsView } from './tests.js';

/** @type {Record<string, [section: string, view: () => Child | Promise<Child>]>} */
const routes = {
  '/': ['Runs', () => runsTable()],
  '/builds': ['Builds', buildsView],
  '/build': ['Builds', buildView],
  '/tests': ['Tests', testsView],
  '/test': ['Tests', testView],
  '/compare': ['Compare', compareView],
};

async function showRoute() {
  const [section, view] = settings.problem ? ['Runs', () => errorView(settings.problem)] : routes[location.pathname];
  const main = h('main');
  document.title = `${currentParams().get('name') ?? section} · kasmstar`;
  mount(topBar(h('nav', { class: 'sections', 'aria-label': 'Sections' }, ['/', '/builds', '/tests', '/compare'].map((path) =>
    h('a', { href: path, 'aria-current': routes[path][0] === section ? 'page' : undefined }, routes[path][0])))), main);
  try {
    fill(main, await view());
  } catch (error) {
    fill(main, errorView(error));
  }
}

showRoute();
// Back may restore a page as it was before a review or a delete.
addEventListener('pageshow', (event) => event.persisted && dispatchEvent(new PopStateEvent('popstate')));
