import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { init } from "../../src/commands/init/command.js";
import { checkFile } from "../../src/commands/validate/check-file.js";
import { InputError } from "../../src/protocol/errors.js";
import { folderWith } from "../watchdog/detectors/hosts.js";

const FILES = ["scenario.yaml", "watchdog.yaml", ".github/workflows/fleet-chaos.yml"];

async function printedBy(folder, options = {}) {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  try {
    expect(await init(folder, options)).toBe(0);
    return write.mock.calls.join("");
  } finally {
    write.mockRestore();
  }
}

describe("init", () => {
  it("writes a valid scenario, a valid watchdog and a CI job into a new folder", async () => {
    const folder = join(folderWith({}), "new", "chaos");
    const paths = FILES.map((name) => join(folder, name));
    expect(JSON.parse(await printedBy(folder, { json: true }))).toMatchObject({
      kind: "init",
      written: paths,
      kept: [],
    });
    expect(checkFile(paths[0])).toMatchObject({ kind: "scenario", valid: true });
    expect(checkFile(paths[1])).toMatchObject({ kind: "watchdog", valid: true });
    expect(readFileSync(paths[2], "utf8")).toMatch(/set -- all scenario\.yaml.*compare "\$@".*--first-seed random/s);
  });

  it("keeps what is there, even a link to nowhere, and writes the rest", async () => {
    const folder = folderWith({ "watchdog.yaml": "mine" });
    symlinkSync("elsewhere.yaml", join(folder, "scenario.yaml"));
    const printed = await printedBy(folder);
    expect(readFileSync(join(folder, "watchdog.yaml"), "utf8")).toBe("mine");
    expect(existsSync(join(folder, "elsewhere.yaml"))).toBe(false);
    expect(printed).toContain(`Kept ${folder}/watchdog.yaml`);
    expect(printed).toContain(`Wrote ${folder}/${FILES[2]}`);
  });

  it("prints commands that a shell can take", async () => {
    const folder = folderWith({});
    expect(await printedBy(folder)).toContain(
      `fleet-chaos run '${folder}/scenario.yaml' --watchdog '${folder}/watchdog.yaml'`,
    );
  });

  it("refuses a file as its folder", async () => {
    const file = join(folderWith({}), "notes");
    writeFileSync(file, "");
    await expect(init(file, {})).rejects.toThrow(InputError);
  });
});
