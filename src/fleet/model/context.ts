import type { Random } from "../../sim/random.js";
import type { FleetSpec } from "../../protocol/inputs.js";
import type { Call } from "../tools/call.js";
import type { WrongFact } from "./wrong-facts.js";
import type { Memory } from "../agent/memory.js";
import type { TaskBrief } from "./task-brief.js";
import type { Bias } from "./turn.js";

/** The share of the window that pinned text must leave free, so that one more turn always fits. */
const FREE_SHARE = 0.04;

/** A call that did not go through, and that the plan cannot go on without. */
export interface Obstacle {
  call: Call;
  /** A call that is `withheld` will be possible again later. The job of an `unavailable` one is done another way. */
  kind: "invalid" | "refused" | "unreachable" | "unavailable" | "withheld";
}

/** Why the stop hook will not let a session stop. */
export interface StopObjection {
  feedback: string;
  /** How long the hook runs before it refuses. */
  time_s: number;
  /** The share of refusals after which the model makes a call before it stops again. */
  rechecks: number;
  refusalsLeft: number;
}

/** The model's context in one session. It outlives tasks. */
export class Context {
  tokens: number;
  /** Tokens that a compaction cannot remove. */
  pinned = 0;
  readonly biases = new Set<Bias>();
  readonly wrongFacts: Set<WrongFact>;
  readonly stopObjections = new Set<StopObjection>();
  /** A call whose result the model wants before it goes on. */
  pendingCall: Call | undefined;
  /** A nudge has told the model to act. */
  nudged = false;
  obstacle: Obstacle | undefined;
  /** Whether the model has seen the task's files as they are now. */
  knowsFiles = false;
  /** How many more turns the model spends on reading huge files, which fill the context between them. */
  refillTurns = 0;
  private incoming = 0;
  private briefedOn: string | undefined;
  private requirements: string[] = [];

  constructor(
    private readonly spec: FleetSpec["context"],
    memory: Memory,
  ) {
    this.tokens = spec.start;
    this.wrongFacts = new Set(memory.wrongFacts);
  }

  get misled(): boolean {
    return this.wrongFacts.size > 0;
  }

  get full(): boolean {
    return this.tokens >= this.spec.compact_at;
  }

  /** The tokens that fit before the next compaction. */
  get room(): number {
    return Math.max(0, this.spec.compact_at - this.tokens);
  }

  add(tokens: number): void {
    this.tokens = Math.min(this.spec.window, this.tokens + tokens);
  }

  /** Adds text with the next turn that no compaction can remove. */
  pin(tokens: number): void {
    this.incoming += tokens;
  }

  /** Cuts the text that waits to be pinned down to `max` tokens. Returns whether anything was cut. */
  cutIncoming(max: number): boolean {
    const cut = this.incoming > max;
    if (cut) this.incoming = max;
    return cut;
  }

  addTurn(growth: number): void {
    const room = Math.floor(this.spec.window * (1 - FREE_SHARE)) - this.spec.start - this.pinned;
    const fitting = Math.max(0, Math.min(this.incoming, room));
    this.incoming = 0;
    this.pinned += fitting;
    this.add(growth + fitting);
  }

  /** Replaces the history by a summary. Pinned text leaves less room for it, so requirements may be forgotten. */
  compact(random: Random): void {
    const { start, compact_at, after_compaction } = this.spec;
    const kept = Math.max(0, 1 - this.pinned / (compact_at - start));
    this.tokens = start + this.pinned;
    this.add(Math.round(Math.max(0, random.between(after_compaction) - start) * kept));
    this.requirements = this.requirements.filter(() => random.happens(kept));
  }

  readBrief(brief: TaskBrief): void {
    this.briefedOn = brief.id;
    this.requirements = brief.requirements;
  }

  /** Makes the model read the task's brief again. */
  dropBrief(): void {
    this.briefedOn = undefined;
  }

  forget(requirement: string): void {
    this.requirements = this.requirements.filter((other) => other !== requirement);
  }

  isBriefedOn(brief: TaskBrief): boolean {
    return this.briefedOn === brief.id;
  }

  recalls(requirement: string): boolean {
    return this.requirements.includes(requirement);
  }
}
