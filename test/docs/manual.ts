// Reads the manual: its pages, and the files and commands that they show.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { marked, type Token } from "marked";
import { forEachChild, parse, type SyntaxNode } from "unbash";
import { PAGES as DOCS } from "../../scripts/reference.mjs";
import { PACKAGE_ROOT } from "../../src/package.js";

export const PAGES: string[] = ["README.md", ...DOCS];

export const read = (path: string) => readFileSync(join(PACKAGE_ROOT, path), "utf8");

const lexed = new Map<string, Token[]>();

/** Every token of a page, nested ones too, in reading order. */
export function tokensOf(markdown: string) {
  if (!lexed.has(markdown)) {
    const tokens: Token[] = [];
    marked.walkTokens(marked.lexer(markdown), (token) => void tokens.push(token));
    lexed.set(markdown, tokens);
  }
  return lexed.get(markdown)!;
}

export interface Block {
  language: string;
  text: string;
  /** The name under which the reader is told to save it. */
  file?: string;
}

export function blocksOf(markdown: string): Block[] {
  let before = "";
  return tokensOf(markdown).flatMap((token) => {
    if (token.type === "paragraph") before = token.text;
    if (token.type !== "code") return [];
    const file = /Save (?:this|it) as `([^`]+)`:$/.exec(before)?.[1];
    before = "";
    return { language: token.lang ?? "", text: token.text, file };
  });
}

export interface Statement {
  /** Without a comment or `&` after it. */
  text: string;
  /** The words of each program that it starts. */
  calls: string[][];
  background: boolean;
  exitCode: number;
}

export function statementsOf(script: string): Statement[] {
  const { commands, errors = [] } = parse(script);
  if (errors.length > 0) throw new Error(`${errors[0]!.message} in:\n${script}`);
  return commands.map(({ command, background = false }) => {
    const [restOfLine] = script.slice(command.end).split("\n");
    const exitCode = Number(/# .*exits with (\d+)/.exec(restOfLine!)?.[1] ?? 0);
    return { text: script.slice(command.pos, command.end), calls: callsIn(command), background, exitCode };
  });
}

function callsIn(node: SyntaxNode, calls: string[][] = []) {
  if (node.type === "Command" && node.name !== undefined) {
    calls.push([node.name.value, ...node.args.flatMap((word) => (word.type === "Word" ? word.value : []))]);
  }
  forEachChild(node, (child) => void callsIn(child, calls));
  return calls;
}

export const shellStatementsOf = (markdown: string) =>
  blocksOf(markdown).flatMap(({ language, text }) => (language === "sh" ? statementsOf(text) : []));
