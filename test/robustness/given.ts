// Servers that stand for someone else's. Each has a thing of theirs that is named like one of ours.
import { connect } from "nats";
import { expect } from "vitest";
import { kubectl, startTestCluster } from "../support/kubernetes.js";
import { startTestServer } from "../support/nats.js";

export interface Given {
  flags: string[];
  /** Asserts that it holds what it held at the start. */
  checkUntouched(): Promise<void>;
  stop(): Promise<void>;
}

export async function startGiven(kind: "nats" | "kubernetes"): Promise<Given> {
  if (kind === "kubernetes") {
    const { kubeconfig, stop } = await startTestCluster();
    await kubectl(kubeconfig, "create", "namespace", "fleet-chaos-0000000000");
    const namespaces = () => kubectl(kubeconfig, "get", "namespaces", "-o", "name");
    const before = await namespaces();
    return {
      flags: ["--kubeconfig", kubeconfig],
      checkUntouched: async () => expect(await namespaces()).toBe(before),
      stop,
    };
  }
  const server = await startTestServer();
  const client = await connect({ servers: server.url });
  const { streams } = await client.jetstreamManager({ timeout: 60_000 });
  const theirs = "CHAOS-00000000_AGENT_INBOX_CEO";
  await streams.add({ name: theirs });
  return {
    flags: ["--nats", server.url],
    checkUntouched: async () => expect(await streams.names().next()).toEqual([theirs]),
    stop: () => client.close().then(server.stop),
  };
}
