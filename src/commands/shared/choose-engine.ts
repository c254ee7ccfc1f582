import type { Credentials } from "../../live/nats/options.js";
import { hasLocalNats } from "../../live/nats/local-server.js";
import { InputError } from "../../protocol/errors.js";
import type { Inputs } from "../../protocol/inputs.js";
import type { LiveOptions } from "../../run/live-engine.js";
import type { NatsFlags, RunFlags } from "./engine-flag-types.js";

type LiveChoice = Omit<LiveOptions, "signal">;

export function chooseEngine(
  flags: RunFlags,
  inputs: Inputs,
): { live: LiveChoice } | { live?: undefined; forLackOfServer: boolean } {
  const live = liveOptionsOf(flags, inputs);
  const needsLive = Object.entries({
    "--nats": flags.nats !== undefined,
    "--nats-port": flags.natsPort !== undefined,
    "--prefix": flags.prefix !== undefined,
    "--kubeconfig": flags.kubeconfig !== undefined,
    [`--cluster ${live.cluster}`]: live.cluster !== "embedded",
    "--watchdog external": inputs.watchdog.kind === "external",
  }).find(([, given]) => given)?.[0];

  if (flags.engine === "embedded") {
    if (needsLive === undefined) return { forLackOfServer: false };
    throw new InputError(`${needsLive} needs the live engine. Leave it out, or leave out --engine embedded.`);
  }
  if (flags.engine === undefined && needsLive === undefined && !hasLocalNats()) return { forLackOfServer: true };
  return { live };
}

export function liveOptionsOf(flags: Omit<RunFlags, "seed">, { scenario, watchdog }: Inputs): LiveChoice {
  const { nats = "local", natsPort: port, prefix, kubeconfig, cluster = "embedded" } = flags;
  const credentials = credentialsOf(flags);
  if (kubeconfig !== undefined && flags.cluster !== undefined) {
    throw new InputError("--cluster and --kubeconfig each choose a cluster. Give one of them.");
  }
  if (Object.values(credentials).some((file) => file !== undefined) && /^(local|docker)$/i.test(nats)) {
    throw new InputError("Credentials are for a server that is already running. Give its URL with --nats.");
  }
  return {
    // An external watchdog's timers are real.
    speed: flags.speed ?? (watchdog.kind === "external" ? 1 : scenario.speed),
    nats: { nats, port, prefix, credentials },
    cluster: kubeconfig === undefined ? cluster : "external",
    kubeconfig,
  };
}

export function credentialsOf(flags: NatsFlags): Credentials {
  const { natsCreds, natsNkey, natsCa, natsCert, natsKey } = flags;
  return { credsFile: natsCreds, nkeyFile: natsNkey, tlsCa: natsCa, tlsCert: natsCert, tlsKey: natsKey };
}
