// Line icons on a 16 by 16 grid.
import { svg } from './dom.js';

const ring = 'M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5z';
const sheet = 'M3.5 1.75h5.5l3.5 3.5v9h-9zM9 1.75v3.5h3.5';

/** @type {Record<string, string>} */
const iconPaths = {
  passed: 'M3 8.5l3.25 3.25L13 4.75',
  failed: 'M4 4l8 8M12 4l-8 8',
  blocked: `${ring}M3.6 12.4l8.8-8.8`,
  skipped: 'M3.5 4l4 4l-4 4M8.5 4l4 4l-4 4',
  'never-reached': 'M6.5 2a6.2 6.2 0 0 1 3 0M14 6.5a6.2 6.2 0 0 1 0 3M9.5 14a6.2 6.2 0 0 1-3 0M2 9.5a6.2 6.2 0 0 1 0-3' +
    'M3.6 3.6h0M12.4 3.6h0M12.4 12.4h0M3.6 12.4h0',
  warning: 'M8 2l6.5 11.5h-13zM8 6.5v3M8 11.5h0',
  info: `${ring}M8 7.5v3.5M8 5h0`,
  clock: `${ring}M8 4.5V8l2.25 1.5`,
  verification: 'M8 1.5l5.25 2v4.25c0 3.25-2.25 5.5-5.25 6.75c-3-1.25-5.25-3.5-5.25-6.75V3.5zM5.75 8l1.6 1.6l3-3.2',
  task: `${ring}M8 5a3 3 0 1 0 0 6a3 3 0 0 0 0-6zM8 8h0`,
  discovery: `${ring}M10.75 5.25l-1.5 4l-4 1.5l1.5-4z`,
  players: 'M6 3a2.25 2.25 0 1 0 0 4.5A2.25 2.25 0 0 0 6 3zM1.75 13.5a4.25 4 0 0 1 8.5 0' +
    'M10.5 3.1a2.25 2.25 0 0 1 0 4.3M12 9.9a4 4 0 0 1 2.25 3.6',
  bug: 'M5 5.5h6v5a3 3 0 0 1-6 0zM6 5.5v-1a2 2 0 0 1 4 0v1M2 9h3M11 9h3M2.5 4.5L5 6.5M13.5 4.5L11 6.5' +
    'M2.75 13.75l2.4-2.25M13.25 13.75l-2.4-2.25',
  connected: 'M6 1.75V5M10 1.75V5M4 5h8v2.5a4 4 0 0 1-8 0zM8 11.5v2.75',
  code: 'M5.5 4.5L2 8l3.5 3.5M10.5 4.5L14 8l-3.5 3.5',
  interaction: 'M3.5 2.5l9.5 5l-4.25 1.25L7 13z',
  screenshot: 'M1.75 5h2.75L5.75 3h4.5l1.25 2h2.75v8H1.75zM8 6.5a2.25 2.25 0 1 0 0 4.5a2.25 2.25 0 0 0 0-4.5z',
  chat: 'M2 3h12v8H7.5L4.5 13.75V11H2z',
  end: 'M3.5 14.25V2h9l-2 3.25l2 3.25h-9',
  recording: `${ring}M6.5 5.5l4 2.5l-4 2.5z`,
  play: 'M4.5 2.75L13 8l-8.5 5.25z',
  pause: 'M5.5 3v10M10.5 3v10',
  stop: 'M3.5 3.5h9v9h-9z',
  file: sheet,
  summary: `${sheet}M6 8.5h4M6 11h4`,
  todo: 'M2 4.25l1.25 1.25L5.5 3M8 4.5h6M2 10.75L3.25 12L5.5 9.5M8 11h6',
  folder: 'M1.75 3h4.5l1.5 2h6.5v8H1.75z',
  right: 'M6 3.5L10.5 8L6 12.5',
  left: 'M10 3.5L5.5 8l4.5 4.5',
  up: 'M4 10l4-4l4 4',
  down: 'M4 6l4 4l4-4',
  menu: 'M8 2.75a.5.5 0 1 0 .01 0M8 7.5a.5.5 0 1 0 .01 0M8 12.25a.5.5 0 1 0 .01 0',
  download: 'M8 2v8M4.75 7L8 10.25L11.25 7M2.5 13.5h11',
  external: 'M9.5 2.5h4v4M13.5 2.5L7.5 8.5M12 9.5v4H2.5V4h4',
  zoom: 'M7 2.25a4.75 4.75 0 1 0 0 9.5a4.75 4.75 0 0 0 0-9.5zM10.5 10.5l3.5 3.5M5 7h4M7 5v4',
  attach: 'M13 7.5l-5.25 5.25a3.2 3.2 0 0 1-4.5-4.5L8.75 2.75a2.1 2.1 0 0 1 3 3L6.5 11A1 1 0 0 1 5 9.5l4.75-4.75',
  retry: 'M13.25 8A5.25 5.25 0 1 1 11.5 4.1M12 1.5v3H9',
  terminal: 'M1.75 2.75h12.5v10.5H1.75zM4.5 6l2 2l-2 2M8.5 10.25h3',
  network: 'M5 13.5v-11M2.25 5.25L5 2.5l2.75 2.75M11 2.5v11M8.25 10.75L11 13.5l2.75-2.75',
  theme: `${ring}M8 1.75v12.5M8 5h5.25M8 8h6.25M8 11h5.25`,
  logo: 'M8 1.5l1.9 4.35l4.6.450l-3.45 3.1l1 4.6L8 11.6L3.95 14l1-4.6L1.5 6.3l4.6-.45z',
};

/**
 * Creates an icon. Without a label it is decorative, and screen readers skip it.
 * @param {string} name
 * @param {string} [label]
 */
export function icon(name, label) {
  const meaning = label ? { role: 'img', 'aria-label': label } : { 'aria-hidden': true };
  const known = Object.hasOwn(iconPaths, name) ? name : 'info';
  return svg('svg', { class: `icon icon-${known}`, viewBox: '0 0 16 16', ...meaning },
    label && svg('title', {}, label), svg('path', { d: iconPaths[known] }));
}
