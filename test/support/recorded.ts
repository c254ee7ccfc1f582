// Recorded scenarios over made-up transcripts, and watchdogs whose alarms a test decides.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchFolder } from "./runs.js";
import { type Session, session, START } from "./transcripts.js";

/** So many seconds into a session. */
export const at = (seconds: number) => new Date((START + seconds) * 1000).toISOString();

/** Steady work from 0 s on. */
export const working = (minutes: number) => session().work(minutes * 10);

export const incident = (from: number, to: number, more: object = {}) => ({
  fault: "provider-outage",
  from: at(from),
  to: at(to),
  ...more,
});

export type Alarm = [diagnosis: string, from: number, to: number];

/** A folder with `sessions/NAME.jsonl` for each session, and `past.yaml`, a scenario over them. */
export function project(scenario: object, sessions: Record<string, Session> = { first: working(30) }) {
  const folder = scratchFolder();
  const write = (name: string, content: object | string) => {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
    return path;
  };
  for (const [name, { text }] of Object.entries(sessions)) write(`sessions/${name}.jsonl`, text);
  write(
    "alarms.mjs",
    `export default ({ agents: [{ name }], params }) => ({ t, events }) => {
      const now = (events.findLast(({ type }) => type === "heartbeat")?.ts ?? NaN) - ${START};
      const ringing = params.alarms.filter(([, from, to]) => from <= now && now <= to);
      return ringing.map(([diagnosis]) => ({ agent: name, diagnosis, reason: "<b>as told</b>" }));
    };`,
  );
  let watchdogs = 0;
  return {
    folder,
    write,
    path: write("past.yaml", { history: ["sessions/"], ...scenario }),
    /** A watchdog that raises these alarms on every agent. Ticks come every 10 s, so each starts up to that much later. */
    ringing: (...alarms: Alarm[]) =>
      write(`watchdog-${++watchdogs}.yaml`, {
        detectors: { told: { module: "./alarms.mjs", params: { alarms } } },
      }),
  };
}
