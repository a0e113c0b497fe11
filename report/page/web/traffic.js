// The Network and Console panels, which follow the chosen moment.
/** @import { Child, ConsoleLine, Header, Moment, PageRequest, Scenario } from './types.js' */
/** @import { Tab } from './widgets.js' */
import { definitionList, empty, fileURL, h, truncatedList } from './dom.js';
import { formatDuration, plural } from './format.js';
import { icon } from './icons.js';

/** @typedef {{ from: number, to: number, name?: string }} Period */

/**
 * Returns no tabs for a scenario that kept no traffic.
 * @param {Scenario} scenario
 * @param {() => Moment | undefined} chosen
 * @returns {Tab[]}
 */
export function trafficTabs(scenario, chosen) {
  const { traffic } = scenario;
  if (!traffic) return [];
  const period = () => periodOf(scenario, chosen());
  const hasPlayers = new Set([...traffic.requests, ...traffic.console].map((each) => each.player)).size > 1;
  /** @param {{ player?: string }} event */
  const playerTag = ({ player }) => hasPlayers && player && h('span', { class: 'tag' }, player);
  return [
    {
      name: 'Network',
      icon: 'network',
      render: () => [
        eventList(traffic.requests, period(), 'request', hasFailed, (request) => requestLine(request, playerTag(request))),
        h('p', { class: 'muted footnote' }, traffic.left_out && `This page leaves out ${plural(traffic.left_out, 'early request')}. `,
          h('a', { href: fileURL(scenario.base, traffic.file), download: '' }, traffic.file), ' has the whole log.'),
      ],
    },
    {
      name: 'Console',
      icon: 'terminal',
      render: () => eventList(traffic.console, period(), 'message', (line) => line.level === 'error',
        (line) => consoleLine(line, playerTag(line))),
    },
  ];
}

/**
 * A row's period lasts until the next row begins, because a page may react to an action after the action has returned.
 * @param {Scenario} scenario
 * @param {Moment | undefined} moment
 * @returns {Period}
 */
function periodOf({ report }, moment) {
  if (!moment || moment.type === 'end') return { from: Infinity, to: Infinity };
  const { row } = moment;
  if (!row) return { from: moment.at, to: moment.at };
  // A duration is rounded up, and a row such as eventually has other rows inside it.
  const next = report.steps?.find((each) => each.n > row.n && each.at_ms >= row.at_ms + row.duration_ms - 1);
  return { from: row.at_ms, to: next?.at_ms ?? Infinity, name: `row ${row.n}` };
}

/**
 * Lists what happened during a period, and then what happened before it, latest first.
 * @template {{ at_ms: number, duration_ms?: number }} T
 * @param {T[]} events
 * @param {Period} period
 * @param {string} noun
 * @param {(event: T) => boolean} isBad
 * @param {(event: T) => Child} render
 */
function eventList(events, { from, to, name }, noun, isBad, render) {
  if (events.length === 0) return empty(`There were no ${noun}s.`);
  const isOver = (/** @type {T} */ event) => !name || event.at_ms + (event.duration_ms ?? 0) < from;
  const begun = events.filter((event) => event.at_ms < to);
  const earlier = begun.filter(isOver).reverse();
  const later = events.length - begun.length;
  /**
   * @param {string} title
   * @param {T[]} members
   */
  const section = (title, members) => {
    const bad = members.filter(isBad).length;
    return h('section', { class: 'events', 'aria-label': title },
      h('h4', {}, title, bad > 0 && h('span', { class: 'pill bad' }, plural(bad, 'error'))),
      members.length > 0 ? truncatedList(members, isBad, render) : h('p', { class: 'muted' }, `No ${noun}s.`));
  };
  return [
    name && section(`During ${name}`, begun.filter((event) => !isOver(event))),
    (earlier.length > 0 || !name) && section(name ? 'Earlier, latest first' : 'So far, latest first', earlier),
    later > 0 && h('p', { class: 'muted footnote' }, `${plural(later, noun)} came later.`),
  ];
}

/** @param {PageRequest} request */
function hasFailed(request) {
  return Boolean(request.error) || request.status >= 400;
}

/**
 * @param {PageRequest} request
 * @param {Child} tag
 */
function requestLine(request, tag) {
  const failed = hasFailed(request);
  const status = request.status || (request.error ? 'failed' : 'no reply');
  const [, host = '', path = request.url] = /^\w+:\/\/([^/]*)(\/.*)$/.exec(request.url) ?? [];
  const line = h('details', { class: `event ${failed ? 'bad' : ''} ${request.pending && !failed ? 'warn' : ''}` },
    h('summary', { class: 'item' }, icon('right'),
      h('span', { class: 'status figure' }, status), tag,
      h('code', { class: 'what' }, `${request.method} ${path}`, h('span', { class: 'remark' }, request.error ?? host)),
      h('span', { class: 'muted figure' }, request.pending ? 'unfinished' : formatDuration(request.duration_ms))));
  line.addEventListener('toggle', () => line.append(requestDetails(request)), { once: true });
  return line;
}

/** @param {PageRequest} request */
function requestDetails(request) {
  /** @param {Header[] | undefined} headers */
  const listed = (headers) => headers?.map(({ name, value }) => `${name}: ${value}`).join('\n');
  const parts = [['Response body', request.response_body], ['Request body', request.request_body],
    ['Response headers', listed(request.response_headers)], ['Request headers', listed(request.request_headers)]];
  return h('div', { class: 'exchange' },
    definitionList([['URL', request.url], ['Type', request.type], ['Sent at', formatDuration(request.at_ms)]]),
    parts.map(([title, text]) => text && [h('h4', {}, title), h('pre', { class: 'preview', tabindex: 0 }, text)]));
}

/**
 * @param {ConsoleLine} line
 * @param {Child} tag
 */
function consoleLine(line, tag) {
  return h('div', { class: `event item ${{ error: 'bad', warning: 'warn' }[line.level] ?? ''}` },
    h('span', { class: 'status figure' }, line.level), tag,
    h('code', { class: 'what' }, line.text), h('span', { class: 'muted figure' }, formatDuration(line.at_ms)));
}
