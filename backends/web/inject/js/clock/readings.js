// Everything through which a page reads the time, made to read a timeline.

/** @typedef {import("./timeline.js").Timeline} Timeline */

/**
 * @typedef {object} ZonedDateTime The part of Temporal that is used here.
 * @property {() => object} toPlainDateTime
 * @property {() => object} toPlainDate
 * @property {() => object} toPlainTime
 */

/**
 * @typedef {object} TemporalAPI
 * @property {{ timeZoneId: () => string }} Now
 * @property {{ fromEpochMilliseconds: (date: number) => { toZonedDateTimeISO: (zone: string) => ZonedDateTime } }} Instant
 */

/** @param {Timeline} timeline */
export function replaceReadings(timeline) {
  const date = () => timeline.date();
  replaceDate(date);
  replaceDefaultOfIntl(date);
  replaceTemporalNow(date);
  Performance.prototype.now = () => timeline.now();
  Object.defineProperty(Performance.prototype, "timeOrigin", { get: () => timeline.origin() });

  // Frameworks compare an event's time with performance.now(), and drop an event that seems older than its listener.
  /** @type {WeakMap<Event, number>} */
  const stamps = new WeakMap();
  Object.defineProperty(Event.prototype, "timeStamp", {
    /** @this {Event} */
    get() {
      if (!stamps.has(this)) stamps.set(this, timeline.now());
      return stamps.get(this);
    },
  });
}

/** @param {() => number} date */
function replaceDate(date) {
  const RealDate = Date;
  RealDate.now = date;
  globalThis.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    apply: () => new RealDate(date()).toString(),
    construct: (_, args, subclass) => Reflect.construct(RealDate, args.length ? args : [date()], subclass),
  });
}

/** @param {() => number} date */
function replaceDefaultOfIntl(date) {
  const prototype = Intl.DateTimeFormat.prototype;
  const realFormat = Object.getOwnPropertyDescriptor(prototype, "format")?.get;
  const realToParts = prototype.formatToParts;
  Object.defineProperty(prototype, "format", {
    /** @this {Intl.DateTimeFormat} */
    get() {
      const format = realFormat?.call(this);
      return (/** @type {Date | number} */ value = date()) => format(value);
    },
  });
  prototype.formatToParts = function (value = date()) {
    return realToParts.call(this, value);
  };
}

/** @param {() => number} date */
function replaceTemporalNow(date) {
  /** @type {TemporalAPI | undefined} */
  const temporal = Reflect.get(globalThis, "Temporal");
  if (!temporal) return;
  const instant = () => temporal.Instant.fromEpochMilliseconds(date());
  const zoned = (zone = temporal.Now.timeZoneId()) => instant().toZonedDateTimeISO(zone);
  Object.assign(temporal.Now, {
    instant,
    zonedDateTimeISO: zoned,
    plainDateTimeISO: (/** @type {string | undefined} */ zone) => zoned(zone).toPlainDateTime(),
    plainDateISO: (/** @type {string | undefined} */ zone) => zoned(zone).toPlainDate(),
    plainTimeISO: (/** @type {string | undefined} */ zone) => zoned(zone).toPlainTime(),
  });
}
