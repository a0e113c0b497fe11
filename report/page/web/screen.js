// The screen before or after a moment, from the video or a picture, with the row's target outlined.
/** @import { ElementList, ListedElement, Moment, Scenario, View } from './types.js' */
import { empty, fileURL, fill, h, styled, svg } from './dom.js';
import { formatDuration } from './format.js';
import { icon } from './icons.js';
import { elementAt, inspector } from './inspector.js';
import { boxOutline, outlineNotes, targetOutline } from './outline.js';
import { playbackView, viewsOf } from './pictures.js';
import { iconButton } from './widgets.js';

const zoomFactor = 2.5;

/**
 * What to do with the video: show a moment's own picture, go to its start to play it, or leave it playing.
 * @typedef {'end' | 'start' | 'none'} Seek
 */

/** @param {() => void} onInspect called when a person picks an element on the picture */
export function screenPane(onInspect) {
  const image = h('img', { onload: drawOutline });
  const video = h('video', {
    preload: 'auto', 'aria-label': 'Video of the run',
    onloadedmetadata: drawOutline, onseeked: () => { video.classList.remove('seeking'); }, onerror: dropVideo,
  });
  video.muted = true;
  const [targetLayer, pointedLayer] = [svg('g'), svg('g', { class: 'pointed' })];
  const overlay = svg('svg', { class: 'overlay' }, targetLayer, pointedLayer);
  const frame = h('div', { class: 'frame', onmousemove: onPointer, onclick: onPointer, onmouseleave: () => point(picked) });
  const caption = h('span', { class: 'caption' });
  const note = h('div', { class: 'picture-note', role: 'note', hidden: true });
  const sides = h('div', { class: 'sides', role: 'group', 'aria-label': 'Picture', hidden: true });
  const open = h('a', { class: 'icon-button', target: '_blank', title: 'Open at full size', 'aria-label': 'Open at full size' },
    icon('external'));
  const zoom = iconButton('zoom', 'Zoom to the target', () => {
    zoom.setAttribute('aria-pressed', String(zoom.getAttribute('aria-pressed') !== 'true'));
    drawOutline();
  });
  zoom.setAttribute('aria-pressed', 'false');
  new ResizeObserver(drawOutline).observe(frame);

  /** @type {View | undefined} */
  let view;
  /** @type {ElementList | undefined} the elements that can be pointed at on the picture */
  let elements;
  /** @type {ListedElement | undefined} the element that the inspector points at */
  let picked;
  let videoPlays = true;
  let showAgain = () => {};
  const elementsPanel = inspector((element) => point(picked = element));

  // A browser without the codec still gets the screenshots.
  function dropVideo() {
    videoPlays = false;
    showAgain();
  }

  // Boxes are in the pixels of the picture that is shown. A picture that is still loading has no size, and so no outline.
  function pictureSize() {
    if (view?.video) return [video.videoWidth, video.videoHeight];
    return image.complete ? [image.naturalWidth, image.naturalHeight] : [0, 0];
  }

  function drawOutline() {
    const [width, height] = pictureSize();
    const target = width > 0 && height > 0 ? view?.box : undefined;
    overlay.setAttribute('viewBox', `0 0 ${width} ${height}`);
    fill(targetLayer, target && targetOutline(target, view?.outline === 'solid'));
    const zoomed = zoom.getAttribute('aria-pressed') === 'true';
    if (target) {
      const scale = Math.min(frame.clientWidth / width, frame.clientHeight / height);
      const dx = (width / 2 - target.x - target.w / 2) * scale;
      const dy = (height / 2 - target.y - target.h / 2) * scale;
      styled(frame, { translate: zoomed ? `${dx * zoomFactor}px ${dy * zoomFactor}px` : '' });
    } else if (!zoomed) {
      styled(frame, { translate: '' });
    }
    styled(frame, { scale: zoomed ? String(zoomFactor) : '' });
  }

  /** @param {ListedElement | undefined} element */
  function point(element) {
    fill(pointedLayer, element && elements && boxOutline('Element', element.box, Boolean(view?.elementsFit)));
  }

  /** @param {MouseEvent} event */
  function onPointer(event) {
    if (!elements) return;
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(overlay.getScreenCTM()?.inverse());
    const [width, height] = pictureSize();
    const element = at.x >= 0 && at.y >= 0 && at.x < width && at.y < height ? elementAt(elements, at) : undefined;
    frame.title = element?.locator ?? '';
    point(element ?? picked);
    if (event.type !== 'click' || !element) return;
    onInspect();
    elementsPanel.choose(element);
  }

  /**
   * @param {View | undefined} next
   * @param {string} url
   * @param {ElementList} [list]
   */
  function present(next, url, list) {
    view = next;
    // Another row's elements would be misplaced on an older picture.
    elements = next?.isOwn || next?.elementsFit ? list : undefined;
    frame.classList.toggle('inspectable', Boolean(elements));
    frame.title = '';
    image.alt = caption.textContent = caption.title = next?.caption ?? '';
    note.textContent = next ? outlineNotes[next.outline ?? 'solid'] : '';
    note.hidden = !note.textContent;
    open.hidden = zoom.hidden = !next;
    if (next) {
      const medium = next.video ? video : image;
      if (medium.getAttribute('src') !== url) medium.src = url;
      if (frame.firstChild !== medium) fill(frame, medium, overlay);
      open.href = url;
      drawOutline();
    }
    const isTarget = (/** @type {ListedElement} */ { box }) => JSON.stringify(box) === JSON.stringify(next?.box);
    elementsPanel.show(list, elementsNote(next, list), next?.outline === 'solid' ? list?.elements.findLast(isTarget) : undefined);
  }

  /**
   * @param {Scenario} scenario
   * @param {View | undefined} next
   * @param {Seek} seek
   */
  function showView(scenario, next, seek) {
    present(next, fileURL(scenario.base, next?.file ?? ''), scenario.elements?.[next?.elements ?? '']);
    if (next?.video && seek !== 'none') {
      video.classList.add('seeking'); // until then it shows another moment
      // The extra millisecond keeps a rounded time from showing the frame before.
      video.currentTime = ((next.at ?? 0) - next.video.at_ms + 1) / 1000;
    }
    if (next) return;
    const hasAny = scenario.report.screenshots?.length;
    fill(frame, empty(hasAny ? 'No screenshot of this tab or app had been taken yet.' : 'This run has no screenshots.'));
    styled(frame, { scale: '', translate: '' });
  }

  /**
   * @param {Scenario} scenario
   * @param {Moment | undefined} moment
   * @param {Seek} seek
   */
  function show(scenario, moment, seek = 'end') {
    showAgain = () => show(scenario, moment);
    const playback = seek !== 'end' && videoPlays && moment && playbackView(scenario.report, moment);
    const views = playback || !moment ? undefined : viewsOf(scenario.report, moment, videoPlays);
    sides.hidden = !views?.before;
    if (!views) return showView(scenario, playback || undefined, seek);
    const names = /** @type {const} */ (['before', 'after']);
    /** @param {'before' | 'after'} side */
    const showSide = (side) => {
      buttons.forEach((button, i) => button.setAttribute('aria-pressed', String(names[i] === side)));
      showView(scenario, views[side], 'end');
    };
    const buttons = names.map((side) =>
      h('button', { type: 'button', onclick: () => showSide(side) }, side === 'before' ? 'Before' : 'After'));
    fill(sides, buttons);
    showSide(views.first);
  }

  return {
    element: h('div', { class: 'screen' },
      h('div', { class: 'pane-bar' }, sides, caption, zoom, open), h('div', { class: 'stage' }, frame, note)),
    inspector: elementsPanel.element,
    show,
    /**
     * Shows an image that is not part of the record.
     * @param {string} url
     * @param {string} text
     */
    showImage(url, text) {
      sides.hidden = true;
      present({ file: url, caption: text, isOwn: true }, url);
    },
    /** Keeps the video running, and returns its time in the run, or undefined when none is playing. */
    playVideo() {
      if (!view?.video || video.currentTime >= video.duration) return undefined; // play() would start it again
      if (video.paused) video.play().catch(() => {}); // pausing or changing the source rejects the promise
      const at = view.video.at_ms + video.currentTime * 1000;
      caption.textContent = `Video at ${formatDuration(at)}`;
      return at;
    },
    pauseVideo: () => video.pause(),
  };
}

/**
 * @param {View | undefined} view
 * @param {ElementList | undefined} list
 */
function elementsNote(view, list) {
  if (!list) return 'No elements were kept with this picture. They are kept at a failure, and before the last actions that led to it.';
  if (view?.isOwn) return view.elementsFit ? '' : 'The picture may lag behind these elements.';
  return view?.elementsFit ? 'These elements are of the picture shown, not of this row.' : 'The picture of these elements was not kept.';
}
