// Points on the shapes of an SVG drawing, whose boxes may be mostly empty.

/** @import { Point, Rect } from "./geometry.js" */
/** @import { Entry } from "./outline.js" */
import { boxOf, isDrawn } from "./visibility.js";

const MAX_SHAPES = 8;
const OUTLINE_STEPS = 64;
const GRID_STEPS = 12;
/** How far from its edges a point on a shape should be, in pixels, the best first. */
const MARGINS = [6, 3, 1];

/** Whether it is a part of a drawing. The svg element around one is hit anywhere in its box. @param {Entry} entry */
export function isInDrawing({ element }) {
  return element instanceof SVGElement && element.ownerSVGElement !== null;
}

/**
 * A point that hits a shape or a group of them, well inside if there is room.
 * @type {(entry: Entry, inView: (box: DOMRect) => Rect | null, hits: (point: Point) => boolean) => Point | undefined}
 */
export function pointOnShape(entry, inView, hits) {
  const shapes = [entry, ...entry.descendants].filter((each) => each.element instanceof SVGGraphicsElement && isDrawn(each));
  for (const shape of [...shapes.filter((each) => !each.children.some(isDrawn)).slice(0, MAX_SHAPES), entry]) {
    const part = inView(boxOf(shape));
    const points = part ? [...gridIn(part), ...alongOutline(shape)].filter(hits) : [];
    for (const margin of MARGINS) {
      const inside = points.find(({ x, y }) =>
        [[margin, 0], [-margin, 0], [0, margin], [0, -margin]].every(([dx, dy]) => hits({ x: x + dx, y: y + dy })));
      if (inside) return inside;
    }
    if (points.length > 0) return points[0];
  }
  return undefined;
}

/** Evenly spread shares of a length, from the middle outwards. @param {number} steps */
function sharesOf(steps) {
  return Array.from({ length: steps }, (_, i) => (i + 0.5) / steps).sort((a, b) => Math.abs(a - 0.5) - Math.abs(b - 0.5));
}

/** @param {Rect} rect @returns {Point[]} */
function gridIn({ x, y, w, h }) {
  const shares = sharesOf(GRID_STEPS);
  return shares.flatMap((down) => shares.map((across) => ({ x: x + Math.trunc(w * across), y: y + Math.trunc(h * down) })));
}

/** The outline finds a stroke, or a sliver of a pie, that is too thin for the grid. @param {Entry} shape @returns {Point[]} */
function alongOutline({ element }) {
  const matrix = element instanceof SVGGeometryElement && element.getScreenCTM();
  const length = matrix ? element.getTotalLength() : 0;
  if (!matrix || length === 0) return [];
  return sharesOf(OUTLINE_STEPS).flatMap((share) => {
    const { x, y } = element.getPointAtLength(length * share).matrixTransform(matrix);
    return [Math.floor(x), Math.ceil(x)].flatMap((left) => [Math.floor(y), Math.ceil(y)].map((top) => ({ x: left, y: top })));
  });
}
