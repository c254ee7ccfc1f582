import { type Command, Option } from "commander";
import { collect, MAX_SEED, wholeNumber } from "../shared/flags.js";
import { JSON_ONLY } from "../shared/help.js";
import type { Perform } from "../shared/exit-codes.js";
import { withLiveFlags } from "../shared/engine-flags.js";
import type { ActFlags, GamedayFlags, InspectFlags } from "./flag-types.js";

const MOST_INCIDENTS = 20;

const joinOption = (): Option =>
  new Option("--join <link>", "the responder link (default: the exercise on this machine)").env("FLEET_CHAOS_JOIN");

export function declareGamedayCommands(program: Command, perform: Perform): void {
  const gameday = program
    .command("gameday")
    .description("host a live exercise for people on call, with a dashboard and a debrief")
    .argument("[scenario]", "an exercise's or a scenario's name, or a path (default: a surprise)")
    .option("--incidents <n>", "how many faults a surprise has (default: 2)", wholeNumber(0, MOST_INCIDENTS))
    .option("--duration <time>", "how long it lasts, such as 30m (default: the scenario's, or 60m)")
    .option("--seed <n>", "the same seed gives the same work and faults (default: random)", wholeNumber(0, MAX_SEED))
    .option("--watchdog <watchdog>", "one that works beside the people (default: none)")
    .option("--fleet <fleet>", "a built-in's name or a file (default: the scenario's)")
    .option("--set <path=value>", "change a value of the scenario, fleet or watchdog; may be repeated", collect)
    .option("--wait", "hold the clock until the host starts it")
    .option("--exit-at-end", "write the debrief and exit, without serving it")
    .option("--out <dir>", "where to write the record and debrief (default: a new folder under runs/)")
    .option("--json", JSON_ONLY)
    .optionsGroup("Server options:")
    .option("--listen <address>", "where the pages are served; 0.0.0.0 lets other machines in", "127.0.0.1")
    .option("--port <port>", "their port (default: a free one)", wholeNumber(1, 65_535))
    .optionsGroup("Engine options:");
  withLiveFlags(gameday, "1").action((scenario: string | undefined, flags: GamedayFlags) =>
    perform(async (signal) => (await import("./command.js")).gameday(scenario, flags, signal)),
  );

  program
    .command("inspect")
    .description("in a game day, show the fleet, or one agent with its steps and log")
    .argument("[agent]", "its name (default: the whole fleet)")
    .addOption(joinOption())
    .option("--json", "print the latest telemetry as JSON")
    .action((agent: string | undefined, flags: InspectFlags) =>
      perform(async (signal) => (await import("../inspect/command.js")).inspect(agent, flags, signal)),
    );

  program
    .command("act")
    .description("in a game day, apply a remedy, declare or withdraw a diagnosis, or keep a note")
    .argument("<agent>", "a name, several with commas between, or all")
    .argument("<action>", "a remedy (see: list actions), diagnose, withdraw or note")
    .argument("[words...]", "a remedy's name=value; a diagnosis, then why; a note's text")
    .addOption(joinOption())
    .addOption(new Option("--name <name>", "who you are (default: your user name)").env("FLEET_CHAOS_NAME"))
    .action((agent: string, action: string, words: string[], flags: ActFlags) =>
      perform(async (signal) => (await import("../act/command.js")).act(agent, action, words, flags, signal)),
    );
}
