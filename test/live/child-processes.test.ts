import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { beforeEach, expect, it, vi } from "vitest";
import { identifyProcess } from "../../src/live/process-identity.js";
import { findProgram, startProgram } from "../../src/live/child-processes.js";
import { startChild } from "./child.js";
import { isolate, readNotes } from "./nats/support.js";

let folder: string;
beforeEach(() => void (folder = isolate()));

it("finds the first file on PATH that can be run", () => {
  const folders = ["a", "b", "c"].map((name) => join(folder, name));
  for (const path of folders) mkdirSync(path);
  mkdirSync(join(folders[0]!, "tool"));
  writeFileSync(join(folders[1]!, "tool"), "");
  writeFileSync(join(folders[2]!, "tool"), "", { mode: 0o755 });
  vi.stubEnv("PATH", folders.join(delimiter));
  expect([findProgram("tool"), findProgram("no-such-tool")]).toEqual([join(folders[2]!, "tool"), undefined]);
});

it("runs a program in a group of its own, and stops it with its children, quietly", async () => {
  const onExit = vi.fn();
  const program = startProgram("sh", ["-c", "sleep 600 & echo $!; wait"], { onExit });
  await expect.poll(program.output).toMatch(/\d\n/);
  expect(Number(execFileSync("ps", ["-o", "pgid=", "-p", String(program.pid)]))).toBe(program.pid);
  expect(readNotes("process")).toHaveLength(1);
  await Promise.all([program.stop(), program.stop()]);
  await expect.poll(() => identifyProcess(Number(program.output()))).toBeUndefined();
  expect([readNotes(), onExit.mock.calls]).toEqual([[], []]);
});

it.each([
  ["sh", /last words/],
  ["./no-such-program", /no-such-program: (not found|No such file)/],
])("reports an exit of %s that nobody asked for", async (path, words) => {
  const options = { env: { WORDS: "last words" } };
  const output = new Promise((onExit) => startProgram(path, ["-c", "echo $WORDS >&2"], { ...options, onExit }));
  expect(await output).toMatch(words);
  expect(readNotes()).toEqual([]);
});

it("kills what is still running when the process exits", async () => {
  const child = await startChild(`
    const { startProgram } = await load("src/live/child-processes.ts");
    console.log(String(startProgram("sleep", ["600"]).pid));
    process.stdout.write("", () => process.exit(1));`);
  await child.exited;
  expect(Number(child.line)).toBeGreaterThan(1);
  await expect.poll(() => identifyProcess(Number(child.line))).toBeUndefined();
});
