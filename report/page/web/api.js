// Requests to the server that sent the page.
import { toast } from './widgets.js';

/**
 * Returns a response's JSON. For an error status, throws the response's text.
 * @param {string} url
 * @param {RequestInit} [request]
 */
export async function fetchJSON(url, request) {
  const response = await fetch(url, request).catch(() => {
    throw new Error('The server does not answer.');
  });
  if (!response.ok) throw new Error((await response.text()).trim());
  return response.status === 204 ? null : response.json();
}

/**
 * @param {string} url
 * @param {object} body
 */
export function post(url, body) {
  return fetchJSON(url, { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: JSON.stringify(body) });
}

/** @param {unknown} error */
export function errorText(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Runs an action that the user asked for, and shows a toast if it fails.
 * @param {() => Promise<unknown>} work
 */
export function runWithErrorToast(work) {
  return work().catch((error) => toast(errorText(error), true));
}
