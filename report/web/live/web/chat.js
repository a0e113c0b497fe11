// The chat with a running scenario.
/** @import { Scenario } from '../../../page/web/types.js' */
/** @import { LiveOptions } from './types.js' */
import { fetchJSON, runWithErrorToast } from '../../../page/web/api.js';
import { empty, fill, h } from '../../../page/web/dom.js';
import { formatBytes } from '../../../page/web/format.js';
import { icon } from '../../../page/web/icons.js';
import { chatMessage } from '../../../page/web/panels.js';

/**
 * @param {Scenario} scenario
 * @param {string} url where messages go
 * @param {LiveOptions} options
 */
export function chatBox(scenario, url, options) {
  const log = h('div', { class: 'log', role: 'log', 'aria-label': 'Messages' }, empty('No messages yet.'));
  let shown = 0;
  const text = h('textarea', { name: 'text', rows: 2, placeholder: 'Write a message', 'aria-label': 'Message' });
  const files = h('input', { type: 'file', name: 'file', multiple: true, 'aria-label': 'Attachments' });
  const fields = h('fieldset', {}, text,
    h('div', { class: 'toolbar' }, icon('attach'), files, h('button', { class: 'solid active' }, 'Send')));
  const form = h('form', {}, fields);
  let sending = false;

  form.addEventListener('submit', (event) => {
    event.preventDefault();
    if (sending) return;
    sending = true;
    runWithErrorToast(async () => {
      // The server closes the connection on a body that is too large, and the browser then hides the server's message.
      const bytes = [...(files.files ?? [])].reduce((sum, file) => sum + file.size, 0);
      if (bytes > options.largest_uploads) throw new Error(`A message's files may be ${formatBytes(options.largest_uploads)} together.`);
      await fetchJSON(url, { method: 'POST', body: new FormData(form) });
      form.reset();
    }).finally(() => (sending = false));
  });
  text.addEventListener('keydown', (event) => {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  });

  return {
    element: h('div', { class: 'chat-box' }, log,
      options.input
        ? form
        : h('p', { class: 'muted' }, 'This view is only for watching. To chat, stop and resume, set transport.observe_input.')),
    /** @param {boolean} running */
    refresh(running) {
      fields.disabled = !running;
      const messages = (scenario.report.transcript ?? []).filter((message) => message.from !== 'tool');
      if (messages.length <= shown) return;
      if (shown === 0) fill(log);
      log.append(...messages.slice(shown).map((message) => chatMessage(scenario.base, message)));
      shown = messages.length;
      log.scrollTop = log.scrollHeight;
    },
    focus: () => text.focus(),
  };
}
