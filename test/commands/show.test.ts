import { describe, expect, it, vi } from "vitest";
import { show } from "../../src/commands/show/command.js";
import { builtInNames } from "../../src/config/files/open.js";
import { loadInputs } from "../../src/config/inputs.js";
import { faults } from "../../src/faults/index.js";
import { workFolder } from "../study/folders.js";

const { write } = workFolder();

function shown(name: string): string {
  const log = vi.spyOn(console, "log").mockReturnValue();
  try {
    show(name);
    return log.mock.calls.join("\n");
  } finally {
    log.mockRestore();
  }
}

describe("show", () => {
  it("explains a fault's options, with their defaults as a file would have them", () => {
    const text = shown("MCP_drop");
    expect(text).toMatch(/^# {3}mode: reset +The connection resets.* The default\.$/m);
    expect(text).toMatch(/^# {3}down: 15s\.\.1m +In mode `flap`, how long each outage lasts$/m);
  });

  it("has a scenario for every fault's name", () => {
    expect(builtInNames("scenario")).toEqual(expect.arrayContaining(Object.keys(faults)));
  });

  it("prints files that stand in for the built-ins", () => {
    const names = { scenario: "telemetry-gap", watchdog: "triage", fleet: "hardened" };
    const copies = Object.entries(names).map(([kind, name]) => [kind, write(`${name}.yaml`, shown(name))]);
    const { scenario, watchdog, fleet } = loadInputs(names);
    expect(loadInputs(Object.fromEntries(copies))).toMatchObject({ scenario, watchdog, fleet });
  });

  it("has the runbook, and the nearest name for a slip", () => {
    expect(shown("runbook")).toContain("- mcp_restart");
    expect(() => shown("defualt")).toThrow('did you mean "default"?');
  });
});
