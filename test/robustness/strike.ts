// Chooses a moment from a rehearsal of the command, and kills at it.
import { existsSync, renameSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Random } from "../../src/sim/random.js";
import type { Victim } from "./commands.js";
import { send } from "./processes.js";
import type { Stage, Started } from "./stage.js";

const LOOK_EVERY_MS = 10;
const PHASES = ["start-up", "middle", "step"] as const;

export interface Strike {
  victim: Victim;
  /** A signal, or how a worker ends. */
  means: string;
  /** `step` stops the command between two of its calls to the system, most of which write the results. */
  phase: (typeof PHASES)[number];
  /** The step's number, or milliseconds from the moment when the victim is there in that phase. */
  at: number;
}

/** What an undisturbed command was doing at some time. */
export interface Glimpse {
  ms: number;
  steps: number;
  hasBegun: boolean;
  programs: string[];
}

export async function observe(stage: Stage, started: Started) {
  const glimpses: Glimpse[] = [];
  for (; !started.isOver(); await sleep(3 * LOOK_EVERY_MS)) {
    const programs = stage.processes().map(({ name }) => name);
    glimpses.push({ ms: performance.now(), steps: started.steps.length, hasBegun: started.hasBegun(), programs });
  }
  return glimpses;
}

const isProgram = (victim: Victim) => victim !== "itself" && victim !== "worker";

export function chooseStrike(chance: Random, victim: Victim, glimpses: Glimpse[], steps: number): Strike {
  // nats-server takes SIGHUP as a request to read its settings again.
  const signals = [
    "SIGKILL",
    "SIGKILL",
    "SIGKILL",
    "SIGTERM",
    "SIGINT",
    ...(victim === "nats-server" ? [] : ["SIGHUP"]),
  ];
  const means = chance.pick(victim === "worker" ? ["exit", "out of memory"] : signals);
  const [drawn, share] = [chance.pick(victim === "itself" ? [...PHASES, "step" as const] : PHASES), chance.next()];
  const phase = victim === "worker" ? "middle" : drawn;
  const present = glimpses.filter(({ programs }) => !isProgram(victim) || programs.includes(victim));
  const within = (from = 0, to = 0) => Math.floor(from + share * (to - from));
  if (phase === "step") {
    const at = isProgram(victim) ? within(present[0]?.steps, present.at(-1)?.steps) : within(0, steps);
    return { victim, means, phase, at };
  }
  const inPhase = present.filter(({ hasBegun }) => hasBegun === (phase === "middle"));
  return { victim, means, phase, at: within(0, (inPhase.at(-1)?.ms ?? 0) - (inPhase[0]?.ms ?? 0)) };
}

/** Whether it landed on something that was alive. */
export async function strike({ victim, means, phase, at }: Strike, stage: Stage, started: Started) {
  const target = () => (isProgram(victim) ? stage.processes().find(({ name }) => name === victim)?.pid : started.pid);
  const until = async (condition: () => boolean) => {
    while (!started.isOver() && !condition()) await sleep(LOOK_EVERY_MS);
  };
  if (phase === "step") {
    await until(started.standsStill);
  } else {
    await until(() => (phase === "start-up" || started.hasBegun()) && target() !== undefined);
    await Promise.race([sleep(at), started.ended]);
  }
  if (started.isOver()) return false;

  if (victim === "worker") {
    writeFileSync(`${stage.doom}.soon`, means);
    renameSync(`${stage.doom}.soon`, stage.doom);
    await started.ended;
    return existsSync(`${stage.doom}.met`);
  }
  const pid = target();
  const sent = pid !== undefined && send(pid, means);
  if (phase === "step") send(started.pid, "SIGCONT");
  return victim === "itself" && means === "SIGKILL" ? (await started.ended).signal === means : sent;
}
