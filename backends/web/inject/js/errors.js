// The two errors with which a request can be rejected.

/** Nothing was done, and another attempt may succeed. */
export class Obstacle extends Error {}

/** The scenario asks for something that can never work. */
export class BadRequest extends Error {}
