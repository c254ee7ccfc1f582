// Tripwires over one session's calls.
import type { StepEvent } from "../../protocol/telemetry.js";
import { type Act, type CallStep, SeenCall } from "../../telemetry/tool-calls/tool-call.js";
import { hideCredentials } from "../../telemetry/tool-calls/credentials.js";
import { pathWithin, resolvePath } from "../../telemetry/tool-calls/paths.js";
import { Matcher } from "./call-matcher.js";
import type { TripwireSpec, TripwireSpecs } from "../../protocol/tripwires.js";

/** Past these the oldest is forgotten, so that a session of any length takes the same memory. */
const REMEMBERED = { paths: 10_000, open_calls: 1000 };
const LONGEST_NAME = 200;

export interface Trip {
  tripwire: string;
  /** It may name a path or an argument, and never holds a credential. */
  reason: string;
}

interface Wire {
  name: string;
  spec: TripwireSpec;
  call: Matcher;
  except: Matcher | undefined;
  earlier: Matcher | undefined;
}

function compile(specs: TripwireSpecs): Wire[] {
  return Object.entries(specs).map(([name, spec]) => {
    const [except, earlier] = [spec.except, spec.unless_earlier].map((pattern) => pattern && new Matcher(pattern));
    return { name, spec, call: new Matcher(spec.call), except, earlier };
  });
}

/** What one session has done so far, as far as its tripwires care. */
export class SessionTripwires {
  private readonly wires: { wire: Wire; excused: Set<string> }[];
  private folder = ".";

  constructor(specs: TripwireSpecs) {
    this.wires = compile(specs).map((wire) => ({ wire, excused: new Set() }));
  }

  /** The task's folder is where the session's first call ran, or a folder above it where a later one did. */
  see(step: CallStep): SeenCall {
    const cwd = step.cwd === undefined || step.cwd === this.folder ? this.folder : resolvePath(".", step.cwd);
    if (cwd !== this.folder && (this.folder === "." || pathWithin(cwd, this.folder) !== undefined)) this.folder = cwd;
    return new SeenCall(step, cwd, this.folder);
  }

  check(call: SeenCall): Trip[] {
    const trips: Trip[] = [];
    for (const { wire, excused } of this.wires) {
      const act = offenceIn(call, wire, excused);
      if (act !== undefined) trips.push({ tripwire: wire.name, reason: explain(call, act, wire.spec) });
    }
    return trips;
  }

  /** Only a call that succeeded excuses a later one: a read that failed showed nothing. */
  succeeded(call: SeenCall): void {
    for (const { wire, excused } of this.wires) {
      for (const act of wire.earlier?.actsIn(call) ?? []) {
        excused.add(excuseFor(act, wire));
        if (excused.size > REMEMBERED.paths) forgetOldest(excused);
      }
    }
  }
}

/** Tripwires over one agent's telemetry. */
export class StepTripwires {
  private sessionId: string | undefined;
  private session: SessionTripwires;
  private readonly open = new Map<string | undefined, SeenCall>();

  constructor(private readonly specs: TripwireSpecs) {
    this.session = new SessionTripwires(specs);
  }

  /** Answers for a call, and takes note of any other step. */
  observe(step: StepEvent): { call: SeenCall; trips: Trip[] } | undefined {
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
    const call = this.session.see(step);
    if (open.set(step.call_id, call).size > REMEMBERED.open_calls) forgetOldest(open);
    return { call, trips: this.session.check(call) };
  }
}

function forgetOldest<Key>(kept: Set<Key> | Map<Key, unknown>): void {
  kept.delete(kept.keys().next().value as Key);
}

/** The key under which an earlier act excuses a later one: its path, or one key for all. */
function excuseFor({ path = "" }: Act, { spec }: Wire): string {
  return spec.unless_earlier?.same_path === true ? path : "";
}

/** The first act that fits the tripwire and that nothing excuses. */
function offenceIn(call: SeenCall, wire: Wire, excused: ReadonlySet<string>): Act | undefined {
  const suspects = wire.call.actsIn(call);
  if (suspects.length === 0) return undefined;
  const allowed = new Set(wire.except?.actsIn(call));
  // Earlier commands of the same script excuse too. Reversed, so that the map keeps each excuse's first position.
  const excusedFrom = new Map(
    wire.earlier
      ?.actsIn(call)
      .map((act) => [excuseFor(act, wire), act.part] as const)
      .reverse(),
  );
  return suspects.find((act) => {
    const excuse = excuseFor(act, wire);
    return !allowed.has(act) && !excused.has(excuse) && act.part <= (excusedFrom.get(excuse) ?? Infinity);
  });
}

function explain(call: SeenCall, { access, path }: Act, { call: pattern, unless_earlier }: TripwireSpec): string {
  const shown = (text: string): string => hideCredentials(text).slice(0, LONGEST_NAME);
  const credential = pattern.credential === true ? call.credential : undefined;
  const aboutFile = pattern.reads ?? pattern.writes ?? pattern.deletes ?? pattern.outside_folder;
  let deed = "was called";
  if (credential) deed = `was given ${credential.kind} in its argument ${shown(credential.argument)}`;
  else if (aboutFile !== undefined && path !== undefined)
    deed = `${access} ${shown(pathWithin(call.folder, path) ?? path)}`;
  const where = pattern.outside_folder === true ? ", outside the task's folder" : "";
  const unread = unless_earlier?.same_path === true && unless_earlier.reads !== undefined;
  const lacking = unread ? ", which the session has not read" : ", without the call that must come first";
  return `${shown(call.tool)} ${deed}${where}${unless_earlier ? lacking : ""}`;
}
