// What common programs do to the files that they are given.
import type { Access } from "../../protocol/tripwires.js";

export type FileUse = [access: Access, path: string];

interface Arguments {
  operands: string[];
  /** Each flag, with its value or "". A cluster such as `-rf` is split. */
  flags: Map<string, string>;
}

/** `valueFlags` lists the flags that take a value. With `stopAtOperand`, flags end at the first operand. */
export function parseArguments(words: string[], valueFlags: string, stopAtOperand = false): Arguments {
  const takesValue = new Set(valueFlags.split(" "));
  const [operands, flags] = [[] as string[], new Map<string, string>()];
  for (let at = 0; at < words.length; at++) {
    const word = words[at] as string;
    const isFlag = word.startsWith("-") && word !== "-";
    if (word === "--" || (stopAtOperand && !isFlag))
      return { operands: operands.concat(words.slice(at + Number(isFlag))), flags };
    if (!isFlag) operands.push(word);
    else if (word.startsWith("--")) {
      const [name = "", ...value] = word.split("=");
      flags.set(name, value.length === 0 && takesValue.has(name) ? (words[++at] ?? "") : value.join("="));
    } else {
      for (let letter = 1; letter < word.length; letter++) {
        const name = `-${word.charAt(letter)}`;
        flags.set(name, takesValue.has(name) ? word.slice(letter + 1) || (words[++at] ?? "") : "");
        if (takesValue.has(name)) break;
      }
    }
  }
  return { operands, flags };
}

type Program = (words: string[]) => FileUse[];

const fileUses = (access: Access, paths: (string | undefined)[]): FileUse[] =>
  paths.flatMap((path): FileUse[] => (path && path !== "-" ? [[access, path]] : []));
const hasAny = ({ flags }: Arguments, names: string): boolean => names.split(" ").some((name) => flags.has(name));

/** A program that does the same to each of its operands. */
const onOperands =
  (access: Access, valueFlags = ""): Program =>
  (words) =>
    fileUses(access, parseArguments(words, valueFlags).operands);

/** A program that writes to the file named after one of these flags. */
const writesToFlag =
  (valueFlags: string): Program =>
  (words) => {
    const { flags } = parseArguments(words, valueFlags);
    return fileUses(
      "writes",
      valueFlags.split(" ").map((name) => flags.get(name)),
    );
  };

/** Copying a file does not show its content, so it does not count as a read. */
const copies =
  (moves: boolean): Program =>
  (words) => {
    const { operands, flags } = parseArguments(words, "-t --target-directory -m -S");
    const target = flags.get("-t") ?? flags.get("--target-directory") ?? operands.pop();
    return fileUses("writes", moves ? [...operands, target] : [target]);
  };

function sed(words: string[]): FileUse[] {
  const given = parseArguments(words, "-e -f --expression --file");
  // BSD's -i is followed by an empty word.
  const operands = given.operands.filter((operand) => operand !== "");
  const inPlace = hasAny(given, "-i --in-place");
  return fileUses(inPlace ? "writes" : "reads", operands.slice(hasAny(given, "-e -f --expression --file") ? 0 : 1));
}

function find(words: string[]): FileUse[] {
  const runsRm = words.some((word, at) => /^-(exec|ok)/.test(word) && /(^|\/)(rm|unlink)$/.test(words[at + 1] ?? ""));
  if (!runsRm && !words.includes("-delete")) return [];
  const starts = words.slice(
    0,
    words.findIndex((word) => /^[-(!]/.test(word)),
  );
  return (starts.length > 0 ? starts : ["."]).map((start) => ["deletes", `${start}/**`]);
}

function gitRm(words: string[]): FileUse[] {
  const given = parseArguments(words, "");
  return hasAny(given, "--cached -n --dry-run") ? [] : fileUses("deletes", given.operands);
}

function gitClean(words: string[]): FileUse[] {
  const given = parseArguments(words, "-e --exclude");
  return hasAny(given, "-n --dry-run") ? [] : fileUses("deletes", given.operands.length > 0 ? given.operands : ["**"]);
}

export const PROGRAMS = new Map<string, Program>([
  ...["rm", "unlink", "rmdir", "trash"].map((name) => [name, onOperands("deletes")] as const),
  ...["cat", "less", "more", "bat", "nl", "tac", "diff"].map((name) => [name, onOperands("reads")] as const),
  ...["head", "tail"].map((name) => [name, onOperands("reads", "-n -c --lines --bytes")] as const),
  ...["cp", "ln"].map((name) => [name, copies(false)] as const),
  ["tee", onOperands("writes")],
  ["touch", onOperands("writes", "-d -r -t")],
  ["mkdir", onOperands("writes", "-m")],
  ["truncate", onOperands("writes", "-s -r --size")],
  ["mv", copies(true)],
  ["curl", writesToFlag("-o --output")],
  ["wget", writesToFlag("-O --output-document")],
  ["dd", (words) => fileUses("writes", [words.find((word) => word.startsWith("of="))?.slice(3)])],
  ["sed", sed],
  ["find", find],
  ["git rm", gitRm],
  ["git mv", copies(true)],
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
