import type { Credentials } from "../../engine/nats/options.js";
import { hasLocalNats } from "../../engine/nats/server.js";
import { InputError } from "../../protocol/errors.js";
import type { Inputs } from "../../protocol/inputs.js";
import type { LiveOptions } from "../../run/live-engine.js";
import type { NatsFlags, RunFlags } from "./flags.js";

export type EngineChoice = { live: Omit<LiveOptions, "signal"> } | { live?: undefined; forLackOfServer: boolean };

export function chooseEngine(flags: RunFlags, { scenario, watchdog }: Inputs): EngineChoice {
  const { nats, natsPort: port, prefix, kubeconfig, cluster = "embedded" } = flags;
  const credentials = credentialsOf(flags);
  const needsLive = Object.entries({
    "--nats": nats !== undefined,
    "--nats-port": port !== undefined,
    "--prefix": prefix !== undefined,
    "--kubeconfig": kubeconfig !== undefined,
    [`--cluster ${cluster}`]: cluster !== "embedded",
    "--watchdog external": watchdog.kind === "external",
  }).find(([, given]) => given)?.[0];

  if (kubeconfig !== undefined && flags.cluster !== undefined) {
    throw new InputError("--cluster and --kubeconfig each choose a cluster. Give one of them.");
  }
  if (Object.values(credentials).some((file) => file !== undefined) && /^(local|docker)$/i.test(nats ?? "local")) {
    throw new InputError("Credentials are for a server that is already running. Give its URL with --nats.");
  }
  if (flags.engine === "embedded") {
    if (needsLive !== undefined)
      throw new InputError(`${needsLive} needs the live engine. Leave it out, or leave out --engine embedded.`);
    return { forLackOfServer: false };
  }
  if (flags.engine === undefined && needsLive === undefined && !hasLocalNats()) return { forLackOfServer: true };
  return {
    live: {
      // An external watchdog's timers are real.
      speed: flags.speed ?? (watchdog.kind === "external" ? 1 : scenario.speed),
      nats: { nats: nats ?? "local", port, prefix, credentials },
      cluster: kubeconfig === undefined ? cluster : "external",
      kubeconfig,
    },
  };
}

export function credentialsOf(flags: NatsFlags): Credentials {
  const { natsCreds, natsNkey, natsCa, natsCert, natsKey } = flags;
  return { credsFile: natsCreds, nkeyFile: natsNkey, tlsCa: natsCa, tlsCert: natsCert, tlsKey: natsKey };
}
