// Every command and flag. What does the work is imported only when it runs, so that `--help` is quick.
import { type Command, InvalidArgumentError } from "commander";
import { LIMITS } from "../config/limits.js";
import { collect, MAX_SEED, oneOf, wholeNumber } from "./flags.js";
import type { Perform } from "./perform.js";
import type { NatsFlags, RunFlags } from "./run/flags.js";
import { declareStudyCommands } from "./study/declare.js";

const JSON_ONLY = "print the result alone on standard output";
const SLOWEST_SPEED = 0.1;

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
    .option("--seed <n>", "the same seed gives the same work and faults", wholeNumber(0, MAX_SEED), 1)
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
    )
    .option("--speed <x>", "simulated seconds per real second (default: the scenario's)", readSpeed)
    .option("--cluster <cluster>", "kind, local or embedded (default: embedded)", oneOf(["kind", "local", "embedded"]))
    .option("--kubeconfig <file>", "use this cluster, in a namespace of the run's own")
    .option("--nats <server>", "local, docker, or the URL of a running server (default: local)")
    .option("--nats-port <port>", "the port of a server that the run starts", wholeNumber(1, 65_535))
    .option("--prefix <prefix>", "put this before every subject, stream and bucket");
  withCredentials(run)
    .addHelpText("after", RUN_EXAMPLES)
    .action((scenario: string, flags: RunFlags) =>
      perform(async (signal) => (await import("./commands/run.js")).run(scenario, flags, signal)),
    );

  declareStudyCommands(program, perform);

  program
    .command("list")
    .description("show the built-in scenarios, watchdogs and fleets, or the faults, actions or signals")
    .argument("[what]", LISTS.join(", "), oneOf(LISTS))
    .option("--json", JSON_ONLY)
    .action((what: ListName | undefined, flags: { json?: boolean }) =>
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

const LISTS = ["scenarios", "watchdogs", "fleets", "faults", "actions", "signals"] as const;
type ListName = (typeof LISTS)[number];

function withCredentials(command: Command): Command {
  return command
    .optionsGroup("Credentials for --nats URL (a user and password, or a token, go in the URL):")
    .option("--nats-creds <file>", "a .creds file")
    .option("--nats-nkey <file>", "an NKey seed")
    .option("--nats-ca <file>", "the TLS certificate authority")
    .option("--nats-cert <file>", "a TLS client certificate")
    .option("--nats-key <file>", "that certificate's key");
}

function readSpeed(text: string): number {
  const speed = Number(/^\s*(\d*\.?\d+)\s*[x×]?\s*$/i.exec(text)?.[1]);
  if (speed >= SLOWEST_SPEED && speed <= LIMITS.speed) return speed;
  throw new InvalidArgumentError(`Give a number from ${SLOWEST_SPEED} to ${LIMITS.speed}, such as 60.`);
}
