// Commands to the run. Each names what it is meant for, and the run refuses it if that has gone.
/** @import { Child } from '../../../page/web/types.js' */
/** @import { Target } from './types.js' */
import { errorText, fetchJSON } from '../../../page/web/api.js';
import { h } from '../../../page/web/dom.js';
import { toast } from '../../../page/web/widgets.js';

// This is longer than a double click, and than a person needs to see that the page has changed.
const settleMS = 700;

/**
 * @param {'say' | 'resume' | 'stop'} verb
 * @param {Target} target
 * @param {FormData} [body]
 */
export function sendCommand(verb, { attempt, pause }, body) {
  return fetchJSON(`scenarios/${attempt}/${verb}?question=${pause?.id ?? 0}`, { method: 'POST', body });
}

/**
 * A button that sends a command. It is disabled for a moment after its subject has changed, so that a click meant
 * for one scenario or question does not reach the next.
 * @param {string} style
 * @param {Child} label
 * @param {() => Promise<unknown>} send
 */
export function commandButton(style, label, send) {
  const element = h('button', { class: style, disabled: true, onclick }, label);
  let subject = '';
  let settled = false;
  let sending = false;
  /** @type {number | undefined} */
  let timer;

  function draw() {
    element.disabled = !subject || !settled || sending;
  }

  /** @param {MouseEvent} event */
  async function onclick(event) {
    if (event.detail > 1) return; // a system may be set to allow much slower double clicks
    sending = true;
    draw();
    await send().catch((error) => toast(`${element.textContent} failed: ${errorText(error)}`, true));
    sending = false;
    draw();
  }

  return {
    element,
    /** @param {string} next names what the button would act on, or is "" for nothing */
    setSubject(next) {
      if (next === subject) return;
      subject = next;
      settled = false;
      draw();
      clearTimeout(timer);
      timer = window.setTimeout(() => {
        settled = true;
        draw();
      }, settleMS);
    },
  };
}
