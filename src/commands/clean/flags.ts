import type { JsonFlag } from "../../terminal/print.js";
import type { CommandDefinition } from "../shared/command-definition.js";
import { JSON_FLAG_HELP } from "../shared/flags.js";
import { addCredentialFlags, type NatsFlags } from "../shared/live-engine/flags.js";

export type CleanFlags = NatsFlags & JsonFlag;

export const definition: CommandDefinition = {
  description: "remove the processes, streams, namespaces and files that killed runs left behind",
  addFlags: (command) => {
    command.option("--json", JSON_FLAG_HELP).option("--nats <url>", "the server that the credentials are for");
    addCredentialFlags(command);
  },
  help: {
    notes: "It touches only what fleet-chaos noted as its own, and leaves results and running commands alone.",
    examples: ["clean", "clean --nats nats://staging:4222 --nats-creds ./user.creds"],
    pages: ["reports.md"],
  },
};
