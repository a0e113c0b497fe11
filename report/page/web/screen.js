// The screen at a moment, from the video or a screenshot, with the row's target outlined.
/** @import { Box, Moment, Scenario, Video } from './types.js' */
import { empty, fileURL, fill, h, styled, svg } from './dom.js';
import { targetOutline } from './failure.js';
import { formatDuration } from './format.js';
import { icon } from './icons.js';
import { latestFor, shotAt } from './moments.js';
import { iconButton } from './widgets.js';

const zoomFactor = 2.5;

/**
 * Where to seek the video: to a moment's end to inspect it, to its start to play it, or nowhere during playback.
 * @typedef {'end' | 'start' | 'none'} Seek
 */

export function screenPane() {
  const image = h('img', { onload: drawOutline });
  const video = h('video', { preload: 'auto', 'aria-label': 'Video of the run', onloadedmetadata: drawOutline, onerror: dropVideo });
  video.muted = true;
  const overlay = svg('svg', { class: 'overlay' });
  const frame = h('div', { class: 'frame' });
  const caption = h('span', { class: 'caption' });
  const open = h('a', { class: 'icon-button', target: '_blank', title: 'Open at full size', 'aria-label': 'Open at full size' },
    icon('external'));
  const zoom = iconButton('zoom', 'Zoom to the target', () => {
    zoom.setAttribute('aria-pressed', String(zoom.getAttribute('aria-pressed') !== 'true'));
    drawOutline();
  });
  zoom.setAttribute('aria-pressed', 'false');
  new ResizeObserver(drawOutline).observe(frame);

  /** @type {Box | undefined} */
  let target;
  /** @type {Video | undefined} the video that is shown */
  let currentVideo;
  /** @type {{ width: number, height: number } | undefined} the size that the target was measured in */
  let targetSpace;
  let videoPlays = true;
  let showAgain = () => {};

  // A browser without the codec still gets the screenshots.
  function dropVideo() {
    videoPlays = false;
    showAgain();
  }

  function drawOutline() {
    const width = targetSpace?.width || (currentVideo ? video.videoWidth : image.naturalWidth);
    const height = targetSpace?.height || (currentVideo ? video.videoHeight : image.naturalHeight);
    const drawable = target && width > 0 && height > 0;
    overlay.setAttribute('viewBox', `0 0 ${width} ${height}`);
    fill(overlay, target && drawable && targetOutline(target));
    const zoomed = zoom.getAttribute('aria-pressed') === 'true';
    if (target && drawable) {
      const scale = Math.min(frame.clientWidth / width, frame.clientHeight / height);
      const dx = (width / 2 - target.x - target.w / 2) * scale;
      const dy = (height / 2 - target.y - target.h / 2) * scale;
      styled(frame, { translate: zoomed ? `${dx * zoomFactor}px ${dy * zoomFactor}px` : '' });
    } else if (!zoomed) {
      styled(frame, { translate: '' });
    }
    styled(frame, { scale: zoomed ? String(zoomFactor) : '' });
  }

  /**
   * @param {HTMLImageElement | HTMLVideoElement} medium
   * @param {string} url
   * @param {string} text
   */
  function present(medium, url, text) {
    if (medium.getAttribute('src') !== url) medium.src = url;
    if (frame.firstChild !== medium) fill(frame, medium, overlay);
    image.alt = caption.textContent = caption.title = text;
    open.href = url;
    open.hidden = zoom.hidden = false;
    drawOutline();
  }

  /**
   * @param {Scenario} scenario
   * @param {Moment | undefined} moment
   * @param {Seek} seek
   */
  function show(scenario, moment, seek = 'end') {
    showAgain = () => show(scenario, moment);
    const shot = moment && shotAt(scenario.report, moment);
    target = moment?.row?.target;
    targetSpace = shot;
    const ownScreenshot = seek === 'end' && moment?.shot;
    currentVideo = videoPlays && moment && !ownScreenshot ? latestFor(moment, scenario.report.videos) : undefined;
    // The target may not exist yet in an earlier row's screenshot.
    overlay.classList.toggle('uncertain', !currentVideo && !moment?.shot);
    if (moment && currentVideo) {
      const at = Math.max(currentVideo.at_ms, moment.at + (seek === 'end' ? moment.duration : 0));
      present(video, fileURL(scenario.base, currentVideo.file), `Video at ${formatDuration(at)}`);
      if (seek !== 'none') video.currentTime = (at - currentVideo.at_ms) / 1000;
    } else if (shot) {
      const text = `${moment.shot ? 'Screenshot' : 'Earlier screenshot'}: ${shot.label}, at ${formatDuration(shot.at_ms)}`;
      present(image, fileURL(scenario.base, shot.file), text);
    } else {
      fill(frame, empty(scenario.report.screenshots?.length ? 'No screenshot had been taken yet.' : 'This run has no screenshots.'));
      styled(frame, { scale: '', translate: '' });
      caption.textContent = '';
      open.hidden = zoom.hidden = true;
    }
  }

  return {
    element: h('div', { class: 'screen' }, h('div', { class: 'pane-bar' }, caption, zoom, open), h('div', { class: 'stage' }, frame)),
    show,
    /**
     * Shows an image that is not part of the record.
     * @param {string} url
     * @param {string} text
     */
    showImage(url, text) {
      target = currentVideo = targetSpace = undefined;
      present(image, url, text);
    },
    /** Keeps the video running, and returns its time in the run, or undefined when none is playing. */
    playVideo() {
      if (!currentVideo || video.currentTime >= video.duration) return undefined; // play() would start it again
      if (video.paused) video.play().catch(() => {}); // pausing or changing the source rejects the promise
      const at = currentVideo.at_ms + video.currentTime * 1000;
      caption.textContent = `Video at ${formatDuration(at)}`;
      return at;
    },
    pauseVideo: () => video.pause(),
  };
}
