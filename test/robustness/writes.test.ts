import { spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, it, vi } from "vitest";
import { createRunFolder, resolveLatest } from "../../src/storage/results-folder.js";
import { replaceFile, writeIfAbsent, writeNewFile } from "../../src/storage/atomic-write.js";
import { planMeasure } from "../../src/commands/measure/measure.js";
import { FinishedRuns } from "../../src/study/finished-runs.js";
import { openStudyFolder } from "../../src/study/store/folder.js";
import { CLI } from "../support/cli.js";
import { scratchFolder } from "../support/runs.js";

const NOBODY = 65534;
const read = (path: string) => readFileSync(path, "utf8");

beforeEach(() => {
  const before = process.cwd();
  vi.stubEnv("FLEET_CHAOS_HOME", scratchFolder());
  process.chdir(scratchFolder());
  return () => {
    process.chdir(before);
    vi.unstubAllEnvs();
  };
});

/** `"$@"` in the script is the command line. */
const inShell = (script: string) => spawnSync("sh", ["-c", script, "sh", process.execPath, CLI], { encoding: "utf8" });

describe("a file", () => {
  it("does not replace one that another command wrote while it was a draft", () => {
    function* overtaken() {
      yield "mi";
      writeFileSync("result.json", "theirs");
      yield "ne";
    }
    expect(() => writeNewFile("result.json", overtaken())).toThrow(/result.json is there already/);
    expect([readdirSync("."), read("result.json")]).toEqual([["result.json"], "theirs"]);
  });

  it("keeps its old text when the new cannot be written to its end", () => {
    function* failing() {
      yield "half";
      throw new Error("ENOSPC: no space left on device, write");
    }
    writeNewFile("report.html", "old");
    expect(() => replaceFile("report.html", failing())).toThrow(
      /^Could not write report.html: ENOSPC: no space left on device$/,
    );
    expect([readdirSync("."), read("report.html")]).toEqual([["report.html"], "old"]);
  });

  it("is written without a state folder too", () => {
    writeFileSync("file", "");
    vi.stubEnv("FLEET_CHAOS_HOME", "file/state");
    expect([writeIfAbsent("result.json", "mine"), read("result.json")]).toEqual([true, "mine"]);
  });

  it("that the disk cuts short is not left for the next `init` to keep", () => {
    const { status, stderr } = inShell('ulimit -f 1; "$@" init');
    expect([status, stderr]).toEqual([3, expect.stringMatching(/^Could not write \S+: EFBIG: file too large\n$/)]);
    for (const name of readdirSync(".").filter((name) => name !== ".github")) {
      expect(read(name)).toBe(read(join(CLI, "../../../examples/starter", name)));
    }
  });
});

describe("a results folder", () => {
  const study = (seeds: number) => planMeasure(["healthy"], { seeds });

  it("is refused when it is a file, or in a folder that cannot be written", () => {
    writeFileSync("file", "");
    for (const out of ["file", "file/out"]) expect(() => createRunFolder("run", out)).toThrow(/a file is in the way/);
    chmodSync(".", 0o555);
    const asRoot = process.geteuid!() === 0;
    if (asRoot) process.seteuid!(NOBODY);
    try {
      expect(() => createRunFolder("run")).toThrow(/Could not make the folder runs: EACCES/);
      expect(() => writeNewFile("result.json", "")).toThrow(/^Could not write result.json: EACCES: permission denied$/);
    } finally {
      if (asRoot) process.seteuid!(0);
      chmodSync(".", 0o700);
    }
  });

  it("is a new one for each run of a second, and a study stays in its own when runs/latest moves on", async () => {
    const first = createRunFolder("run");
    const folder = await openStudyFolder(study(1), "runs/latest/");
    const second = createRunFolder("run");
    await folder.finish(new FinishedRuns(), {});
    expect([readdirSync(first).length, readdirSync(second), resolveLatest("runs/latest")]).toEqual([3, [], second]);
  });

  it("leaves a runs/latest that is no link", () => {
    mkdirSync("runs");
    writeFileSync("runs/latest", "mine");
    createRunFolder("run");
    expect(read("runs/latest")).toBe("mine");
  });

  it("of an unfinished study takes no run and no other study", async () => {
    await openStudyFolder(study(1), "out");
    expect(() => createRunFolder("run", "out")).toThrow(/already holds a study/);
    await expect(openStudyFolder(study(2), "out")).rejects.toThrow(/other inputs/);
  });

  it("keeps the result of the attempt that finished first, and tells the other if its own differs", async () => {
    const [first, same, other] = await Promise.all([1, 2, 3].map(() => openStudyFolder(study(1), "out")));
    await first!.finish(new FinishedRuns(), { by: "first" });
    await same!.finish(new FinishedRuns(), { by: "first" });
    await expect(other!.finish(new FinishedRuns(), { by: "other" })).rejects.toThrow(/another command's result/);
    expect(JSON.parse(read("out/result.json"))).toEqual({ by: "first" });
  });
});

describe("standard output", () => {
  it("that the disk cuts short fails the command", () => {
    const { status, stderr } = inShell('ulimit -f 1; "$@" --help > help.txt');
    expect([status, stderr]).toEqual([3, expect.stringMatching(/^Could not write all of standard output: EFBIG.*\n$/)]);
  });

  it("that nobody reads does not", () => {
    const { status, stderr } = inShell('mkfifo pipe; true <pipe & exec >pipe; wait; "$@" --help');
    expect([status, stderr]).toEqual([0, ""]);
  });
});

it("gives one message and exit code 3 for an error that nothing catches", () => {
  const script = `
    import { execute } from ${JSON.stringify(join(CLI, "../execute.js"))};
    await execute(() => new Promise(() => setTimeout(() => Promise.reject(new Error("Astray")))));`;
  const { status, stderr } = spawnSync(process.execPath, ["--input-type=module", "-e", script], { encoding: "utf8" });
  expect([status, stderr]).toEqual([3, expect.stringMatching(/^Could not run: Astray\nSet FLEET_CHAOS_DEBUG.*\n$/)]);
});
