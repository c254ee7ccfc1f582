import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { PACKAGE_ROOT } from "../../../src/package.js";
import { scratchFolder } from "../../support/runs.js";

/** Runs the script with nothing on its PATH but these programs, each a line of shell. */
function install(programs: Record<string, string>, browser?: string) {
  const bin = scratchFolder();
  for (const [name, line] of Object.entries(programs))
    writeFileSync(join(bin, name), `#!/bin/sh\n${line}\n`, { mode: 0o755 });
  const env = { PATH: bin, FLEET_CHAOS_BROWSER: browser && join(bin, browser) };
  const { status, stdout, stderr } = spawnSync("/bin/sh", [join(PACKAGE_ROOT, "scripts/install-browser.sh")], {
    env,
    cwd: bin,
    encoding: "utf8",
  });
  return {
    status,
    stdout,
    stderr,
    asked: existsSync(join(bin, "asked")) ? readFileSync(join(bin, "asked"), "utf8") : "",
  };
}

/** It has no package lists until it is updated. */
const APT = 'echo "$1" >>asked; if [ "$1" = update ]; then : >lists; fi; [ -e lists ]';

it("does nothing when there is a browser", () => {
  const silent = { status: 0, stdout: "", stderr: "", asked: "" };
  expect(install({ id: "echo 0", "apt-get": APT, chromium: ":" })).toEqual(silent);
  expect(install({ id: "echo 0", "apt-get": APT, "my browser": ":" }, "my browser")).toEqual(silent);
});

it("installs the package as root, after an update if it must", () => {
  expect(install({ id: "echo 0", "apt-get": APT })).toMatchObject({ status: 0, asked: "install\nupdate\ninstall\n" });
});

it("tells anyone else, in one line, what to install", () => {
  expect(install({ id: "echo 1000", "apt-get": APT })).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/^.*install the chromium package.*\n$/),
    asked: "",
  });
});
