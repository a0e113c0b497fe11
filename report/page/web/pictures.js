// Chooses the pictures that show a moment, and says how far each can be trusted.
/** @import { Moment, Report, Row, Snapshot, Still, View } from './types.js' */
import { formatDuration, plural } from './format.js';
import { isInteraction } from './moments.js';

// An app has drawn what a row did by this long after its end.
const videoSettleMS = 500;

/**
 * Returns the screen after a moment and, for an action, before it. first is the one to show first.
 * @param {Report} report
 * @param {Moment} moment
 * @param {boolean} videoPlays
 * @returns {{ before?: View, after?: View, first: 'before' | 'after' }}
 */
export function viewsOf(report, moment, videoPlays) {
  const stills = stillsOf(report).filter((still) => isOf(moment, still));
  const hasVideo = videoPlays && Boolean(report.videos?.length);
  const { row } = moment;
  const after = ownView(report, moment) ?? nextView(report, moment, stills) ??
    (hasVideo ? videoAfter(report, moment) : undefined) ?? laterView(report, moment, stills) ??
    earlierView(report, moment, stills, false);
  if (!row || !isInteraction(row)) return { after, first: 'after' };

  const snapshot = report.snapshots?.find((each) => each.before && each.row === row.n);
  const own = stills.find((still) => still.before && still.row === row.n);
  const filmed = hasVideo && videoBefore(report, moment, row);
  const kept = own && stillView(moment, own, `Before the action${doubtAbout(own)}`);
  const before = (own?.may_lag && filmed) || kept || filmed || earlierView(report, moment, stills, true);
  if (before && snapshot?.elements) {
    Object.assign(before, { elements: snapshot.elements, elementsFit: before.isOwn && (before === filmed || !snapshot.may_lag) });
  }
  const isAfterBetter = moment.failed || !before || (before.outline !== 'solid' && after?.isOwn && (!before.isOwn || !row.target));
  return { before, after, first: isAfterBetter ? 'after' : 'before' };
}

/**
 * Returns the video from a moment's start, for playing.
 * @param {Report} report
 * @param {Moment} moment
 */
export function playbackView(report, moment) {
  return videoView(report, moment, moment.at, '');
}

/**
 * Returns the pictures of a whole screen, in order.
 * @param {Report} report
 * @returns {Still[]}
 */
function stillsOf({ screenshots = [], snapshots = [] }) {
  const pictured = /** @type {(Snapshot & { file: string })[]} */ (snapshots.filter((each) => each.file));
  const shots = screenshots.filter((shot) => !shot.part).map((shot) =>
    ({ ...shot, elements: pictured.find((each) => each.file === shot.file)?.elements }));
  const befores = pictured.filter((each) => each.before).map((each) => ({ ...each, label: `before row ${each.row}` }));
  return [...shots, ...befores].sort((a, b) => a.at_ms - b.at_ms);
}

/**
 * Reports whether a picture is of a moment's tab or app. An older record tells only the player.
 * @param {Moment} moment
 * @param {{ surface?: number, player?: string }} picture
 */
function isOf(moment, { surface = 0, player = '' }) {
  return moment.surface ? surface === moment.surface : player === moment.player;
}

/**
 * Counts the actions that sent input in a range of rows.
 * @param {Report} report
 * @param {number} after
 * @param {number} upTo
 */
function actionsBetween(report, after, upTo) {
  return (report.steps ?? []).filter((row) => row.n > after && row.n <= upTo && sentInput(row)).length;
}

/** @param {Row} row */
function sentInput(row) {
  return isInteraction(row) && !row.failure?.message.includes('nothing was sent to the app');
}

/**
 * Returns the last row whose effect a picture or a moment may show.
 * @param {Report} report
 * @param {{ row?: number, before?: boolean, at_ms: number }} picture
 */
function lastRowIn(report, { row, before, at_ms: at }) {
  if (row) return before ? row - 1 : row;
  return report.steps?.findLast((each) => each.at_ms <= at)?.n ?? 0;
}

/**
 * Says how a row's box relates to a picture.
 * @param {Row | undefined} row
 * @param {{ file?: string, layout?: number }} picture
 * @returns {Pick<View, 'box' | 'outline'>}
 */
export function outlineOn(row, { file, layout }) {
  if (!row?.target) return {};
  if (row.target_in === file) return { box: row.target, outline: 'solid' };
  return row.layout && row.layout !== layout ? { outline: 'moved' } : { box: row.target, outline: 'dashed' };
}

/** @param {Still} still */
function doubtAbout(still) {
  if (still.rebuilt) return '; rebuilt from a copy of the page';
  return still.may_lag ? '; the picture may lag behind' : '';
}

/**
 * @param {Moment} moment
 * @param {Still} still
 * @param {string} caption
 * @returns {View}
 */
function stillView(moment, still, caption) {
  return {
    file: still.file, caption: `${caption}, at ${formatDuration(still.at_ms)}`, isOwn: true,
    elements: still.elements, elementsFit: !still.may_lag, ...outlineOn(moment.row, still),
  };
}

/**
 * @param {Report} report
 * @param {Moment} moment
 */
function ownView(report, moment) {
  const { shot } = moment;
  const elements = shot && report.snapshots?.find((each) => each.file === shot.file)?.elements;
  return shot && stillView(moment, { ...shot, elements }, `Screenshot: ${shot.label}`);
}

/**
 * Returns a picture from between a row and the next input. For a row that only looked, it prefers the one that has its target.
 * @param {Report} report
 * @param {Moment} moment
 * @param {Still[]} stills
 */
function nextView(report, moment, stills) {
  const { row } = moment;
  if (!row) return undefined;
  const exact = isInteraction(row) ? undefined : stills.findLast((still) => still.file === row.target_in);
  if (exact) return stillView(moment, exact, `The screen of this row${exact.rebuilt ? doubtAbout(exact) : ''}`);
  const next = stills.find((still) => lastRowIn(report, still) >= row.n);
  if (!next || actionsBetween(report, row.n, lastRowIn(report, next)) > 0) return undefined;
  const caption = isInteraction(row) ? 'After the action' : 'After this row';
  return stillView(moment, next, caption + doubtAbout(next));
}

/**
 * Returns the first picture after a row, if fewer actions lie between them than since the picture before.
 * @param {Report} report
 * @param {Moment} moment
 * @param {Still[]} stills
 */
function laterView(report, moment, stills) {
  const n = moment.row?.n ?? Infinity;
  const [last, next] = [stills.findLast((still) => lastRowIn(report, still) < n), stills.find((still) => lastRowIn(report, still) >= n)];
  const actions = next ? actionsBetween(report, n, lastRowIn(report, next)) : Infinity;
  if (!next || !last || actions > actionsBetween(report, lastRowIn(report, last), n)) return undefined;
  const caption = `Later screenshot: ${next.label}, ${describeGap(next.at_ms - moment.at - moment.duration, actions)} later`;
  return { ...stillView(moment, next, ''), caption, isOwn: false };
}

/**
 * Returns the latest picture from before a moment's input, or from before its end.
 * @param {Report} report
 * @param {Moment} moment
 * @param {Still[]} stills
 * @param {boolean} beforeInput
 */
function earlierView(report, moment, stills, beforeInput) {
  const upTo = lastRowIn(report, { row: moment.row?.n, before: beforeInput, at_ms: moment.at });
  const still = stills.findLast((each) => (moment.row ? lastRowIn(report, each) <= upTo : each.at_ms <= moment.at));
  if (!still) return undefined;
  const view = stillView(moment, still, 'Before the action');
  if (beforeInput && view.outline === 'solid') return view;
  const actions = actionsBetween(report, lastRowIn(report, still), upTo);
  const age = describeGap(moment.at + (beforeInput ? 0 : moment.duration) - still.at_ms, actions);
  // The box is right for this picture, but the picture is not what was asked for.
  const outline = view.outline === 'solid' ? 'dashed' : view.outline;
  return { ...view, caption: `Earlier screenshot: ${still.label}, ${age} old`, isOwn: false, outline };
}

/**
 * @param {number} ms
 * @param {number} actions
 */
function describeGap(ms, actions) {
  return `${formatDuration(Math.max(0, ms))}${actions > 0 ? ` and ${plural(actions, 'action')}` : ''}`;
}

/**
 * @param {Report} report
 * @param {Moment} moment
 * @param {number} at
 * @param {string} remark
 * @returns {View | undefined}
 */
function videoView(report, moment, at, remark) {
  const video = report.videos?.findLast((each) => (each.player ?? '') === moment.player && each.at_ms <= at);
  return video && { file: video.file, video, at, caption: `Video at ${formatDuration(at)}${remark}`, isOwn: true };
}

/**
 * @param {Report} report
 * @param {Moment} moment
 * @param {Row} row
 */
function videoBefore(report, moment, row) {
  const frame = report.frames?.find((each) => each.row === row.n);
  const view = frame && videoView(report, moment, frame.at_ms, ', before the action');
  return view && { ...view, box: frame.target, outline: frame.target && /** @type {const} */ ('solid') };
}

/**
 * Returns the video once it has caught up with a moment, and before the next input.
 * @param {Report} report
 * @param {Moment} moment
 * @returns {View | undefined}
 */
function videoAfter(report, moment) {
  const { row } = moment;
  const end = moment.at + moment.duration;
  const hint = row?.target && !isInteraction(row) ? { box: row.target, outline: /** @type {const} */ ('dashed') } : {};
  if (!report.frames) {
    const view = videoView(report, moment, end, '; it may lag behind');
    return view && { ...view, ...hint, isOwn: false };
  }
  const next = report.steps?.find((each) => (row ? each.n > row.n : each.at_ms > end) && sentInput(each));
  const nextInput = report.frames.find((each) => next && each.row === next.n)?.at_ms ?? next?.at_ms ?? Infinity;
  const frames = report.frames.filter((each) => isOf(moment, each) && each.at_ms <= nextInput);
  const sinceEnd = frames.filter((each) => each.at_ms >= end - 1);
  // On a slow machine the first frame after a row comes late.
  const frame = sinceEnd.findLast((each) => each.at_ms <= end + videoSettleMS) ?? sinceEnd[0] ?? frames.at(-1);
  if (!frame) return undefined;
  const isOwn = sinceEnd.length > 0;
  const view = videoView(report, moment, frame.at_ms, isOwn ? '' : `, ${describeGap(end - frame.at_ms, 0)} old`);
  return view && { ...view, ...hint, isOwn };
}
