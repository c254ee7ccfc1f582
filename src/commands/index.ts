// Every command and flag. What does the work is imported only when it runs, so that `--help` is quick.
import type { Command } from "commander";
import { collect, MAX_SEED, oneOf, wholeNumber } from "./shared/flags.js";
import { declareGamedayCommands } from "./gameday/flags.js";
import { addGuides, JSON_ONLY } from "./shared/help.js";
import type { Perform } from "./shared/exit-codes.js";
import type { JsonFlag } from "../terminal/print.js";
import { declareReplayCommand } from "./replay/flags.js";
import { withCredentials, withLiveFlags } from "./shared/engine-flags.js";
import type { GivenRunFlags, NatsFlags } from "./shared/engine-flag-types.js";
import { declareStudyCommands } from "./shared/study-flags.js";
import { declareTranscriptCommands } from "./scan/flags.js";

const LISTS = ["scenarios", "exercises", "watchdogs", "fleets", "faults", "actions", "signals"] as const;
type ListName = (typeof LISTS)[number];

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
  withLiveFlags(run, "the scenario's").action((scenario: string, flags: GivenRunFlags) =>
    perform(async (signal) => (await import("./run/command.js")).run(scenario, flags, signal)),
  );

  declareStudyCommands(program, perform);
  declareReplayCommand(program, perform);
  declareTranscriptCommands(program, perform);
  declareGamedayCommands(program, perform);

  program
    .command("report")
    .description("make the report of a stored run, study or scan again, and print its path")
    .argument("<run>", "its folder, such as runs/latest, or the record.jsonl or result.json in it")
    .action((path: string) => perform(async (signal) => (await import("./report/command.js")).report(path, signal)));

  program
    .command("list")
    .description("show the built-in scenarios, exercises, watchdogs and fleets, or the faults, actions or signals")
    .argument("[what]", LISTS.join(", "), (text) => oneOf(LISTS)(text.trim().replace(/s?$/i, "s")))
    .option("--tag <tag>", "only the scenarios and faults with this tag; may be repeated", collect)
    .option("--json", JSON_ONLY)
    .action((what: ListName | undefined, flags: JsonFlag & { tag?: string[] }) =>
      perform(async () => (await import("./list/command.js")).list(what, flags)),
    );

  program
    .command("show")
    .description("print a built-in scenario, watchdog or fleet, to read or to copy")
    .argument("<name>", "as list gives it")
    .action((name: string) => perform(async () => (await import("./show/command.js")).show(name)));

  program
    .command("validate")
    .description("check scenario, watchdog and fleet files, and run nothing")
    .argument("<file...>", "paths, or built-ins' names")
    .option("--json", JSON_ONLY)
    .action((files: string[], flags: JsonFlag) =>
      perform(async () => (await import("./validate/command.js")).validate(files, flags)),
    );

  program
    .command("init")
    .description("write a starter scenario, watchdog and CI job")
    .argument("[folder]", "where to put them", ".")
    .option("--json", JSON_ONLY)
    .action((folder: string, flags: JsonFlag) =>
      perform(async () => (await import("./init/command.js")).init(folder, flags)),
    );

  const clean = program
    .command("clean")
    .description("remove the processes, streams, namespaces and files that killed runs left behind")
    .option("--json", JSON_ONLY)
    .option("--nats <url>", "the server that the credentials are for");
  withCredentials(clean).action((flags: NatsFlags & JsonFlag) =>
    perform(async () => (await import("./clean/command.js")).clean(flags)),
  );

  program
    .command("cluster")
    .description("keep a kind cluster between runs, or delete it")
    .argument("<up|down>", "up makes the cluster, and down deletes it", oneOf(["up", "down"]))
    .action((direction: "up" | "down") =>
      perform(async () => (await import("./cluster/command.js")).cluster(direction)),
    );

  addGuides(program);
}
