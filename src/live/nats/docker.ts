import { randomBytes } from "node:crypto";
import { NatsContainer } from "@testcontainers/nats";
import { messageOf, RunError } from "../../protocol/errors.js";
import type { ManagedServer } from "./local-server.js";

/** The release line that the embedded broker models. */
const IMAGE = "nats:2.9";
const CLIENT_PORT = 4222;
const USER = "fleet-chaos";

/** If this process is killed, the reaper of testcontainers removes the container. */
export async function startContainer(port?: number): Promise<ManagedServer> {
  // Docker publishes ports on every interface, so this server gets a password of its own.
  const password = randomBytes(16).toString("hex");
  const container = new NatsContainer(IMAGE).withJetStream().withUsername(USER).withPass(password);
  if (port !== undefined) container.withExposedPorts({ container: CLIENT_PORT, host: port });
  try {
    const started = await container.start();
    return {
      url: `nats://${USER}:${password}@${started.getConnectionOptions().servers as string}`,
      stop: async () => void (await started.stop()),
    };
  } catch (error) {
    throw new RunError(
      `Cannot start ${IMAGE} in a container (${messageOf(error)}). Start Docker, or use --nats local.`,
    );
  }
}
