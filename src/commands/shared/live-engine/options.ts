// Turns flags into the live engine's options.
import type { NatsCredentials } from "../../../live/nats/options.js";
import { InputError } from "../../../protocol/errors.js";
import type { Inputs } from "../../../protocol/inputs.js";
import type { LiveOptions } from "../../../run/live-engine.js";
import type { NatsFlags, LiveEngineFlags } from "./flags.js";

export type LiveSettings = Omit<LiveOptions, "signal">;

export function liveOptionsOf(flags: LiveEngineFlags, { scenario, watchdog }: Inputs): LiveSettings {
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

export function credentialsOf(flags: NatsFlags): NatsCredentials {
  const { natsCreds, natsNkey, natsCa, natsCert, natsKey } = flags;
  return { credsFile: natsCreds, nkeyFile: natsNkey, tlsCa: natsCa, tlsCert: natsCert, tlsKey: natsKey };
}
