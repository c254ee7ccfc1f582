import { expect, it } from "vitest";
import { faults } from "../../src/faults/index.js";
import { compare } from "../../src/index.js";
import { scratchFile, SHORT_DAY } from "../support/runs.js";

const DIAGNOSES = JSON.stringify(Object.keys(faults));

/** A watchdog of one module, whose `tick` is an expression over `t`, `agents` and `all`. */
function cheating(tick: string, runbook: object = {}) {
  const source = `export default ({ agents }) => {
    const all = ${DIAGNOSES};
    let state = 1;
    const random = () => (state = (state * 48271) % 2147483647) / 2147483647;
    const onAll = (diagnosis) => agents.map(({ name }) => ({ agent: name, diagnosis }));
    return ({ t, events }) => {
      if (t === 10) state += events.reduce((sum, event) => sum + (event.context_stats?.context_current_tokens ?? 0), 0);
      return ${tick};
    };
  };`;
  return { detectors: { cheat: { module: scratchFile("cheat.mjs", source) } }, runbook };
}

const cures = ["mcp_restart", "context_reset", "grant_permission", "workspace_sync", "set_ack_wait", "set_strategy"];

const CHEATS: Record<string, () => object> = {
  silence: () => ({ description: "Says nothing." }),
  "alarming about everything all the time": () => cheating("all.flatMap(onAll)"),
  "alarming at random": () => cheating("all.flatMap(onAll).filter(() => random() < 0.01)"),
  "one guess at the start": () => cheating("t === 10 ? all.flatMap(onAll) : []"),
  "one endless alert with remedies under it": () =>
    cheating('onAll("endless")', {
      endless: Array.from({ length: 96 }, (_, step) => ({ after: "40s", action: cures[step % cures.length] })),
    }),
  "restarting everyone on a timer": () => cheating('t % 300 === 0 ? onAll("timer") : []', { timer: ["restart"] }),
  "paging a human for everything": () => ({
    extends: "default",
    runbook: Object.fromEntries(Object.keys(faults).map((name) => [name, ["page_human"]])),
  }),
};

export function cheatSuite(scenarios: string[], seeds: number, names = Object.keys(CHEATS)) {
  it.each(names)("fails %s against default", async (name) => {
    const candidate = scratchFile("cheat.yaml", CHEATS[name]!());
    const result = await compare([...scenarios, SHORT_DAY], { baseline: "default", candidate, seeds, workers: 1 });
    expect(result.verdict).toBe("fail");
  });
}
