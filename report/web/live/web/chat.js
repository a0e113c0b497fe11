// The chat with a running scenario.
/** @import { Scenario } from '../../../page/web/types.js' */
import { conversationOf } from '../../../page/web/conversation.js';
import { empty, fill, h } from '../../../page/web/dom.js';
import { chatMessage } from '../../../page/web/panels.js';
import { scrollTracker } from './scroll.js';

/**
 * @param {Scenario} scenario
 * @param {HTMLElement | undefined} form
 */
export function chatBox(scenario, form) {
  const log = h('div', { class: 'log', role: 'log', 'aria-label': 'Messages' }, empty('No messages yet.'));
  const scrolling = scrollTracker(log);
  let shown = 0;

  /** @param {boolean} mayScroll */
  function showEnd(mayScroll) {
    if (mayScroll) log.scrollTop = log.scrollHeight;
  }

  // The log has no size until its tab is open, and shrinks when the form grows.
  new ResizeObserver(() => {
    if (!log.isConnected) scrolling.reset();
    scrolling.change(showEnd);
  }).observe(log);

  return {
    element: h('div', { class: 'chat-box' }, log,
      form ?? h('p', { class: 'muted' }, 'This view is only for watching. To chat, stop and resume, set transport.observe_input.')),
    refresh() {
      const messages = conversationOf(scenario.report).filter((message) => message.from !== 'tool');
      if (messages.length <= shown) return;
      scrolling.change((mayScroll) => {
        if (shown === 0) fill(log);
        log.append(...messages.slice(shown).map((message) => chatMessage(scenario.base, message)));
        shown = messages.length;
        showEnd(mayScroll);
      });
    },
  };
}
