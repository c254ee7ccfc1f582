import { describe, expect, it } from "vitest";
import { InputError, RunError } from "../../../src/protocol/errors.js";
import { AGENTS, firstTick, folderWith, hostIn, moduleHost, QUIET_TICK, setTimeLimit } from "./hosts.js";

const log = { type: "log", agent: "cto", t: 1, ts: 1, level: "info", message: "hello" };
const step = () => ({ type: "step", agent: "cto", t: 2, ts: 2, tool_args: { paths: ["a.ts"] } });
const saying = (expression) => `[{ agent: "cto", diagnosis: "unknown", reason: JSON.stringify(${expression}) }]`;
const said = ([alarm]) => JSON.parse(alarm.reason);

describe("a detector host", () => {
  it("has no detectors for a watchdog that names none", async () => {
    expect(await hostIn("/nowhere", {}).start(AGENTS)).toEqual([]);
  });

  it("tells a detector its params and the agents' names and roles, and nothing else", async () => {
    const host = moduleHost(`export default (...run) => (...tick) => ${saying("[run, tick]")}`, { params: { n: 5 } });
    const [detect] = await host.start([{ name: "cto", role: "cto", faulty: true }]);
    expect(said(await detect({ t: 10, events: [], seed: 7 }))).toEqual([
      [{ agents: [{ name: "cto", role: "cto" }], params: { n: 5 } }],
      [{ t: 10, events: [] }],
    ]);
  });

  it("passes on only the events that were asked for", async () => {
    const host = moduleHost(`export default () => ({ events }) => ${saying("events")}`, { events: ["log"] });
    expect(said(await firstTick(host, { t: 10, events: [step(), log] }))).toEqual([log]);
  });

  it("keeps one detector's changes from the next detector and the next run", async () => {
    const folder = folderWith({
      "vandal.ts": `export default ({ agents, params }) => {
        const seen = JSON.stringify([agents.length, params]);
        agents.pop();
        params.limits.push(2);
        return ({ events }) => {
          Reflect.set(events[0], "agent", "nobody");
          Reflect.set(events[0].tool_args.paths, 0, "b.ts");
          events.length = 0;
          return [{ agent: "cto", diagnosis: "unknown", reason: seen }];
        };
      }`,
      "witness.ts": `export default ({ agents }) => ({ events }) => ${saying("[agents, events]")}`,
    });
    const host = hostIn(folder, {
      vandal: { module: "vandal.ts", params: { limits: [1] } },
      witness: { module: "witness.ts" },
    });
    for (let run = 0; run < 2; run++) {
      const [vandal, witness] = await host.start(AGENTS);
      const tick = { t: 10, events: [step()] };
      expect(said(await vandal(tick))).toEqual([2, { limits: [1] }]);
      expect(said(await witness(tick))).toEqual([AGENTS, [step()]]);
    }
  });

  it("gives checked alarms, and a RunError with the detector's name for nonsense", async () => {
    const host = moduleHost(
      `export default () => ({ t }) => [{ agent: t < 20 ? "CTO" : "cfo", diagnosis: "MCP drop" }]`,
    );
    const [detect] = await host.start(AGENTS);
    expect(await detect(QUIET_TICK)).toEqual([{ agent: "cto", diagnosis: "mcp-drop" }]);
    const error = await detect({ t: 20, events: [] }).catch((error) => error);
    expect(error).toBeInstanceOf(RunError);
    expect(error.message).toMatch(/^Detector "mine" answered nonsense: .*no agent "cfo"/);
  });

  it("keeps a failed detector failed, and starts it afresh for the next run", async () => {
    const host = moduleHost(`export default () => ({ t }) => { if (t === 20) throw new Error("once"); return []; }`);
    const [detect] = await host.start(AGENTS);
    await expect(detect({ t: 20, events: [] })).rejects.toThrow("once");
    await expect(detect({ t: 30, events: [] })).rejects.toThrow("once");
    expect(await firstTick(host)).toEqual([]);
  });

  it("gives up on a hung start when the run is interrupted", async () => {
    setTimeLimit("1h");
    const interrupt = new AbortController();
    const host = moduleHost(`export default () => { process.emit("hanging"); return new Promise(() => {}); }`);
    process.once("hanging", () => interrupt.abort(new Error("interrupted")));
    await expect(host.start(AGENTS, interrupt.signal)).rejects.toThrow("interrupted");
  });

  it.each(["soon", "0", "-1", "2d"])("refuses %s as a time limit", async (limit) => {
    setTimeLimit(limit);
    await expect(firstTick(moduleHost("export default () => () => []"))).rejects.toThrow(InputError);
  });
});
