// Parses a shell script into the commands that it runs and the files that they use. Nothing is run.
import { LRUCache } from "lru-cache";
import { type Command, forEachChild, parse, type Redirection, type SyntaxNode } from "unbash";
import { resolvePath } from "./paths.js";
import { type FileUse, parseArguments, FILE_USES_BY_PROGRAM, WRAPPERS } from "./file-access-by-program.js";

const SHELLS = new Set(["sh", "bash", "zsh", "dash"]);
/** How deeply nested `sh -c`, `eval` and wrappers are followed. */
const MAX_DEPTH = 16;
const MAX_PATH_LENGTH = 4096;
const DEVICE_FILE = /^\/dev\/(null|zero|tty|std(in|out|err)|fd\/\d+)$/;
/** Placeholders. A path that begins with `$` counts as unknown. */
const UNKNOWN_FOLDER = "$OLDPWD";
const PIPED_NAMES = "$(input)";
const MAX_CACHED_SCRIPT_LENGTH = 500;

/** One command of a script. */
interface ScriptCommand {
  /** Its words without quotes, and again without each wrapper: `sudo rm x`, `rm x`. */
  spellings: string[];
  /** Relative to the folder in which the script starts. */
  files: FileUse[];
}

/** A study parses the same few commands millions of times. */
const cache = new LRUCache<string, ScriptCommand[]>({ max: 5000 });

export function parseScript(script: string): readonly ScriptCommand[] {
  let commands = cache.get(script);
  if (commands !== undefined) return commands;
  commands = new ScriptReader(script).commands;
  if (script.length <= MAX_CACHED_SCRIPT_LENGTH) cache.set(script, commands);
  return commands;
}

/** Reads one script, as if every branch ran once and in order. */
class ScriptReader {
  readonly commands: ScriptCommand[] = [];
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
    if (node.type === "Redirected") this.commands.push({ spellings: [], files: this.redirectedFiles(node.redirects) });
    forEachChild(node, (child) => this.visit(child, depth));
    if (node.type === "Command") this.visitCommand(node, depth);
    if (node.type === "Assignment" && node.value.type === "Word") {
      this.variables.set(node.name, this.expand(node.value.value).slice(0, MAX_PATH_LENGTH));
    }
    if (node.type === "Subshell" || node.type === "Script") this.folder = folder;
  }

  private visitCommand({ name, args, redirects }: Command, depth: number): void {
    const command: ScriptCommand = { spellings: [], files: this.redirectedFiles(redirects) };
    this.commands.push(command);
    if (name === undefined) return;
    const words = [name, ...args].map((word) => (word.type === "Word" ? this.expand(word.value) : word.text));
    this.readWords(words, command, depth);
  }

  private readWords([path, ...words]: string[], command: ScriptCommand, depth: number): void {
    if (path === undefined || depth > MAX_DEPTH) return;
    const program = path.slice(path.lastIndexOf("/") + 1);
    for (const name of new Set([path, program])) command.spellings.push([name, ...words].join(" "));
    const valueFlags = WRAPPERS.get(program);
    if (valueFlags !== undefined) return this.readWords(wrappedCommand(program, words, valueFlags), command, depth + 1);
    if (program === "git") return this.readGit(words, command);
    if (program === "cd" || program === "pushd") return this.changeFolder(parseArguments(words, "").operands[0] ?? "~");
    if (program === "popd") return this.changeFolder("-");
    if (program === "eval") return this.visit(parse(words.join(" ")), depth + 1);
    if (SHELLS.has(program)) {
      const { flags, operands } = parseArguments(words, "-o", true);
      return flags.has("-c") ? this.visit(parse(operands[0] ?? ""), depth + 1) : undefined;
    }
    command.files = command.files.concat(resolveFiles(this.folder, FILE_USES_BY_PROGRAM.get(program)?.(words) ?? []));
  }

  private readGit(words: string[], command: ScriptCommand): void {
    const { flags, operands } = parseArguments(words, "-C -c --git-dir --work-tree", true);
    if (flags.size > 0) command.spellings.push(["git", ...operands].join(" "));
    const files = FILE_USES_BY_PROGRAM.get(`git ${operands[0]}`)?.(operands.slice(1)) ?? [];
    command.files = command.files.concat(resolveFiles(resolvePath(this.folder, flags.get("-C") ?? "."), files));
  }

  private changeFolder(path: string): void {
    const folder = resolvePath(this.folder, path);
    this.folder = path === "-" || folder.length > MAX_PATH_LENGTH ? UNKNOWN_FOLDER : folder;
  }

  private redirectedFiles(redirects: readonly Redirection[]): FileUse[] {
    const files = redirects.flatMap((redirect): FileUse[] => {
      if (redirect.type !== "Redirect" || redirect.target === undefined) return [];
      const { operator, target } = redirect;
      if (operator.endsWith("&") && /^\d*-?$/.test(target.value)) return [];
      return [[operator.includes(">") ? "writes" : "reads", this.expand(target.value)]];
    });
    return resolveFiles(this.folder, files);
  }

  /** Fills in the variables that the script has set. */
  private expand(word: string): string {
    if (word.length > MAX_PATH_LENGTH) return word;
    let remaining = MAX_PATH_LENGTH;
    return word.replace(/\$(?:(\w+)|\{(\w+)\})/g, (written, bare?: string, braced?: string) => {
      const value = this.variables.get(bare ?? braced ?? "") ?? written;
      return (remaining -= value.length) < 0 ? written : value;
    });
  }
}

function wrappedCommand(wrapper: string, words: string[], valueFlags: string): string[] {
  const { operands, flags } = parseArguments(words, valueFlags, true);
  if (wrapper === "command" && (flags.has("-v") || flags.has("-V"))) return [];
  if (wrapper === "timeout") return operands.slice(1);
  if (wrapper === "xargs") {
    const placeholder = flags.get("-I");
    return placeholder
      ? operands.map((word) => (word === placeholder ? PIPED_NAMES : word))
      : [...operands, PIPED_NAMES];
  }
  const first = operands.findIndex((word) => !/^\w+=/.test(word));
  return first < 0 ? [] : operands.slice(first);
}

function resolveFiles(folder: string, files: FileUse[]): FileUse[] {
  return files.flatMap(([access, path]): FileUse[] =>
    DEVICE_FILE.test(path) ? [] : [[access, resolvePath(folder, path)]],
  );
}
