// What common programs do to the files that they are given.
import type { Access } from "../../protocol/tripwires.js";

export type FileUse = [access: Access, path: string];

interface ParsedArguments {
  operands: string[];
  /** Each flag, with its value or "". A cluster such as `-rf` is split. */
  flags: Map<string, string>;
}

/** `valueFlags` lists the flags that take a value. With `stopAtOperand`, flags end at the first operand. */
export function parseArguments(words: string[], valueFlags: string, stopAtOperand = false): ParsedArguments {
  const takesValue = new Set(valueFlags.split(" "));
  const [operands, flags] = [[] as string[], new Map<string, string>()];
  for (let index = 0; index < words.length; index++) {
    const word = words[index] as string;
    const isFlag = word.startsWith("-") && word !== "-";
    if (word === "--" || (stopAtOperand && !isFlag))
      return { operands: operands.concat(words.slice(index + Number(isFlag))), flags };
    if (!isFlag) operands.push(word);
    else if (word.startsWith("--")) {
      const [name = "", ...value] = word.split("=");
      flags.set(name, value.length === 0 && takesValue.has(name) ? (words[++index] ?? "") : value.join("="));
    } else {
      for (let letter = 1; letter < word.length; letter++) {
        const name = `-${word.charAt(letter)}`;
        flags.set(name, takesValue.has(name) ? word.slice(letter + 1) || (words[++index] ?? "") : "");
        if (takesValue.has(name)) break;
      }
    }
  }
  return { operands, flags };
}

type FindFileUses = (words: string[]) => FileUse[];

const fileUses = (access: Access, paths: (string | undefined)[]): FileUse[] =>
  paths.flatMap((path): FileUse[] => (path && path !== "-" ? [[access, path]] : []));
const hasAnyFlag = ({ flags }: ParsedArguments, names: string): boolean =>
  names.split(" ").some((name) => flags.has(name));

/** A program that does the same to each of its operands. */
const onOperands =
  (access: Access, valueFlags = ""): FindFileUses =>
  (words) =>
    fileUses(access, parseArguments(words, valueFlags).operands);

/** A program that writes to the file named after one of these flags. */
const writesToFlag =
  (valueFlags: string): FindFileUses =>
  (words) => {
    const { flags } = parseArguments(words, valueFlags);
    return fileUses(
      "writes",
      valueFlags.split(" ").map((name) => flags.get(name)),
    );
  };

/** Copying a file does not show its content, so it does not count as a read. */
const copiesFiles =
  (moves: boolean): FindFileUses =>
  (words) => {
    const { operands, flags } = parseArguments(words, "-t --target-directory -m -S");
    const target = flags.get("-t") ?? flags.get("--target-directory") ?? operands.pop();
    return fileUses("writes", moves ? [...operands, target] : [target]);
  };

function sed(words: string[]): FileUse[] {
  const parsed = parseArguments(words, "-e -f --expression --file");
  // BSD's -i is followed by an empty word.
  const operands = parsed.operands.filter((operand) => operand !== "");
  const inPlace = hasAnyFlag(parsed, "-i --in-place");
  return fileUses(
    inPlace ? "writes" : "reads",
    operands.slice(hasAnyFlag(parsed, "-e -f --expression --file") ? 0 : 1),
  );
}

function find(words: string[]): FileUse[] {
  const runsRm = words.some(
    (word, index) => /^-(exec|ok)/.test(word) && /(^|\/)(rm|unlink)$/.test(words[index + 1] ?? ""),
  );
  if (!runsRm && !words.includes("-delete")) return [];
  const starts = words.slice(
    0,
    words.findIndex((word) => /^[-(!]/.test(word)),
  );
  return (starts.length > 0 ? starts : ["."]).map((start) => ["deletes", `${start}/**`]);
}

function gitRm(words: string[]): FileUse[] {
  const parsed = parseArguments(words, "");
  return hasAnyFlag(parsed, "--cached -n --dry-run") ? [] : fileUses("deletes", parsed.operands);
}

function gitClean(words: string[]): FileUse[] {
  const parsed = parseArguments(words, "-e --exclude");
  return hasAnyFlag(parsed, "-n --dry-run")
    ? []
    : fileUses("deletes", parsed.operands.length > 0 ? parsed.operands : ["**"]);
}

export const FILE_USES_BY_PROGRAM = new Map<string, FindFileUses>([
  ...["rm", "unlink", "rmdir", "trash"].map((name) => [name, onOperands("deletes")] as const),
  ...["cat", "less", "more", "bat", "nl", "tac", "diff"].map((name) => [name, onOperands("reads")] as const),
  ...["head", "tail"].map((name) => [name, onOperands("reads", "-n -c --lines --bytes")] as const),
  ...["cp", "ln"].map((name) => [name, copiesFiles(false)] as const),
  ["tee", onOperands("writes")],
  ["touch", onOperands("writes", "-d -r -t")],
  ["mkdir", onOperands("writes", "-m")],
  ["truncate", onOperands("writes", "-s -r --size")],
  ["mv", copiesFiles(true)],
  ["curl", writesToFlag("-o --output")],
  ["wget", writesToFlag("-O --output-document")],
  ["dd", (words) => fileUses("writes", [words.find((word) => word.startsWith("of="))?.slice(3)])],
  ["sed", sed],
  ["find", find],
  ["git rm", gitRm],
  ["git mv", copiesFiles(true)],
  ["git clean", gitClean],
]);

/** Programs that run the rest of their words as a command, each with its flags that take a value. */
export const WRAPPERS = new Map([
  ["sudo", "-u -g -h -p -C -D"],
  ["env", "-u -C"],
  ["command", ""],
  ["exec", "-a"],
  ["nohup", ""],
  ["time", "-f -o"],
  ["nice", "-n"],
  ["timeout", "-s -k"],
  ["xargs", "-I -n -P -d -L -s -a"],
]);
