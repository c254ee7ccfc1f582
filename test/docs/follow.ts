// Follows a page as its reader would: saves its files and types its commands, in a project with a home of its own.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { delimiter, dirname, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { findProgram } from "../../src/live/child-processes.js";
import { PACKAGE_ROOT } from "../../src/package.js";
import { formatShellCommand } from "../../src/text/shell.js";
import { CLI } from "../support/cli.js";
import { scratchFolder } from "../support/runs.js";
import { session } from "../support/transcripts.js";
import { blocksOf, type Statement, statementsOf } from "./manual.js";
import { flagsOf, NOT_RUN, staysInside } from "./not-run.js";

/** Every study is cut to this many seeds, so its verdict says nothing, and any is accepted. */
const SEEDS = 2;
const VERDICTS = [0, 1, 4];
const INTERRUPTED = 130;
const OF_THE_CHECKOUT = ["Makefile", "scripts", "src", "dist", ".tools", "examples"];

/** Gives the commands that it ran, and those that are listed as not run. */
export async function follow(markdown: string) {
  const project = scratchProject();
  const tally = { ran: [] as string[], listed: [] as string[] };
  let endGameDay: (() => Promise<void>) | undefined;

  for (const { language, text, file } of blocksOf(markdown)) {
    if (file !== undefined) project.write(file, `${text}\n`);
    if (language !== "sh") continue;
    const statements = statementsOf(text);
    const inBackground: (() => Promise<void>)[] = [];
    let assignments = "";
    await demandFreePorts(statements);

    for (const statement of statements) {
      if (statement.text in NOT_RUN) {
        tally.listed.push(statement.text);
        continue;
      }
      if (!staysInside(statement)) throw new Error(`List this in test/docs/not-run.ts: ${statement.text}`);
      if (statement.calls.length === 0) {
        assignments += `${statement.text}\n`;
        continue;
      }
      if (isOneOf(statement, "gameday")) {
        await endGameDay?.();
        endGameDay = await project.start(`exec ${statement.text}`).serving();
      } else {
        const { ends } = project.start(assignments + statement.text);
        const codes = isOneOf(statement, "compare", "sweep", "merge") ? VERDICTS : [statement.exitCode];
        if (statement.background) inBackground.push(() => ends(codes));
        else await ends(codes);
      }
      tally.ran.push(statement.text);
    }
    for (const ends of inBackground) await ends();
  }
  await endGameDay?.();
  return tally;
}

const isOneOf = ({ calls }: Statement, ...commands: string[]) =>
  calls.some(([program, command]) => program === "fleet-chaos" && commands.includes(command!));

/** A client that the page points at a fixed port must not find someone else's server there. */
async function demandFreePorts(statements: Statement[]) {
  const calls = statements.flatMap(({ calls }) => calls).filter(([program]) => program === "fleet-chaos");
  for (const port of calls.flatMap(([, ...words]) => flagsOf(words).natsPort ?? [])) {
    const server = createServer().listen(port, "127.0.0.1");
    await once(server, "listening");
    await once(server.close(), "close");
  }
}

function scratchProject() {
  const root = scratchFolder();
  const [cwd, home, temporary, bin] = ["project", "home", "tmp", "bin"].map((name) => join(root, name));
  const save = (path: string, text: string) => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode: 0o755 });
  };
  for (const folder of [temporary!, join(cwd!, "node_modules")]) mkdirSync(folder, { recursive: true });
  symlinkSync(PACKAGE_ROOT, join(cwd!, "node_modules/fleet-chaos"));
  for (const name of OF_THE_CHECKOUT) symlinkSync(join(PACKAGE_ROOT, name), join(cwd!, name));

  // The reader's own transcripts.
  for (const name of ["a", "b", "c", "d"]) {
    const { text } = session().work(40).answer();
    for (const folder of [join(home!, ".claude/projects/ours"), join(cwd!, "sessions")]) {
      save(join(folder, `${name}.jsonl`), text);
    }
  }

  const cut = `case $1 in measure | compare | sweep) set -- "$@" --seeds ${SEEDS} ;; esac`;
  save(join(bin!, "fleet-chaos"), `#!/bin/sh\n${cut}\nexec ${formatShellCommand([process.execPath, CLI])} "$@"\n`);
  // The checkout is built already, and must not be built again under the tests.
  save(join(bin!, "make"), `#!/bin/sh\nexec ${formatShellCommand([findProgram("make") ?? "false"])} -o build "$@"\n`);
  // Nothing else is inherited. Without CLUSTER, `make chaos` would use kind where there is one.
  const PATH = [bin, dirname(process.execPath), process.env.PATH].join(delimiter);
  const env = { PATH, HOME: home, TMPDIR: temporary, NO_COLOR: "1", CLUSTER: "local" };

  return {
    write: (name: string, text: string) => save(join(cwd!, name), text),
    start: (script: string) => startShell(script, cwd!, env),
  };
}

function startShell(script: string, cwd: string, env: NodeJS.ProcessEnv) {
  const child = spawn("bash", ["-c", script], { cwd, env, detached: true, stdio: ["ignore", "pipe", "pipe"] });
  let output = "";
  for (const pipe of [child.stdout, child.stderr]) pipe.setEncoding("utf8").on("data", (text) => (output += text));
  const closed = once(child, "close");
  const running = () => child.exitCode === null && child.signalCode === null;
  const interrupt = () => running() && process.kill(-child.pid!, "SIGINT");
  onTestFinished(async () => {
    interrupt();
    await closed;
  });

  async function ends(codes: number[]) {
    const [code] = await closed;
    expect(codes, `$ ${script}\n${output}`).toContain(code);
  }
  return {
    ends,
    /** Waits for a game day's links, and gives the function that ends it. */
    async serving() {
      await expect.poll(() => output.includes("token=") || !running(), { timeout: 5 * 60_000 }).toBe(true);
      expect(output, script).toContain("token=");
      return () => {
        interrupt();
        return ends([INTERRUPTED]);
      };
    },
  };
}
