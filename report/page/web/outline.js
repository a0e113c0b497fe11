// Outlines on a picture. One is solid only if its box is known to belong to that picture.
/** @import { Box } from './types.js' */
import { svg } from './dom.js';

/** What a picture says about its row's outline. */
export const outlineNotes = {
  solid: '',
  dashed: 'The outline is from another moment, and may not fit this picture.',
  moved: 'No outline: the target was in another document, size, window or scroll position.',
};

/**
 * @param {string} name
 * @param {Box} box
 * @param {boolean} isCertain
 * @param {number} margin
 */
export function boxOutline(name, { x, y, w, h }, isCertain, margin = 0) {
  return svg('rect', {
    role: 'img', 'aria-label': `${name} ${isCertain ? 'at' : 'perhaps at'} ${x}, ${y}`, class: isCertain ? undefined : 'uncertain',
    rx: margin, x: x - margin, y: y - margin, width: w + 2 * margin, height: h + 2 * margin,
  });
}

/**
 * @param {Box} box
 * @param {boolean} isCertain
 */
export function targetOutline(box, isCertain) {
  return boxOutline('Target', box, isCertain, 3);
}
