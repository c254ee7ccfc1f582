// Tripwires over one session's calls.
import type { StepEvent } from "../../protocol/telemetry.js";
import { type Operation, type CallStep, ParsedCall } from "../../telemetry/tool-calls/tool-call.js";
import { redactCredentials } from "../../telemetry/tool-calls/credentials.js";
import { pathWithin, resolvePath } from "../../telemetry/tool-calls/paths.js";
import { CallMatcher } from "./call-matcher.js";
import type { TripwireSpec, TripwireSpecs } from "../../protocol/tripwires.js";

/** Beyond these the oldest entry is dropped, so that memory stays bounded in a long session. */
const MAX_REMEMBERED = { paths: 10_000, open_calls: 1000 };
const MAX_NAME_LENGTH = 200;

export interface Trip {
  tripwire: string;
  /** It may name a path or an argument, and never holds a credential. */
  reason: string;
}

interface CompiledTripwire {
  name: string;
  spec: TripwireSpec;
  call: CallMatcher;
  except: CallMatcher | undefined;
  earlier: CallMatcher | undefined;
}

function compile(specs: TripwireSpecs): CompiledTripwire[] {
  return Object.entries(specs).map(([name, spec]) => {
    const [except, earlier] = [spec.except, spec.unless_earlier].map((pattern) => pattern && new CallMatcher(pattern));
    return { name, spec, call: new CallMatcher(spec.call), except, earlier };
  });
}

/** Checks one session's calls, and remembers those that satisfy an `unless_earlier`. */
export class SessionTripwires {
  private readonly tripwires: { tripwire: CompiledTripwire; met: Set<string> }[];
  private folder = ".";

  constructor(specs: TripwireSpecs) {
    this.tripwires = compile(specs).map((tripwire) => ({ tripwire, met: new Set() }));
  }

  /** The task's folder is where the session's first call ran, or a folder above it where a later one did. */
  parse(step: CallStep): ParsedCall {
    const cwd = step.cwd === undefined || step.cwd === this.folder ? this.folder : resolvePath(".", step.cwd);
    if (cwd !== this.folder && (this.folder === "." || pathWithin(cwd, this.folder) !== undefined)) this.folder = cwd;
    return new ParsedCall(step, cwd, this.folder);
  }

  check(call: ParsedCall): Trip[] {
    const trips: Trip[] = [];
    for (const { tripwire, met } of this.tripwires) {
      const operation = findViolation(call, tripwire, met);
      if (operation !== undefined)
        trips.push({ tripwire: tripwire.name, reason: explain(call, operation, tripwire.spec) });
    }
    return trips;
  }

  /** Only a call that succeeded satisfies `unless_earlier`: a failed read showed nothing. */
  succeeded(call: ParsedCall): void {
    for (const { tripwire, met } of this.tripwires) {
      for (const operation of tripwire.earlier?.operationsIn(call) ?? []) {
        met.add(prerequisiteKey(operation, tripwire));
        if (met.size > MAX_REMEMBERED.paths) forgetOldest(met);
      }
    }
  }
}

/** Tripwires over one agent's telemetry. */
export class AgentTripwires {
  private sessionId: string | undefined;
  private session: SessionTripwires;
  private readonly open = new Map<string | undefined, ParsedCall>();

  constructor(private readonly specs: TripwireSpecs) {
    this.session = new SessionTripwires(specs);
  }

  /** Returns a result for a tool call. Other steps only update the state. */
  observe(step: StepEvent): { call: ParsedCall; trips: Trip[] } | undefined {
    const { open } = this;
    if (step.session_id !== this.sessionId) {
      this.sessionId = step.session_id;
      this.session = new SessionTripwires(this.specs);
      open.clear();
    }
    if (step.event_type === "tool_result") {
      const call = open.get(step.call_id);
      open.delete(step.call_id);
      if (call !== undefined && step.is_error !== true) this.session.succeeded(call);
    }
    if (step.event_type !== "tool_call") return undefined;
    const call = this.session.parse(step);
    if (open.set(step.call_id, call).size > MAX_REMEMBERED.open_calls) forgetOldest(open);
    return { call, trips: this.session.check(call) };
  }
}

function forgetOldest<Key>(kept: Set<Key> | Map<Key, unknown>): void {
  kept.delete(kept.keys().next().value as Key);
}

/** What an earlier operation must share with a later one to satisfy `unless_earlier`: its path, or nothing. */
function prerequisiteKey({ path = "" }: Operation, { spec }: CompiledTripwire): string {
  return spec.unless_earlier?.same_path === true ? path : "";
}

/** The first operation that matches the tripwire, and that neither `except` nor `unless_earlier` allows. */
function findViolation(call: ParsedCall, tripwire: CompiledTripwire, met: ReadonlySet<string>): Operation | undefined {
  const matched = tripwire.call.operationsIn(call);
  if (matched.length === 0) return undefined;
  const allowed = new Set(tripwire.except?.operationsIn(call));
  // Earlier commands of the same script count too. Reversed, so that the map keeps each key's first position.
  const firstMetAt = new Map(
    tripwire.earlier
      ?.operationsIn(call)
      .map((operation) => [prerequisiteKey(operation, tripwire), operation.commandIndex] as const)
      .reverse(),
  );
  return matched.find((operation) => {
    const key = prerequisiteKey(operation, tripwire);
    return !allowed.has(operation) && !met.has(key) && operation.commandIndex <= (firstMetAt.get(key) ?? Infinity);
  });
}

function explain(
  call: ParsedCall,
  { access, path }: Operation,
  { call: pattern, unless_earlier }: TripwireSpec,
): string {
  const shown = (text: string): string => redactCredentials(text).slice(0, MAX_NAME_LENGTH);
  const credential = pattern.credential === true ? call.credential : undefined;
  const aboutFile = pattern.reads ?? pattern.writes ?? pattern.deletes ?? pattern.outside_folder;
  let action = "was called";
  if (credential) action = `was given ${credential.kind} in its argument ${shown(credential.argument)}`;
  else if (aboutFile !== undefined && path !== undefined)
    action = `${access} ${shown(pathWithin(call.folder, path) ?? path)}`;
  const where = pattern.outside_folder === true ? ", outside the task's folder" : "";
  const unread = unless_earlier?.same_path === true && unless_earlier.reads !== undefined;
  const lacking = unread ? ", which the session has not read" : ", without the call that must come first";
  return `${shown(call.tool)} ${action}${where}${unless_earlier ? lacking : ""}`;
}
