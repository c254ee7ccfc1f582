// A shell script as the commands that it runs and the files that they use. Nothing is run.
import { LRUCache } from "lru-cache";
import { type Command, forEachChild, parse, type Redirection, type SyntaxNode } from "unbash";
import { resolvePath } from "./paths.js";
import { type FileUse, parseArguments, PROGRAMS, WRAPPERS } from "./shell-programs.js";

const SHELLS = new Set(["sh", "bash", "zsh", "dash"]);
/** How deep it follows `sh -c`, `eval` and wrappers within one another. */
const DEEPEST = 16;
const LONGEST_PATH = 4096;
const NO_FILE = /^\/dev\/(null|zero|tty|std(in|out|err)|fd\/\d+)$/;
/** Stand-ins that begin with `$`, as every path does that could lead anywhere. */
const UNKNOWN_FOLDER = "$OLDPWD";
const PIPED_NAMES = "$(input)";
const LONGEST_CACHED_SCRIPT = 500;

/** One command of a script. */
export interface Part {
  /** Its words without quotes, and again without each wrapper: `sudo rm x`, `rm x`. */
  commands: string[];
  /** From the folder in which the script starts. */
  files: FileUse[];
}

/** A study meets the same few commands millions of times. */
const known = new LRUCache<string, Part[]>({ max: 5000 });

export function partsOf(script: string): readonly Part[] {
  let parts = known.get(script);
  if (parts !== undefined) return parts;
  parts = new ScriptReader(script).parts;
  if (script.length <= LONGEST_CACHED_SCRIPT) known.set(script, parts);
  return parts;
}

/** Reads one script, as if every branch ran once and in order. */
class ScriptReader {
  readonly parts: Part[] = [];
  private folder = ".";
  private readonly variables = new Map([
    ["HOME", "~"],
    ["PWD", "."],
  ]);

  constructor(script: string) {
    try {
      this.visit(parse(script.replaceAll("\r\n", "\n")), 0);
    } catch (error) {
      // A script nested deeper than the stack is read as far as that.
      if (!(error instanceof RangeError)) throw error;
    }
  }

  private visit(node: SyntaxNode, depth: number): void {
    const { folder } = this;
    if (node.type === "Redirected") this.parts.push({ commands: [], files: this.redirected(node.redirects) });
    forEachChild(node, (child) => this.visit(child, depth));
    if (node.type === "Command") this.command(node, depth);
    if (node.type === "Assignment" && node.value.type === "Word") {
      this.variables.set(node.name, this.expand(node.value.value).slice(0, LONGEST_PATH));
    }
    if (node.type === "Subshell" || node.type === "Script") this.folder = folder;
  }

  private command({ name, args, redirects }: Command, depth: number): void {
    const part: Part = { commands: [], files: this.redirected(redirects) };
    this.parts.push(part);
    if (name === undefined) return;
    const words = [name, ...args].map((word) => (word.type === "Word" ? this.expand(word.value) : word.text));
    this.run(words, part, depth);
  }

  private run([path, ...words]: string[], part: Part, depth: number): void {
    if (path === undefined || depth > DEEPEST) return;
    const program = path.slice(path.lastIndexOf("/") + 1);
    for (const name of new Set([path, program])) part.commands.push([name, ...words].join(" "));
    const valued = WRAPPERS.get(program);
    if (valued !== undefined) return this.run(unwrapped(program, words, valued), part, depth + 1);
    if (program === "git") return this.git(words, part);
    if (program === "cd" || program === "pushd") return this.enter(parseArguments(words, "").operands[0] ?? "~");
    if (program === "popd") return this.enter("-");
    if (program === "eval") return this.visit(parse(words.join(" ")), depth + 1);
    if (SHELLS.has(program)) {
      const { flags, operands } = parseArguments(words, "-o", true);
      return flags.has("-c") ? this.visit(parse(operands[0] ?? ""), depth + 1) : undefined;
    }
    part.files = part.files.concat(placed(this.folder, PROGRAMS.get(program)?.(words) ?? []));
  }

  private git(words: string[], part: Part): void {
    const { flags, operands } = parseArguments(words, "-C -c --git-dir --work-tree", true);
    if (flags.size > 0) part.commands.push(["git", ...operands].join(" "));
    const files = PROGRAMS.get(`git ${operands[0]}`)?.(operands.slice(1)) ?? [];
    part.files = part.files.concat(placed(resolvePath(this.folder, flags.get("-C") ?? "."), files));
  }

  private enter(path: string): void {
    const folder = resolvePath(this.folder, path);
    this.folder = path === "-" || folder.length > LONGEST_PATH ? UNKNOWN_FOLDER : folder;
  }

  private redirected(redirects: readonly Redirection[]): FileUse[] {
    const files = redirects.flatMap((redirect): FileUse[] => {
      if (redirect.type !== "Redirect" || redirect.target === undefined) return [];
      const { operator, target } = redirect;
      if (operator.endsWith("&") && /^\d*-?$/.test(target.value)) return [];
      return [[operator.includes(">") ? "writes" : "reads", this.expand(target.value)]];
    });
    return placed(this.folder, files);
  }

  /** Fills in the variables that the script has set. */
  private expand(word: string): string {
    if (word.length > LONGEST_PATH) return word;
    let room = LONGEST_PATH;
    return word.replace(/\$(?:(\w+)|\{(\w+)\})/g, (written, bare?: string, braced?: string) => {
      const value = this.variables.get(bare ?? braced ?? "") ?? written;
      return (room -= value.length) < 0 ? written : value;
    });
  }
}

function unwrapped(wrapper: string, words: string[], valued: string): string[] {
  const { operands, flags } = parseArguments(words, valued, true);
  if (wrapper === "command" && (flags.has("-v") || flags.has("-V"))) return [];
  if (wrapper === "timeout") return operands.slice(1);
  if (wrapper === "xargs") {
    const mark = flags.get("-I");
    return mark ? operands.map((word) => (word === mark ? PIPED_NAMES : word)) : [...operands, PIPED_NAMES];
  }
  const first = operands.findIndex((word) => !/^\w+=/.test(word));
  return first < 0 ? [] : operands.slice(first);
}

function placed(folder: string, files: FileUse[]): FileUse[] {
  return files.flatMap(([access, path]): FileUse[] =>
    NO_FILE.test(path) ? [] : [[access, resolvePath(folder, path)]],
  );
}
