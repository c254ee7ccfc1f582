import { mkdirSync, readFileSync, renameSync } from "node:fs";
import { delimiter, join } from "node:path";
import { describe, expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";
import { PACKAGE_ROOT } from "../../src/package.js";
import { describeWithKubernetes, kubectl, startTestCluster } from "../support/kubernetes.js";
import { MAIN, workFolder } from "./folders.js";

const { cli, path, read, start, write } = workFolder();
const example = (name: string) => join(PACKAGE_ROOT, "examples", name);
// What the image, and an installed package, put on the PATH.
write("node_modules/.bin/fleet-chaos", `#!/bin/sh\nexec "${process.execPath}" "${MAIN}" "$@"\n`, 0o755);
write("package.json", "{}");
const PATH = `${path("node_modules/.bin")}${delimiter}${process.env.PATH}`;

describeWithKubernetes("the example Indexed Job", () => {
  it("gives exactly the one-process result, also when one shard fails once", async () => {
    mkdirSync(path("volume"));
    const cluster = await startTestCluster({
      jobs: {
        entrypoint: [path("node_modules/.bin/fleet-chaos")],
        programs: { sh: ["env", `PATH=${PATH}`, "sh"] },
        mounts: { "/results": path("volume") },
        failOnce: [1],
      },
    });
    onTestFinished(() => cluster.stop());
    const run = (...args: string[]) => kubectl(cluster.kubeconfig, ...args);
    const smaller = ["SCENARIOS=mcp-drop", "SEEDS=4"];
    const job = await run("set", "env", "--local", "-f", example("kubernetes/job.yaml"), ...smaller, "-o", "yaml");
    await run("apply", "-f", example("kubernetes/volume.yaml"), "-f", write("job.yaml", job));
    await run("wait", "--for=condition=Complete", "--timeout=240s", "job/fleet-chaos-shards").catch(async (error) => {
      const state = await run("get", "jobs,pods,pvc,events");
      throw new Error(`${state}\n${JSON.stringify(cluster.endedPods, null, 2)}`, { cause: error });
    });
    const ends = cluster.endedPods.map(({ index, exitCode }) => `${index}:${exitCode}`);
    expect(ends.sort()).toEqual(["0:0", "1:0", "1:137", "2:0", "3:0"]);

    await run("apply", "-f", example("kubernetes/merge.yaml"));
    const whole = await cli("compare mcp-drop --baseline triage --candidate default --seeds 4 --workers 1 --json");
    await expect.poll(() => cluster.endedPods.length).toBe(6);
    expect(cluster.endedPods[5]!.exitCode).toBe(whole.code);
    expect(read("volume/first/merged/result.json")).toBe(whole.stdout);
  });
});

describe("the example GitHub Actions matrix", () => {
  it("has steps that shard a comparison, merge it and show its summary", async () => {
    const { env, jobs } = parse(readFileSync(example("ci/github-matrix.yml"), "utf8"));
    write("base/watchdog.yaml", "extends: triage");
    write("watchdog.yaml", "extends: default");
    const step = (job: string, name: string, more = {}) => {
      const { run } = jobs[job].steps.find((candidate) => candidate.name === name);
      return start("bash", ["-ec", run], {
        ...env,
        SCENARIOS: "healthy",
        SEEDS: "2",
        npm_config_offline: "true",
        ...more,
      });
    };
    const shards = await Promise.all(["1/2", "2/2"].map((SHARD) => step("shard", "Run this shard", { SHARD })));
    expect(shards).toMatchObject([{ code: 0 }, { code: 0 }]);
    // Downloaded artifacts each have a folder of their own.
    mkdirSync(path("shards/shard-1"));
    renameSync(path("shards/shard-1-of-2"), path("shards/shard-1/shard-1-of-2"));
    expect(await step("gate", "Merge the shards")).toMatchObject({ code: 4 });
    await step("gate", "Show the summary", { GITHUB_STEP_SUMMARY: path("summary") });
    expect(read("summary")).toMatch(/^## fleet-chaos: INCONCLUSIVE/);
    expect(read("gate/junit.xml")).toContain('type="inconclusive"');
  });
});
