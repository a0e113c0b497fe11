// Where a frame's viewport lies in its parent's, under CSS transforms and zoom.

/** @import { Entry } from "./outline.js" */
import { styleOf } from "./visibility.js";

/**
 * The matrix that takes a point of a frame to this document. It leaves out perspective.
 * @param {Entry} frame
 */
export function viewOf(frame) {
  const element = /** @type {HTMLElement} */ (frame.element);
  const box = element.getBoundingClientRect();
  const style = styleOf(frame);
  const { offsetWidth: w, offsetHeight: h } = element;
  const turn = transformAround(frame);
  // The box shows the scaling that no transform accounts for, such as zoom. Less than a pixel is the rounding of offsetWidth.
  const stretch = (/** @type {number} */ seen, /** @type {number} */ expected) =>
    (expected > 0 && Math.abs(seen - expected) >= 1 ? seen / expected : 1);
  const across = stretch(box.width, Math.abs(turn.a) * w + Math.abs(turn.c) * h);
  const down = stretch(box.height, Math.abs(turn.b) * w + Math.abs(turn.d) * h);
  const scaled = new DOMMatrix().scale(across, down).multiply(turn);
  const { a, b, c, d, e, f } = new DOMMatrix()
    .translate(box.left + box.width / 2, box.top + box.height / 2)
    .multiply(scaled)
    .translate(-(across === 1 && turn.isIdentity ? box.width : w) / 2, -(down === 1 && turn.isIdentity ? box.height : h) / 2)
    .translate(element.clientLeft + parseFloat(style.paddingLeft), element.clientTop + parseFloat(style.paddingTop));
  return { a, b, c, d, e, f };
}

/** How an element and its ancestors rotate, scale and skew it. @param {Entry} entry @returns {DOMMatrix} */
function transformAround(entry) {
  if (entry.element instanceof SVGGraphicsElement) return flattened(entry.element.getScreenCTM() ?? new DOMMatrix());
  const own = ownTransform(entry);
  // The top layer is drawn apart from its ancestors.
  return entry.parent && !entry.matches(":modal, :popover-open") ? transformAround(entry.parent).multiply(own) : own;
}

/** @param {Entry} entry */
function ownTransform(entry) {
  const { display, rotate, scale, transform } = styleOf(entry);
  if (display === "contents" || (display === "inline" && entry.tag !== "iframe")) return new DOMMatrix();
  const steps = [];
  if (rotate !== "none") {
    const parts = rotate.split(" ");
    const [angle] = parts.splice(-1);
    steps.push(parts.length === 3 ? `rotate3d(${parts.join()}, ${angle})` : `rotate${parts.join("")}(${angle})`);
  }
  if (scale !== "none") steps.push(`scale(${scale.split(" ").slice(0, 2).join()})`);
  if (transform !== "none") steps.push(transform);
  return flattened(new DOMMatrix(steps.join(" ")));
}

/** @param {{a: number, b: number, c: number, d: number}} matrix */
function flattened({ a, b, c, d }) {
  return new DOMMatrix([a, b, c, d, 0, 0]);
}
