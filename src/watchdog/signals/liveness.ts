import { age, timer, number, type Signal, secondsSince, windowCount, text } from "./signal.js";
import { Dependency } from "../../telemetry/views/change-flags.js";

const { catchAll, anyEvent, heartbeat, activity, status, inbox } = Dependency;

/** Whether an agent's telemetry is arriving. */
export const livenessSignals: Record<string, Signal> = {
  "heartbeat.status": text(activity, (view) => view.heartbeat?.status, "", { values: ["active", "idle"] }),
  "heartbeat.age_s": timer(heartbeat, (view, t) => secondsSince(view.heartbeat?.t, t), "Since the last heartbeat"),
  "heartbeat.missed_s": number(
    heartbeat | inbox,
    ({ heartbeat, inbox: { latest, continuousSince } }) =>
      heartbeat && latest && Math.max(0, Math.floor(latest.t - Math.max(heartbeat.t, continuousSince))),
    "For how long `inbox` events have kept coming with no heartbeat. It stays low when it is the telemetry that fails",
  ),
  "status.age_s": age(status, (view, t) => secondsSince(view.status.latest?.t, t), "Since the last `status`"),
  "telemetry.silent_s": timer(
    anyEvent,
    (view, t) => secondsSince(view.lastArrivalAt, t),
    "Since any event about the agent arrived, however old it was",
  ),
  "telemetry.gaps_5m": windowCount(
    catchAll,
    (view, t) => view.heartbeatGaps.countAt(t),
    "How often in the last 5 minutes the agent was heard again after a heartbeat had gone missing",
  ),
};
