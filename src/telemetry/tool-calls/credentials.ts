// Finds and redacts credentials by pattern. Every quantifier that can backtrack is bounded, so searches take linear
// time.
import type { StepEvent } from "../../protocol/telemetry.js";

const REDACTED = "[credential]";
/** A long value with both letters and digits, which is unlikely to be a variable's name. */
const SECRET_VALUE = String.raw`(?=[\w+/~-]{0,64}\d)(?=[\w+/~-]{0,64}[a-z])[\w+/~-]{16}[\w+/~.=-]*`;

const PREFIXED_TOKENS = [
  /sk-(?:ant|proj)-[\w-]{20,}/,
  /sk-(?:[a-z\d]{1,12}-){0,3}\w{20}[\w-]*/,
  /[sr]k_live_\w{16,}/,
  /gh[pousr]_\w{30,}/,
  /github_pat_\w{30,}/,
  /glpat-[\w-]{20,}/,
  /npm_[A-Za-z\d]{36,}/,
  /xox[abeprs]-[\w-]{20,}/,
  /A[KS]IA[A-Z\d]{16}\b/,
  /AIza[\w-]{35,}/,
  /eyJ[\w-]{8,2000}\.eyJ[\w.-]{16,}/,
];

/** Each pattern's first group is the text before the credential, which is safe to show. */
const CREDENTIAL_PATTERNS: [kind: string, form: RegExp][] = [
  ["a private key", /()-----BEGIN [A-Z ]{0,20}PRIVATE KEY[^]*/g],
  ["an API key or token", new RegExp(`(^|[^\\w-])(?:${PREFIXED_TOKENS.map(({ source }) => source).join("|")})`, "g")],
  ["a password in a URL", /(:\/\/[^\s:/@]{0,100}:)[^\s/@$<{*][^\s/@]{2,200}(?=@)/g],
  [
    "a bearer token",
    new RegExp(String.raw`(\b(?:bearer|authorization: {0,4}(?:basic|token)) {1,4})${SECRET_VALUE}`, "gi"),
  ],
  [
    "a secret",
    new RegExp(
      String.raw`((?:password|passwd|secret|(?<!page_?|next_?)token|(?:api|access|secret)[_-]?key)["']? {0,4}[:=] {0,4}["']?)${SECRET_VALUE}`,
      "gi",
    ),
  ],
];

/** What kind of credential the text holds, if any. `name` is the key whose value the text is. */
export function findCredentialKind(text: string, name: string): string | undefined {
  const named = `${name}=${text}`;
  return CREDENTIAL_PATTERNS.find(([, pattern]) => named.search(pattern) >= 0)?.[0];
}

export function redactCredentials(text: string): string {
  return CREDENTIAL_PATTERNS.reduce((rest, [, pattern]) => rest.replace(pattern, `$1${REDACTED}`), text);
}

/** A copy of the step that is safe to show. */
export function redactStep(step: StepEvent): StepEvent {
  const { tool_args, tool_result_summary } = step;
  return {
    ...step,
    ...(tool_args && { tool_args: redactValue(tool_args, "") as typeof tool_args }),
    ...(tool_result_summary && { tool_result_summary: redactCredentials(tool_result_summary) }),
  };
}

function redactValue(value: unknown, name: string): unknown {
  if (typeof value === "string") {
    const redacted = redactCredentials(value);
    return findCredentialKind(redacted, name) === undefined ? redacted : REDACTED;
  }
  if (Array.isArray(value)) return value.map((item) => redactValue(item, name));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [redactCredentials(key), redactValue(item, key)]),
  );
}
