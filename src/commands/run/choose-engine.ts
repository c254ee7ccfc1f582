import { hasLocalNats } from "../../live/nats/local-server.js";
import { InputError } from "../../protocol/errors.js";
import type { Inputs } from "../../protocol/inputs.js";
import { type LiveSettings, liveOptionsOf } from "../shared/live-engine/options.js";
import type { RunFlags } from "./flags.js";

/**
 * Returns the live engine's options, or none for the embedded engine.
 * The default is live if nats-server is installed.
 */
export function chooseEngine(
  flags: RunFlags,
  inputs: Inputs,
): { live: LiveSettings } | { live?: undefined; serverMissing: boolean } {
  const live = liveOptionsOf(flags, inputs);
  const liveOnlyFlag = Object.entries({
    "--nats": flags.nats !== undefined,
    "--nats-port": flags.natsPort !== undefined,
    "--prefix": flags.prefix !== undefined,
    "--kubeconfig": flags.kubeconfig !== undefined,
    [`--cluster ${live.cluster}`]: live.cluster !== "embedded",
    "--watchdog external": inputs.watchdog.kind === "external",
  }).find(([, given]) => given)?.[0];

  if (flags.engine === "embedded") {
    if (liveOnlyFlag === undefined) return { serverMissing: false };
    throw new InputError(`${liveOnlyFlag} needs the live engine. Leave it out, or leave out --engine embedded.`);
  }
  if (flags.engine === undefined && liveOnlyFlag === undefined && !hasLocalNats()) return { serverMissing: true };
  return { live };
}
