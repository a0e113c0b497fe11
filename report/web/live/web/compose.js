// The form in which a person writes a message. A message goes to what the page showed when it was begun.
/** @import { Page, Target } from './types.js' */
import { errorText } from '../../../page/web/api.js';
import { h } from '../../../page/web/dom.js';
import { formatBytes } from '../../../page/web/format.js';
import { icon } from '../../../page/web/icons.js';
import { toast } from '../../../page/web/widgets.js';
import { sendCommand } from './commands.js';
import { draftOf, saveDraft } from './drafts.js';

/**
 * Explains how a draft's target differs from what the page shows, or returns "".
 * @param {Target} begun
 * @param {Target} shown
 * @param {boolean} ended
 */
function mismatch(begun, shown, ended) {
  if (begun.attempt !== shown.attempt) return 'You began this for another attempt.';
  if (ended) return 'The scenario has ended, so this cannot be sent.';
  if (begun.pause?.id === shown.pause?.id) return '';
  if (!begun.pause) return 'You began this before the question, so it will be sent as a note.';
  return `You began this for “${begun.pause.question}”, which is no longer open.`;
}

/**
 * @param {string} key the scenario's
 * @param {Page} page
 * @param {() => { target: Target, ended: boolean }} shown
 * @param {(target: Target) => void} onSent
 */
export function messageForm(key, page, shown, onSent) {
  const text = h('textarea', { name: 'text', rows: 2, 'aria-label': 'Message', onbeforeinput, oninput: edited, onkeydown });
  const files = h('input', { type: 'file', name: 'file', multiple: true, 'aria-label': 'Attachments', onchange: edited });
  const submit = h('button', { class: 'solid active' }, 'Send');
  const warning = h('span', { role: 'status', 'aria-label': 'Draft' });
  const retarget = h('button', { type: 'button', onclick: () => restart(text.value) });
  const notice = h('div', { class: 'callout warn notice' }, warning, retarget,
    h('button', { type: 'button', onclick: discard }, 'Discard'));
  const form = h('form', { onsubmit }, notice, text, h('div', { class: 'toolbar' }, icon('attach'), files, submit));
  let sending = false;
  let replacesAll = false;

  text.value = draftOf(key)?.text ?? '';
  files.files = draftOf(key)?.files ?? null;

  /** @param {Target} target */
  function save(target) {
    const isEmpty = !text.value.trim() && !files.files?.length;
    saveDraft(key, isEmpty ? undefined : { text: text.value, files: files.files, target });
    page.update();
  }

  function onbeforeinput() {
    replacesAll = text.selectionEnd - text.selectionStart === text.value.length && !files.files?.length;
  }

  function edited() {
    save((!replacesAll && draftOf(key)?.target) || shown().target);
    replacesAll = false;
  }

  /** @param {string} value */
  function restart(value) {
    text.value = value;
    save(shown().target);
    text.focus();
  }

  function discard() {
    files.value = '';
    restart('');
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.key !== 'Enter' || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    form.requestSubmit();
  }

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    const draft = draftOf(key);
    if (sending || !draft) return;
    sending = true;
    await send(draft.target).catch((error) => toast(`Not sent: ${errorText(error)}`, true));
    sending = false;
  }

  /** @param {Target} target */
  async function send(target) {
    const sentText = text.value;
    const sentFiles = [...(files.files ?? [])];
    // The server closes the connection on a body that is too large, and the browser then hides the server's message.
    const limit = page.options.largest_uploads;
    if (sentFiles.reduce((sum, file) => sum + file.size, 0) > limit) throw new Error(`the files may be ${formatBytes(limit)} together`);
    await sendCommand('say', target, new FormData(form));
    document.querySelector('.toast')?.remove(); // an earlier refusal would seem to be about this message
    // What was typed or attached meanwhile stays.
    if (draftOf(key)?.target === target && text.value.startsWith(sentText)) text.setRangeText('', 0, sentText.length);
    if (files.files?.[0] === sentFiles[0]) files.value = '';
    onSent(target);
    save(draftOf(key)?.target ?? target);
  }

  return {
    element: form,
    draw() {
      const { target, ended } = shown();
      const draft = draftOf(key);
      const problem = draft ? mismatch(draft.target, target, ended) : '';
      if (warning.textContent !== problem) warning.textContent = problem;
      const offer = target.pause ? 'Use for this question' : 'Use as a note';
      if (retarget.textContent !== offer) retarget.textContent = offer;
      notice.hidden = !problem;
      retarget.hidden = files.disabled = submit.disabled = ended;
      text.disabled = ended && !draft && !page.isTyping();
      text.placeholder = target.pause?.kind === 'ask' ? 'Write your answer' : 'Write a message';
    },
    hasFocus: () => form.contains(document.activeElement),
    focus: () => text.focus({ preventScroll: true }),
  };
}
