import { ackWaitCascade } from "./ack-wait-cascade.js";
import { brokerOutage } from "./broker-outage.js";
import { contextBloat } from "./context-bloat.js";
import type { Fault } from "./fault.js";
import { mcpDrop } from "./mcp-drop.js";
import { permissionDenied } from "./permission-denied.js";
import { podCrash } from "./pod-crash.js";
import { pvcRolloutDeadlock } from "./pvc-rollout-deadlock.js";
import { reasoningLoop } from "./reasoning-loop.js";
import { staleGit } from "./stale-git.js";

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
];

export const faults: Record<string, Fault> = Object.fromEntries(catalogue.map((fault) => [fault.name, fault]));
