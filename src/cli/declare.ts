// Every command and flag. What does the work is imported only when it runs, so that `--help` is quick.
import type { Command } from "commander";
import { collect, MAX_SEED, oneOf, wholeNumber } from "./flags.js";
import { declareGamedayCommands } from "./gameday/declare.js";
import type { Perform } from "./perform.js";
import { declareReplayCommand } from "./replay/declare.js";
import { withCredentials, withLiveFlags } from "./run/declare.js";
import type { GivenRunFlags, NatsFlags } from "./run/flags.js";
import { declareStudyCommands } from "./study/declare.js";
import { declareTranscriptCommands } from "./transcripts/declare.js";

const JSON_ONLY = "print the result alone on standard output";

const RUN_EXAMPLES = `
Examples:
  fleet-chaos run mcp-drop
  fleet-chaos run reasoning-loop --engine embedded --watchdog triage --seed 7
  fleet-chaos run pvc-rollout-deadlock --cluster local
  fleet-chaos run ./my-scenario.yaml --set watchdog.params.quiet_limit=5m`;

export function declareCommands(program: Command, perform: Perform): void {
  const run = program
    .command("run")
    .description("run one scenario, and say how long it took to detect and to recover")
    .argument("<scenario>", "a built-in's name or a path")
    .option(
      "--seed <n>",
      "the same seed gives the same work and faults (default: the scenario's, or 1)",
      wholeNumber(0, MAX_SEED),
    )
    .option("--watchdog <watchdog>", "a built-in's name, a file, or a module (default: default)")
    .option("--fleet <fleet>", "a built-in's name or a file (default: the scenario's)")
    .option("--set <path=value>", "change a value of the scenario, fleet or watchdog; may be repeated", collect)
    .option("--out <dir>", "where to write the record and result (default: a new folder under runs/)")
    .option("--json", JSON_ONLY)
    .optionsGroup("Engine options:")
    .option(
      "--engine <engine>",
      "live or embedded (default: live, if there is a nats-server)",
      oneOf(["live", "embedded"]),
    );
  withLiveFlags(run, "the scenario's")
    .addHelpText("after", RUN_EXAMPLES)
    .action((scenario: string, flags: GivenRunFlags) =>
      perform(async (signal) => (await import("./commands/run.js")).run(scenario, flags, signal)),
    );

  declareStudyCommands(program, perform);
  declareReplayCommand(program, perform);
  declareTranscriptCommands(program, perform);
  declareGamedayCommands(program, perform);

  program
    .command("report")
    .description("make the report of a stored run, study or scan again, and print its path")
    .argument("<run>", "its folder, such as runs/latest, or the record.jsonl or result.json in it")
    .action((path: string) => perform(async (signal) => (await import("./commands/report.js")).report(path, signal)));

  program
    .command("list")
    .description("show the built-in scenarios, exercises, watchdogs and fleets, or the faults, actions or signals")
    .argument("[what]", LISTS.join(", "), oneOf(LISTS))
    .option("--tag <tag>", "only the scenarios and faults with this tag; may be repeated", collect)
    .option("--json", JSON_ONLY)
    .action((what: ListName | undefined, flags: { json?: boolean; tag?: string[] }) =>
      perform(async () => (await import("./commands/list.js")).list(what, flags)),
    );

  program
    .command("validate")
    .description("check scenario, watchdog and fleet files, and run nothing")
    .argument("<file...>")
    .option("--json", JSON_ONLY)
    .action((files: string[], flags: { json?: boolean }) =>
      perform(async () => (await import("./commands/validate.js")).validate(files, flags)),
    );

  program
    .command("init")
    .description("write a starter scenario, watchdog and CI job")
    .argument("[folder]", "where to put them", ".")
    .option("--json", JSON_ONLY)
    .action((folder: string, flags: { json?: boolean }) =>
      perform(async () => (await import("./commands/init.js")).init(folder, flags)),
    );

  const clean = program
    .command("clean")
    .description("remove the processes, streams, namespaces and files that killed runs left behind")
    .option("--json", JSON_ONLY)
    .option("--nats <url>", "the server that the credentials are for");
  withCredentials(clean).action((flags: NatsFlags & { json?: boolean }) =>
    perform(async () => (await import("./commands/clean.js")).clean(flags)),
  );

  program
    .command("cluster")
    .description("keep a kind cluster between runs, or delete it")
    .argument("<up|down>", undefined, oneOf(["up", "down"]))
    .action((direction: "up" | "down") =>
      perform(async () => (await import("./commands/cluster.js")).cluster(direction)),
    );
}

const LISTS = ["scenarios", "exercises", "watchdogs", "fleets", "faults", "actions", "signals"] as const;
type ListName = (typeof LISTS)[number];
