// Gives a release's commands again, and holds what they write today against what they wrote then.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { SIMULATOR_VERSION } from "../../src/package.js";
import { fieldsLost, figuresOf, fleetChaos, json, jsonLines, RELEASES, text, workInCopyOf } from "./support.js";

const SEEDS_TRIED = 30;

/** Some fields appear only with an incident or a broken expectation, for which another version needs other seeds. */
async function withFittingSeeds(command: string, samples: string) {
  if (!command.startsWith("run ")) return command.replace(/--seeds 4/, `--seeds ${SEEDS_TRIED}`);
  for (let seed = 1; seed <= SEEDS_TRIED; seed++) {
    const seeded = command.replace(/--seed \d+/, `--seed ${seed}`);
    const { stdout } = await fleetChaos(`${seeded} --json`);
    rmSync("run", { recursive: true });
    if (fieldsLost(json(samples, "run/result.json"), JSON.parse(stdout)).length === 0) return seeded;
  }
  return command;
}

it.each(RELEASES)("the commands of %s still write every field", async (release, samples) => {
  workInCopyOf(samples, "written");
  const codes = json(samples, "printed/exit-codes.json");
  for (const [position, given] of (json(samples, "commands.json") as string[]).entries()) {
    const command = release === SIMULATOR_VERSION ? given : await withFittingSeeds(given, samples);
    const { code, stdout, stderr } = await fleetChaos(`${command} --json`);
    expect([0, 1, 4], `${command}\n${stderr}`).toContain(code);
    const result = JSON.parse(stdout);
    const out = /--out (\S+)/.exec(command)?.[1];
    const folder = result.shard ? `${out}/shard-${result.shard.index}-of-${result.shard.count}` : out;
    const sample = json(samples, folder ? `${folder}/result.json` : `printed/${result.kind}.json`);

    expect(Object.keys(result).slice(0, 3), command).toEqual(["kind", "version", "simulator"]);
    expect.soft([result.kind, ...fieldsLost(sample, result)], command).toEqual([sample.kind]);
    if (folder) expect(json(folder, "result.json"), command).toEqual(result);
    if (folder && existsSync(join(samples, folder, "record.jsonl"))) {
      const [then, now] = [join(samples, folder), folder].map((path) => jsonLines(path, "record.jsonl"));
      expect(fieldsLost(then![0], now![0]), command).toEqual([]);
    }
    // Another version may do other work on the same seeds.
    if (release !== SIMULATOR_VERSION || result.kind === "list") continue;
    expect({ code, ...figuresOf(result) }, command).toMatchObject({ code: codes[position], ...figuresOf(sample) });
  }
  const casesIn = (path: string) => text(path).match(/<testcase classname="[^"]*" name="[^"]*"/g);
  expect(casesIn("gate.xml")).toEqual(expect.arrayContaining(casesIn(join(samples, "gate.xml"))!));
});
