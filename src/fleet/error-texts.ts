// How errors are worded. Healthy agents and faults share these texts, so that no wording gives a fault away.
import { CALL_ERROR_KINDS } from "../protocol/inputs.js";
import type { Random } from "../sim/random.js";

/** `{name}` stands for the tool, the requirement or the record that the error is about. */
export interface Wordings {
  clear: string[];
  /** These say that something failed, and not why. */
  vague: string[];
}

/** The share of incidents whose words name no cause. An assumption. */
export const VAGUE_SHARE = 0.2;
export const COMMAND_FAILED = "Exit code 1";

const TOOL_FAILED = ["Error executing tool", "MCP error -32603: Internal error", "An unexpected error occurred"];
const REQUEST_FAILED = ["Request failed", "undefined", "An unknown error occurred"];

export const ERROR_TEXTS = {
  // Of a tool call.
  tool_error: { clear: ["The request was not valid", "Not Found"], vague: TOOL_FAILED },
  edit_error: { clear: ["File has not been read yet"], vague: ["Error editing file"] },
  stale_file: {
    clear: [
      "String to replace not found in file",
      "File has been modified since read, either by the user or by a linter",
      "The patch does not apply",
      "Failed to find the expected lines in the file",
    ],
    vague: ["Error editing file"],
  },
  timeout: {
    clear: [
      "Request timed out",
      "MCP error -32001: Request timed out",
      "connect ETIMEDOUT",
      "context deadline exceeded",
      "HTTP 504 Gateway Timeout",
    ],
    vague: TOOL_FAILED,
  },
  forbidden: {
    clear: [
      "HTTP 403 Forbidden",
      "401 Unauthorized: Bad credentials",
      "Resource not accessible by integration",
      "Request failed with status code 403",
    ],
    vague: TOOL_FAILED,
  },
  rate_limit: {
    clear: [
      "HTTP 429 Too Many Requests",
      "API rate limit exceeded",
      "RESOURCE_EXHAUSTED: quota exceeded",
      "ThrottlingException: Rate exceeded",
    ],
    vague: TOOL_FAILED,
  },
  unavailable: {
    clear: ["HTTP 503 Service Unavailable", "502 Bad Gateway", "no healthy upstream", "500 Internal Server Error"],
    vague: TOOL_FAILED,
  },
  malformed: {
    clear: [
      '{"items":[{"id":4<html><head><title>Gateway',
      '[{"path":"README.md"},<!DOCTYPE html><html lang="en">',
      "<!DOCTYPE html><html><head><title>Sign in</title>",
      '{"result":"\ufffd\ufffd\ufffd\ufffd',
    ],
    vague: ["null", "{}"],
  },
  schema: {
    clear: [
      "MCP error -32602: Invalid params",
      "MCP error -32602: Invalid arguments for tool {name}",
      "Input validation error: 'query' is a required property",
      "422 Unprocessable Entity: field required",
    ],
    vague: TOOL_FAILED,
  },
  disconnected: {
    clear: [
      "MCP error -32000: Connection closed",
      "Not connected",
      "Transport closed",
      "read ECONNRESET",
      "socket hang up",
      "HTTP 404: Session not found",
      // A client drops a server's tools for as long as it is away.
      "No such tool available: {name}",
    ],
    vague: TOOL_FAILED,
  },
  denied: {
    clear: [
      "Permission to use {name} has been denied",
      "The agent requested permissions to use {name}, but they have not been granted",
      "{name} requires approval",
      "{name} is not allowed by the managed settings",
      "A PreToolUse hook blocked {name}",
    ],
    vague: ["{name} did not run", "Could not use {name}"],
  },
  unknown_tool: {
    clear: [
      "No such tool available: {name}",
      "Unknown tool: {name}",
      "MCP error -32601: Method not found",
      "Tool {name} not found in registry",
    ],
    vague: TOOL_FAILED,
  },
  bad_arguments: {
    clear: [
      "InputValidationError: unexpected parameter {name}",
      "TypeError: got an unexpected keyword argument '{name}'",
      "Invalid tool parameters: unexpected argument {name}",
      "InputValidationError: Unrecognized key(s) in object: '{name}'",
    ],
    vague: TOOL_FAILED,
  },
  /** `{name}` is such as `100 of 213`. */
  truncated: {
    clear: [
      "The first {name} lines of output",
      "Output truncated: showing {name} lines",
      "{name} lines. Results are truncated; consider a more specific pattern",
      "[... {name} lines shown]",
    ],
    vague: ["Found matches"],
  },

  // Of a task.
  stop_refused: {
    clear: [
      "Stop hook feedback: The work is not finished.",
      "Stop hook error: Background tasks are still running",
      "Stop hook blocked the stop: there are uncommitted changes",
      "The AfterAgent hook denied the response: the todo list has open items",
    ],
    vague: ["Continue.", "No stderr output"],
  },
  failed_check: {
    clear: ["Validation failed: {name}", "1 test failed: {name}", "AssertionError: {name}", "FAIL {name}"],
    vague: ["make: *** [check] Error 2"],
  },
  merge_conflict: {
    clear: [
      "CONFLICT (content): merge conflict with main",
      "Automatic merge failed; fix conflicts and then commit the result",
      "error: could not apply a commit. Resolve all conflicts manually",
      "! [rejected] HEAD -> main (non-fast-forward)",
    ],
    vague: ["Exit code 128"],
  },
  write_conflict: {
    clear: [
      "KV update of {name} failed: wrong last sequence",
      "Version conflict on {name}",
      "Update of {name}: 412 Precondition Failed",
      "{name} has been modified; apply your changes to the latest version",
    ],
    vague: ["Could not update {name}"],
  },
  store_unavailable: {
    clear: [
      "KV request failed: 503 no responders",
      "nats: no responders available for request",
      "KV put failed: nats: no response from stream",
      "The state store is unavailable: JetStream system temporarily unavailable",
    ],
    vague: ["Could not save state", "NatsError: 503"],
  },
  gave_up: {
    clear: [
      "This cannot be done with the tools at hand.",
      "The task is too large for one session, so I am stopping here.",
      "I am blocked, and need a person to decide how to go on.",
      "The requirements contradict each other.",
    ],
    vague: ["Stopping."],
  },

  // Of a request to the model.
  overloaded: {
    clear: [
      "529 Overloaded",
      "503 upstream connect error or disconnect/reset before headers",
      "500 Internal server error",
      "The model is at capacity. Try again later",
    ],
    vague: REQUEST_FAILED,
  },
  usage_limit: {
    clear: [
      "429 This request would exceed your account's rate limit",
      "Usage limit reached",
      "You've hit your limit. It resets later today",
      "You exceeded your current quota",
    ],
    vague: REQUEST_FAILED,
  },
  login_expired: {
    clear: [
      "401 OAuth token has expired",
      "Invalid API key. Please run /login",
      "403 The security token included in the request is expired",
      "401 authentication_error: invalid bearer token",
    ],
    vague: REQUEST_FAILED,
  },
} satisfies Record<string, Wordings>;

export type ErrorTextKind = keyof typeof ERROR_TEXTS;

export const fillIn = (text: string, name: string): string => text.replace("{name}", () => name);

/** The words that one agent's client, servers and tools use. A program words an error the same way each time. */
export class ErrorWording {
  private readonly chosen = new Map<ErrorTextKind, string>();
  /** A scenario's own words. They are no program's, so they last only while the agent has an incident. */
  readonly pinned = new Map<ErrorTextKind, string>();

  /** Each kind has its own stream, so that its words do not depend on which errors came first. */
  constructor(private readonly randomFor: (kind: ErrorTextKind) => Random) {}

  text(kind: ErrorTextKind, name = ""): string {
    if (!this.chosen.has(kind)) this.chosen.set(kind, this.draw(kind));
    return fillIn(this.pinned.get(kind) ?? (this.chosen.get(kind) as string), name);
  }

  set(kind: ErrorTextKind, text: string): void {
    this.pinned.delete(kind);
    this.chosen.set(kind, text);
  }

  private draw(kind: ErrorTextKind): string {
    const random = this.randomFor(kind);
    // A fleet file's `errors` count the failures that name their kind. The vague ones are among the rest.
    const vague = random.happens(VAGUE_SHARE) && !(CALL_ERROR_KINDS as readonly string[]).includes(kind);
    return random.pick(ERROR_TEXTS[kind][vague ? "vague" : "clear"]);
  }
}
