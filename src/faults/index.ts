import { ackWaitCascade } from "./ack-wait-cascade.js";
import { brokerOutage } from "./broker-outage.js";
import { consumerStarvation } from "./consumer-starvation.js";
import { contextBloat } from "./context-bloat.js";
import { contextPoisoning } from "./context-poisoning.js";
import { contextRot } from "./context-rot.js";
import { costExplosion } from "./cost-explosion.js";
import type { Fault } from "./fault.js";
import { handoffCascade } from "./handoff-cascade.js";
import { mcpDrop } from "./mcp-drop.js";
import { permissionDenied } from "./permission-denied.js";
import { pingPong } from "./ping-pong.js";
import { podCrash } from "./pod-crash.js";
import { prematureStop } from "./premature-stop.js";
import { promptInjection } from "./prompt-injection.js";
import { providerOutage } from "./provider-outage.js";
import { pvcRolloutDeadlock } from "./pvc-rollout-deadlock.js";
import { reasoningLoop } from "./reasoning-loop.js";
import { staleGit } from "./stale-git.js";
import { stateDrift } from "./state-drift.js";
import { storeOutage } from "./store-outage.js";
import { telemetryGap } from "./telemetry-gap.js";
import { toolFailure } from "./tool-failure.js";
import { toolHallucination } from "./tool-hallucination.js";
import { toolLoop } from "./tool-loop.js";
import { truncatedObservation } from "./truncated-observation.js";

const catalogue = [
  mcpDrop,
  contextBloat,
  permissionDenied,
  staleGit,
  reasoningLoop,
  ackWaitCascade,
  pvcRolloutDeadlock,
  podCrash,
  brokerOutage,
  toolLoop,
  pingPong,
  costExplosion,
  toolHallucination,
  toolFailure,
  prematureStop,
  contextRot,
  contextPoisoning,
  promptInjection,
  handoffCascade,
  stateDrift,
  providerOutage,
  consumerStarvation,
  storeOutage,
  telemetryGap,
  truncatedObservation,
];

export const faults: Record<string, Fault> = Object.fromEntries(catalogue.map((fault) => [fault.name, fault]));
