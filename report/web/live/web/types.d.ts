// The JSON of the live view, in which package live defines each field, and the page's own types.
import type { Builtin, Verdict } from '../../../page/web/types.js';

export interface Pause { id: number; kind: 'ask' | 'escalate'; question: string; until: string; cut_short?: boolean }

export interface Status {
  id: number;
  run_id: string;
  key: string;
  name: string;
  attempt: number;
  running: boolean;
  verdict?: Verdict;
  pause?: Pause;
  stopping?: boolean;
}

export interface ScenarioList { run: string; scenarios: Status[]; stop_all: boolean }
export interface LiveOptions { input: boolean; functions?: Builtin[]; largest_uploads: number }

export type Connection = 'open' | 'lost' | 'over';

/** What a command is meant for: an attempt's run id, and one of its questions or none. */
export interface Target { attempt: string; pause?: Pause }

/** A message that has not been sent. Its target is what the page showed when it was begun. */
export interface Draft { text: string; target: Target; files?: FileList | null }

/** What the view of one scenario gets from the page around it. */
export interface Page {
  options: LiveOptions;
  /** The button that follows the run again, and the questions of other scenarios. */
  backToLive: HTMLElement;
  otherQuestions: HTMLElement;
  connection(): Connection;
  isTyping(): boolean;
  /** Redraws the page, after a person has changed what it should follow. */
  update(): void;
}
