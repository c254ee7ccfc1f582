import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { Command } from "commander";
import { describe, expect, it } from "vitest";
import { declareCommands, loadCommands } from "../../src/commands/index.js";
import { PACKAGE_ROOT } from "../../src/package.js";

/** The command line without its work: what it prints, and whether it would have run a command. */
async function typed(line: string) {
  const outcome = { printed: "", ran: false };
  const write = (text: string) => void (outcome.printed += text);
  const program = new Command("fleet-chaos").exitOverride().configureOutput({ writeOut: write, writeErr: write });
  declareCommands(program, await loadCommands(), async () => void (outcome.ran = true));
  const words = line.match(/"[^"]*"|\S+/g) ?? [];
  await program.parseAsync(words, { from: "user" }).catch(() => undefined);
  return { ...outcome, commands: program.commands.map((command) => command.name()) };
}

describe("help", () => {
  it("gives every command an example of its own, and pages that exist", async () => {
    for (const name of (await typed("")).commands) {
      const [above, pages] = (await typed(`${name} --help`)).printed.split("\nManual:\n");
      expect(above).toMatch(new RegExp(`Examples:[^]*\n  fleet-chaos ${name}\\b`));
      for (const page of pages.trim().split(/\n\s*/)) expect(existsSync(page), page).toBe(true);
    }
  });

  it("has only examples that the command line takes", async () => {
    const helps = await Promise.all(["", ...(await typed("")).commands].map((name) => typed(`${name} --help`)));
    const examples = helps.flatMap(({ printed }) => printed.match(/(?<=^ {2}fleet-chaos ).*/gm) ?? []);
    expect(examples.length).toBeGreaterThan(helps.length);
    for (const example of examples) {
      expect(await typed(example.replace(/ > .*/, "")), example).toMatchObject({ ran: true, printed: "" });
    }
  });

  it.each([
    ["run", "fleet-chaos run mcp-drop"],
    ["mcp-drop run", "fleet-chaos run mcp-drop"],
    ["run scenario.yaml watchdog.yaml", "--watchdog ./watchdog.yaml"],
    ["list mcp-drop", "fleet-chaos show mcp-drop"],
    ["act cto", "Usage: fleet-chaos act [options] <agent> <action> [words...]"],
  ])("follows the mistake in `%s` with the right form", async (line, form) => {
    expect(await typed(line)).toMatchObject({ ran: false, printed: expect.stringContaining(form) });
  });

  it("is not needed for a list in the singular", async () => {
    expect((await typed("list Fault")).ran).toBe(true);
  });
});

it("loads only the command that is named, and all of them for any other first argument", async () => {
  const loaded = async (first?: string) => (await loadCommands(first)).map(({ name }) => name);
  expect(await loaded("compare")).toEqual(["compare"]);
  expect(await loaded()).toEqual(expect.arrayContaining(["run", "compare"]));
  for (const first of ["--help", "help", "comapre", "constructor"]) expect(await loaded(first)).toEqual(await loaded());
});

it("lists make's targets when given none, and refuses a scenario as a target before any work", () => {
  const make = (...words: string[]) => spawnSync("make", words, { cwd: PACKAGE_ROOT, encoding: "utf8" });
  expect(make("--dry-run").stdout).not.toContain("chaos.sh");
  expect(make("help").stdout).toMatch(/make chaos .*make gameday .*make test /s);
  const stray = make("--dry-run", "chaos", "stale-git");
  expect(stray).toMatchObject({ status: 2, stderr: expect.stringContaining("SCENARIO=NAME") });
  expect(stray.stdout).not.toContain("chaos.sh");
});
