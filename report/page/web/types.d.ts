// The JSON that the pages receive. Package report defines each field.

export type Verdict = 'pass' | 'pass-with-concerns' | 'app-failed' | 'test-error';
export type Outcome = 'passed' | 'failed' | 'blocked' | 'skipped' | 'never-reached';
export type Tally = Partial<Record<Outcome, number>>;

export interface Run {
  id: string;
  test_id?: string;
  name: string;
  file: string;
  type: string;
  version?: string;
  state?: string;
  state_code?: string;
  state_reason?: string;
  stopped_by?: string;
  result?: string;
  started: string;
  started_by?: string;
  tags?: string[];
  env?: string;
  build?: string;
  build_url?: string;
  players?: string[];
  attempts: number;
  testrail?: number[];
}

/** A short summary of a run, for one row of a table. */
export interface Digest {
  run: Run;
  verdict: Verdict;
  standing: Outcome;
  reason?: string;
  duration_s: number;
  checks: Tally;
  bugs: number;
  bugs_by_step?: { step: string; bugs: number }[];
  /** The code of each warning. */
  warnings?: string[];
}

export interface Warning { code: string; message: string; file: string; line: number; try: string; row?: number }

export interface Box { x: number; y: number; w: number; h: number }
export interface Post { kind: string; arg: string; held: boolean; detail?: string; ms: number }
export interface Mismatch { reference: string; actual: string; difference?: string }

export interface Failure {
  message: string;
  row?: number;
  action?: string;
  source?: string;
  code?: string;
  stack?: string[];
  wanted?: string;
  seen?: string;
  diff?: string;
  backtrace?: string;
  tried?: string;
  near?: string[];
  evidence?: string[];
  mismatch?: Mismatch;
  services?: string;
}

export interface Row {
  n: number;
  action: string;
  backend: string;
  via?: string;
  rung?: string;
  expect?: string;
  result: string;
  ok: boolean;
  at_ms: number;
  duration_ms: number;
  post?: Post[];
  url?: string;
  kind?: string;
  actor?: string;
  source?: string;
  code?: string;
  stack?: string[];
  group?: string;
  player?: string;
  screenshot?: string;
  target?: Box;
  surface?: number;
  layout?: number;
  target_in?: string;
  tried?: string;
  failure?: Failure;
  /** Set by the live view on a row that has begun and not ended. */
  running?: boolean;
}

export interface Group {
  id: number; name: string; outcome: Outcome; reason?: string; row?: number; parent?: number; source?: string; hook?: boolean;
}
export interface Check { name: string; outcome: Outcome; group?: string; group_id?: number; row?: number; detail?: string; source?: string }
export interface Bug {
  id: number; title: string; severity: string; detail?: string; group?: string; group_id?: number; row?: number; screenshot?: string;
  attempt?: number;
}

/** When a picture was taken, and of what. */
interface Picture { at_ms: number; row?: number; player?: string; surface?: number; layout?: number }
export interface Screenshot extends Picture { file: string; label: string; width: number; height: number; part?: boolean }
export interface Snapshot extends Picture { file?: string; elements?: string; before?: boolean; may_lag?: boolean; rebuilt?: boolean }
export interface Frame extends Picture { target?: Box }
/** A screenshot, or a snapshot that has a picture. */
export interface Still extends Snapshot { file: string; label: string }

export interface ElementList { elements: ListedElement[]; partial?: boolean; brief?: boolean }
export interface ListedElement {
  depth: number; role: string; name?: string; state?: string; box: Box; locator?: string; may_be_ambiguous?: boolean;
}

/** What the screen pane shows. */
export interface View {
  file: string;
  /** Set with at, the time in the run, if file is a video. */
  video?: Video;
  at?: number;
  caption: string;
  /** Set unless the picture is older than the moment. */
  isOwn: boolean;
  box?: Box;
  outline?: 'solid' | 'dashed' | 'moved';
  /** The file of its elements, and whether their boxes are right for the picture. */
  elements?: string;
  elementsFit?: boolean;
}

export interface Video { file: string; at_ms: number; player?: string }
export interface Connection { backend: string; connected: boolean; detail?: string; at_ms: number; player?: string }
export interface Message { from: string; text: string; at_ms: number; row?: number; attachments?: string[] }

export interface Agentic {
  enabled: boolean;
  goal?: string;
  iterations?: number;
  model_verdict?: string;
  model_summary?: string;
  tool_set?: string[];
  todo?: { text: string; done: boolean }[];
  knowledge?: string[];
  memory?: string;
}

export interface Report {
  app: string;
  screen?: string;
  /** Missing while a run goes on. */
  verdict?: Verdict;
  outcome?: string;
  reasons?: string[];
  failure?: Failure;
  warnings?: Warning[];
  run: Run;
  earlier_attempts?: { n: number; verdict: Verdict; folder: string }[];
  probes?: { boot: string; process: string; window: string };
  atspi?: { status: string; error?: string };
  cdp?: { available: boolean; browser?: string; error?: string };
  visual?: { description: string; render: string; baseline: { assessment: string } };
  steps?: Row[];
  groups?: Group[];
  checks?: Check[];
  bugs?: Bug[];
  transfers?: { action: string; ok: boolean; result: string }[];
  screenshots?: Screenshot[];
  snapshots?: Snapshot[];
  videos?: Video[];
  frames?: Frame[];
  backends?: Connection[];
  agentic: Agentic;
  transcript?: Message[];
  plan?: { steps: number; completed: number; failed_step?: number; reason?: string };
  escalation?: { reason: string; paused_s: number; ended_by?: string };
  inbox?: { summary: string; actions?: { action: string; at_ms: number }[] };
  timings: Record<string, number>;
  agent?: { version: string; vision?: { model: string } };
  notes?: string[];
}

export interface RunFile { path: string; bytes: number; text?: string }
export interface Builtin { signature: string; group: string; doc: string }

export interface Header { name: string; value: string }
export interface ConsoleLine { at_ms: number; player?: string; level: string; text: string }

export interface PageRequest {
  at_ms: number;
  duration_ms: number;
  player?: string;
  method: string;
  url: string;
  type?: string;
  status: number;
  error?: string;
  pending?: boolean;
  request_headers?: Header[];
  response_headers?: Header[];
  request_body?: string;
  response_body?: string;
}

/** What the pages of a failed scenario requested and logged. */
export interface Traffic { file: string; requests: PageRequest[]; left_out?: number; console: ConsoleLine[] }

/** Everything that the page of one scenario shows. */
export interface Scenario {
  report: Report;
  digest?: Digest;
  files?: RunFile[];
  functions?: Builtin[];
  traffic?: Traffic;
  /** The element lists of the snapshots, by file. */
  elements?: Record<string, ElementList>;
  /** Set for an attempt that another followed. Its page is two folders below the scenario's. */
  retried?: boolean;
  /** The URL prefix of the run's files. */
  base: string;
  back?: { label: string; url: string }[];
}

export type MomentType = 'connected' | 'code' | 'interaction' | 'screenshot' | 'chat' | 'end';

/** One event of the recording. */
export interface Moment {
  type: MomentType;
  at: number;
  duration: number;
  lane: string;
  player: string;
  surface?: number;
  title: string;
  failed: boolean;
  row?: Row;
  shot?: Screenshot;
  message?: Message;
  connection?: Connection;
}

export type Child = Node | string | number | false | null | undefined | Child[];
