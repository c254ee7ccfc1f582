import { age, clock, number, type Signal, since, tally, text } from "./signal.js";
import { Topic } from "../../telemetry/views/topics.js";

const { rare, arrival, heartbeat, activity, status, inbox } = Topic;

/** Whether an agent is heard from. */
export const livenessSignals: Record<string, Signal> = {
  "heartbeat.status": text(activity, (view) => view.heartbeat?.status),
  "heartbeat.age_s": clock(heartbeat, (view, t) => since(view.heartbeat?.t, t), "Since the last heartbeat"),
  "heartbeat.missed_s": number(
    heartbeat | inbox,
    ({ heartbeat, inbox: { latest, unbrokenSince } }) =>
      heartbeat && latest && Math.max(0, Math.floor(latest.t - Math.max(heartbeat.t, unbrokenSince))),
    "For how long `inbox` events have kept coming with no heartbeat. It stays low when it is the telemetry that fails",
  ),
  "status.age_s": age(status, (view, t) => since(view.status.latest?.t, t), "Since the last `status`"),
  "telemetry.silent_s": clock(
    arrival,
    (view, t) => since(view.heardAt, t),
    "Since any event about the agent arrived, however old it was",
  ),
  "telemetry.gaps_5m": tally(
    rare,
    (view, t) => view.gaps.at(t),
    "How often in the last 5 minutes the agent was heard again after a heartbeat had gone missing",
  ),
};
