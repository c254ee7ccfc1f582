// Stored files that went through a tool or a hand.
import { rmSync, writeFileSync } from "node:fs";
import { beforeEach, expect, it } from "vitest";
import { edit, fleetChaos, json, jsonLines, RELEASES, text, workInCopyOf } from "../../promises/support.js";

const [, samples] = RELEASES.at(-1)!;
beforeEach(() => workInCopyOf(samples));

/** As `jq -cS` prints it. */
const sorted = (value: unknown) =>
  JSON.stringify(value, (_key, part) =>
    part?.constructor === Object ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
  );

async function pageOf(folder: string) {
  expect(await fleetChaos(`report ${folder}`)).toMatchObject({ code: 0 });
  return text(folder, "report.html");
}

it("a record with sorted keys is not run again, and says why", async () => {
  // Only this version's records are run again, so the sample is made anew.
  rmSync("run", { recursive: true });
  await fleetChaos(json("commands.json")[0]);
  const [header, ...events] = jsonLines("run/record.jsonl");
  writeFileSync("run/record.jsonl", [JSON.stringify(header), ...events.map(sorted)].join("\n"));
  expect(await fleetChaos("replay run")).toMatchObject({ code: 0 });

  writeFileSync("run/record.jsonl", [header, ...events].map(sorted).join("\n"));
  expect(await pageOf("run")).toMatch(/no comparison with oracle: .*keys were put in another order/);
  for (const command of ["replay run", "replay run --save-scenario again.yaml"]) {
    expect(await fleetChaos(command)).toMatchObject({ code: 2, stderr: expect.stringContaining("in another order") });
  }
});

it("a study.json with sorted keys is refused for that", async () => {
  const file = "shards/shard-1-of-2/study.json";
  writeFileSync(file, sorted(json(file)));
  expect((await fleetChaos("merge shards")).stderr).toContain(`${file} has had its keys put in another order`);
});

it("a comparison with sorted keys gives the same page", async () => {
  const page = await pageOf("compare");
  writeFileSync("compare/result.json", sorted(json("compare/result.json")));
  expect(await pageOf("compare")).toBe(page);
});

it("a sweep with sorted keys and a BOM keeps each value under its parameter", async () => {
  const result = json("sweep/result.json");
  result.parameters.push({ path: "fleet.tasks.load", values: ["50%"] });
  for (const { values } of result.points) values["fleet.tasks.load"] = "50%";
  writeFileSync("sweep/result.json", `\ufeff${sorted(result)}`);
  expect(await pageOf("sweep")).toMatch(/most_behind, fleet\.tasks\.load.*>\s*8, 50%/s);
});

it.each([
  ["measure", "value", '"n/a"', 'scenarios.0.detected_share.value is "n/a", and must be a number'],
  ["measure", "seeds", "null", "seeds is null, and must be a number"],
  ["compare", "margin", '"10"', '.margin is "10", and must be a number'],
  ["ablation", "without", "[]", "removed.0.pooled.mttr_s.without is a list, and must be a number"],
  ["sweep", "budget", "{}", "budget is a map, and must be a number"],
  ["scan", "held_s", "true", "alerts.0.held_s is true, and must be a number"],
])("the %s result whose %s is %s is refused", async (kind, key, value, cause) => {
  edit(`${kind}/result.json`, new RegExp(`(?<="${key}": ?)[\\d.]+`), value);
  const { code, stderr } = await fleetChaos(`report ${kind}`);
  expect([code, stderr]).toEqual([2, expect.stringContaining(`${kind}/result.json: `)]);
  expect(stderr).toContain(cause);
});

it.each([
  ["horizon", /:1: scenario\.horizon is "n\/a", and must be a number/],
  ["tokens", /:\d+: .*tokens must be a number/],
  ["ratio", /:\d+: .*token_rate\.ratio must be a number/],
])("a record whose %s is no number is refused", async (key, cause) => {
  const before = key === "tokens" ? '"type":"span".*' : "";
  edit("run/record.jsonl", new RegExp(`(?<=${before}"${key}":)[\\d.]+`), '"n/a"');
  expect(await fleetChaos("report run")).toMatchObject({ code: 2, stderr: expect.stringMatching(cause) });
});
