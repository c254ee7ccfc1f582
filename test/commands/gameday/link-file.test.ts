import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { expect, it, onTestFinished, vi } from "vitest";
import { findLocalLink, writeLinkFile } from "../../../src/commands/gameday/link-file.js";
import { scratchFolder } from "../../support/runs.js";

it("is not found while it is half written", () => {
  vi.stubEnv("FLEET_CHAOS_HOME", scratchFolder());
  const { writeFileSync } = fs;
  const write = vi.spyOn(fs, "writeFileSync").mockImplementation((path, text, options) => {
    writeFileSync(path, "{", options);
    expect(findLocalLink).toThrow("No exercise of yours is running");
    writeFileSync(path, text, options);
  });
  syncBuiltinESMExports();
  onTestFinished(() => {
    write.mockRestore();
    syncBuiltinESMExports();
  });
  writeLinkFile("the link");
  expect([findLocalLink(), write.mock.calls.at(-1)![1]]).toEqual(["the link", expect.stringContaining("the link")]);
});
