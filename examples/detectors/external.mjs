// A watchdog of its own, which speaks only NATS: it restarts an MCP server that an agent reports as disconnected.
//   fleet-chaos run mcp-drop --watchdog external --nats-port 4333
//   node external.mjs nats://127.0.0.1:4333 [SUBJECT_ROOT]
import { connect } from "nats";

const RETRY_AFTER_S = 120;

const [url, root = "genbrain.agents"] = process.argv.slice(2);
if (url === undefined) {
  console.error("Usage: node external.mjs URL [SUBJECT_ROOT], as `fleet-chaos run --watchdog external` prints them.");
  process.exit(2);
}

// It waits for the server to start, and ends when the server does.
const nats = await connect({ servers: url, waitOnFirstConnect: true, reconnectTimeWait: 200 });
const send = (agent, topic, body) => nats.publish(`${root}.${agent}.${topic}`, JSON.stringify(body));
const restarted_s = new Map();

for await (const message of nats.subscribe(`${root}.*.status`)) {
  // Time comes from the events, so that the watchdog behaves the same at any --speed.
  const { agent, t, mcp_status } = message.json();
  for (const { server, status } of mcp_status.connections) {
    if (status !== "disconnected") continue;
    const reason = `${server} is disconnected`;
    send(agent, "alarm", { agent, diagnosis: "mcp-drop", reason });

    const key = `${agent} ${server}`;
    if (t - (restarted_s.get(key) ?? -Infinity) < RETRY_AFTER_S) continue;
    restarted_s.set(key, t);
    send(agent, "control", { action: "mcp_restart", server, reason });
  }
}
