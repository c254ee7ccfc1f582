import { connect } from "nats";
import { expect, it, onTestFinished } from "vitest";
import { LIMITS } from "../../src/protocol/limits.js";
import { startCli } from "../support/cli.js";
import { describeWithNats } from "../support/nats.js";

const nested = (levels: number) => `{"diagnosis":"a","action":"nudge","a":${"[".repeat(levels)}${"]".repeat(levels)}}`;
const FITS_BOTH = '{"diagnosis":"unknown","action":"nudge","reason":"At the limit"}';
/** Each is wrong as an alarm and as a control message. */
const MALFORMED = [
  ...["", "restart", "null", "7", "[]", "{}", '{"action":', "\u0000\ufffd"],
  ...['{"action":7,"diagnosis":7}', '{"action":"explode","diagnosis":""}', '{"action":"constructor"}'],
  '{"action":"nudge","diagnosis":"unknown","args":[]}',
  '{"action":"nudge","diagnosis":"unknown","reason":{}}',
  '{"action":"set_ack_wait","ack_wait":30}',
  '{"action":"revoke_writes","lasts":"-5m"}',
  '{"__proto__":{"action":"restart","diagnosis":"unknown"}}',
  FITS_BOTH.padEnd(LIMITS.message_bytes + 1),
  FITS_BOTH.padEnd(1_000_000),
  nested(LIMITS.message_nesting),
  nested(15_000),
];

describeWithNats("a live run", () => {
  it("records malformed messages as ignored, outlasts a flood, and takes a good one at the limit", async () => {
    const line = "run healthy --watchdog none --speed 30 --set scenario.duration=10m --set scenario.expect=null";
    const started = startCli(line.split(" "), { NODE_OPTIONS: "--max-old-space-size=256" });
    const [, address] = await started.printed(/on (127\.0\.0\.1:\d+)/);
    await started.printed(/The fleet is working/);
    const client = await connect({ servers: address, reconnect: false });
    onTestFinished(() => client.close());
    for (const topic of ["alarm", "control"]) {
      for (const text of MALFORMED) client.publish(`genbrain.agents.cto.${topic}`, text);
      client.publish(`genbrain.agents.nobody.${topic}`, FITS_BOTH);
      client.publish(`genbrain.agents.cto.${topic}`, FITS_BOTH.padEnd(LIMITS.message_bytes));
    }
    client.publish("genbrain.agents.cso.control", '{"action":"set_ack_wait","ack_wait":"99999999999999999999d"}');
    for (let sent = 0; sent < 100_000; sent++) client.publish("genbrain.agents.ceo.control", "flood");
    await client.flush();

    const { code, stdout, stderr } = await started.ended;
    expect(code, stderr).toBe(0);
    expect(stdout + stderr).toMatch(/Dropped \d{5} messages/);
    const about = (type: string) => started.record().filter((event) => event.type === type && event.agent === "cto");
    expect([...about("alarm"), ...about("control")].map(({ reason }) => reason)).toEqual([
      "At the limit",
      "At the limit",
    ]);
    expect(about("ignored")).toHaveLength(2 * MALFORMED.length);
    expect(started.record().at(-1)).toMatchObject({ type: "end", status: "complete" });
  });
});
