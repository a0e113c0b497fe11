// The two ways in which the page turns a request down.

/** Nothing was done, and another attempt may succeed. */
export class Obstacle extends Error {}

/** The scenario asks for something that can never work. */
export class BadRequest extends Error {}
