import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { findProgram } from "../../../src/live/child-processes.js";
import { PACKAGE_ROOT } from "../../../src/package.js";
import { isolate } from "./support.js";

/** Runs the script in a project of its own, on a PATH that has no package manager. */
function install(programs: string[]) {
  const project = isolate();
  const [script, bin] = [join(project, "scripts", "install-nats.sh"), join(project, "bin")];
  cpSync(join(PACKAGE_ROOT, "scripts"), join(project, "scripts"), { recursive: true });
  mkdirSync(bin);
  for (const tool of ["dirname", "mktemp", "rm", "tail"]) symlinkSync(findProgram(tool)!, join(bin, tool));
  for (const name of programs) writeFileSync(join(bin, name), "", { mode: 0o755 });
  const { status, stdout, stderr } = spawnSync("/bin/sh", [script], { env: { PATH: bin }, encoding: "utf8" });
  return { status, output: stdout + stderr, installed: existsSync(join(project, ".tools")) };
}

it("does nothing when there is a nats-server", () => {
  expect(install(["nats-server"])).toEqual({ status: 0, output: "", installed: false });
});

it("says in one line what to install when it can neither find nor get one", () => {
  // The script looks in /usr/sbin whatever PATH says.
  const expected = existsSync("/usr/sbin/nats-server")
    ? { status: 0, output: "" }
    : { status: 1, output: expect.stringMatching(/^Could not get nats-server: install .*\n$/) };
  expect(install([])).toEqual({ ...expected, installed: false });
});
