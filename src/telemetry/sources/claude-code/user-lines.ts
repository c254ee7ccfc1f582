// Claude Code writes much besides prompts as lines of type `user`.
import { asString, blocksOf, type LineFields } from "./line.js";

const INTERRUPTION = "[Request interrupted by user";
/** A slash command that the client runs itself, or a shell command that the person types after `!`. */
const LOCAL_COMMAND = /^\s*<(local-command-|command-name>|bash-|user-memory-input)/;
const HOOK_FEEDBACK = /^[^\n]{0,40}\bhook (feedback|blocking|error)/i;
/** A scheduled wake-up is marked `isMeta` too, but comes no sooner than this after the agent stopped. */
const MIN_WAKE_UP_S = 55;
/** A person cannot type the same prompt again this quickly. */
const MIN_RETYPING_S = 5;

export type UserLineKind =
  | "interruption"
  /** The model is not asked. */
  | "local"
  /** The client, and no person, tells the model to go on with the same work. */
  | "continuation"
  | "prompt";

/** Tells one agent's user lines apart, by their text and by what came just before. */
export class UserLineClassifier {
  private previous = { text: "", at: -Infinity, typed: false };

  classify(fields: LineFields, message: LineFields, at: number, lastReplyAt: number): UserLineKind {
    const text = asString(blocksOf(message.content)[0]?.text) ?? "";
    const { previous } = this;
    const typed = fields.isMeta !== true;
    this.previous = { text, at, typed };
    if (text.startsWith(INTERRUPTION)) return "interruption";
    if (LOCAL_COMMAND.test(text)) return "local";
    // Two lines at once are a command and its output, whatever their form.
    if (typed && previous.typed && previous.at > lastReplyAt && at - previous.at < 1) return "local";
    const sinceReply_s = at - lastReplyAt;
    if (HOOK_FEEDBACK.test(text) || (!typed && sinceReply_s < MIN_WAKE_UP_S)) return "continuation";
    return text === previous.text && sinceReply_s < MIN_RETYPING_S ? "continuation" : "prompt";
  }
}
