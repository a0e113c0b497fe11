// The JSON of the live view. Package live defines each field.
import type { Builtin, Verdict } from '../../../page/web/types.js';

export interface Pause { kind: 'ask' | 'escalate'; question: string; until: string }
export interface Status { id: number; name: string; attempt: number; running: boolean; verdict?: Verdict; pause?: Pause }
export interface ScenarioList { scenarios: Status[]; stop_all: boolean }
export interface LiveOptions { input: boolean; functions?: Builtin[]; largest_uploads: number }
