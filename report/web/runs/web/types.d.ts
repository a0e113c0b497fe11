// The JSON of the Runs view. Package store defines each field.
import type { Digest, Outcome, Run, Tally } from '../../../page/web/types.js';

export interface Entry extends Digest { run: Run & { test_id: string }; job: string; reviewed?: number[]; testrail_run?: number }
export interface Paged<T> { items: T[]; total: number; page: number; size: number }
export interface Facets { build?: string[]; env?: string[]; tag?: string[]; by?: string[]; bugs: boolean }
export interface RunsPage extends Paged<Entry> { standings: Tally; facets: Facets }

export interface Build {
  name: string;
  url?: string;
  first: string;
  runs: number;
  standings: Tally;
  bugs: number;
  reviewed: number;
  duration_s: number;
  envs?: string[];
  previous?: string;
}

export interface Point { id: string; standing: Outcome; started: string; duration_s: number; build?: string; flaky?: boolean }
export interface Test {
  latest: Entry;
  runs: number;
  recent: Point[];
  standings: Tally;
  flaky: number;
  median_s: number;
  trend?: number;
  namesakes?: string[];
}
export interface Difference { kind: string; base?: Entry; head?: Entry }
export interface Comparison { base: string; head: string; builds?: string[]; differences?: Difference[] }
export interface Settings { no_testrail?: string; testrail_run: number; filters: string[]; choices: Record<string, string[]>; problem?: string }

export interface Column<T> {
  name: string;
  /** The order that a first click on the heading gives. */
  sort?: string;
  class?: string;
  cell: (item: T) => import('../../../page/web/types.js').Child;
}
