// Every kind of command on a disk that takes no more, with nobody reading, and beside its twin.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { describeWithKubernetes } from "../support/kubernetes.js";
import { describeWithNats } from "../support/nats.js";
import { COMMANDS } from "./commands.js";
import { checkGoingOn, newIn, onStage, prepare, type Rehearsal, rehearse } from "./rehearsal.js";
import { checkFiles, checkMessage, isDraft, timeless, VERDICTS } from "./rules.js";
import { type Ending, filesIn, type Stage } from "./stage.js";

const EMBEDDED = [
  "run",
  "measure",
  "compare",
  "shard",
  "merge",
  "fork",
  "save a scenario",
  "report",
  "scan",
  "calibrate",
  "init",
];
const LIVE = ["live run", "game day"];
const BLOCK_BYTES = 512;
const PATIENCE = { timeout: 60_000, interval: 20 };
/** Root may write anywhere, until it gives that right up. */
const AS_ANY_USER = process.getuid?.() === 0 ? 'exec setpriv --bounding-set=-dac_override "$@"' : undefined;

let root: string;

async function checkNothingLeft(stage: Stage) {
  await expect.poll(stage.processes, PATIENCE).toEqual([]);
  const notes = existsSync(stage.state) ? Object.keys(filesIn(stage.state)) : [];
  expect([...readdirSync(stage.tmp), ...notes, ...Object.keys(filesIn(stage.work)).filter(isDraft)]).toEqual([]);
}

/** Runs the command from this shell, checks what holds however it ends, and gives the ending. */
function tryFrom(shell: string | undefined, rehearsal: Rehearsal, modes?: [during: string, after: string]) {
  const { command, files: rehearsed } = rehearsal;
  return onStage(root, async (stage) => {
    const before = filesIn(stage.work);
    if (modes) execFileSync("chmod", ["-R", modes[0], stage.work]);
    const ending = await stage.start(command.words, { shell }).ended;
    if (modes) execFileSync("chmod", ["-R", modes[1], stage.work]);
    checkMessage(ending);
    const written = newIn(stage, before);
    await checkFiles(stage.work, written, {
      rehearsed,
      live: command.live === true,
      finished: VERDICTS.includes(ending.code!),
    });
    await checkNothingLeft(stage);
    await checkGoingOn(stage, before, rehearsal);
    return { ...ending, paths: Object.keys(written).map(timeless) };
  });
}

async function meetsEveryMishap(name: string) {
  const rehearsal = await rehearse({ root, command: COMMANDS[name]! });
  const sizes = Object.values(rehearsal.files).map((text) => Buffer.byteLength(text));
  // No room at all, and then too little for the smallest file, and for the largest.
  for (const bytes of new Set([0, Math.min(...sizes) / 2, Math.max(...sizes) / 2])) {
    const { code, stderr } = await tryFrom(`ulimit -f ${Math.floor(bytes / BLOCK_BYTES)}; exec "$@"`, rehearsal);
    expect(stderr, `with room for ${bytes} bytes`).toMatch(/file too large|NATS/i);
    if (code !== 3) expect(stderr).toMatch(/The result is saved, but its report is not/);
  }

  const readOnly = await tryFrom(AS_ANY_USER, rehearsal, ["a-w", "u+w"]);
  // A --junit that cannot be written is bad input.
  expect(readOnly).toMatchObject({
    code: name === "compare" ? 2 : 3,
    stderr: expect.stringMatching(/permission denied/),
    paths: [],
  });

  // The pipe's reader is gone before the first line.
  for (const shell of ['exec "$@" >&- 2>&-', 'mkfifo ../pipe; true <../pipe & exec >../pipe 2>&1; wait; exec "$@"']) {
    const { code, paths } = await tryFrom(shell, rehearsal);
    expect(VERDICTS, shell).toContain(code);
    expect(paths, shell).toEqual(Object.keys(rehearsal.files));
  }
}

async function takenPort() {
  const server = createServer((socket) => socket.destroy()).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  return String((server.address() as AddressInfo).port);
}

describe.runIf(process.platform === "linux")("mishaps", () => {
  beforeAll(async () => {
    root = await prepare(mkdtempSync(join(tmpdir(), "chaos-test-")), EMBEDDED);
    return () => rmSync(root, { recursive: true });
  });

  it.each(EMBEDDED)("%s leaves whole files or none, whatever becomes of its writes and its output", meetsEveryMishap);

  it.each(["run with a command", "measure with a command", "merge", "forks", "calibrate", "init"])(
    "%s says so when its folder is a file",
    async (name) => {
      await onStage(root, async (stage) => {
        writeFileSync(join(stage.work, "out"), "mine");
        const before = filesIn(stage.work);
        const ending = await stage.start(COMMANDS[name]!.words).ended;
        expect(ending).toMatchObject({
          code: name === "init" ? 2 : 3,
          stderr: expect.stringMatching(/^.*a file.*\n$/),
        });
        expect(newIn(stage, before)).toEqual({});
      });
    },
  );

  const [RUN, MEASURE, SCAN] = ["run", "measure", "scan"].map((name) => COMMANDS[name]!.words) as [
    string,
    string,
    string,
  ];

  it.each([
    [RUN, `${RUN} --seed 9`],
    [MEASURE, `${MEASURE} --first-seed 100`],
    [SCAN, `${SCAN} --watchdog triage`],
    [SCAN, RUN],
    [MEASURE, SCAN],
  ])("of `%s` and `%s` in one --out, at most one gives a result", async (first, second) => {
    const alone = async (words: string) =>
      (await rehearse({ root, command: { words: `${words} --out out`, kills: {} } })).files;
    const results = [(await alone(first))["out/result.json"], (await alone(second))["out/result.json"]];
    await onStage(root, async (stage) => {
      // The first stands still just before it makes the folder, while the second runs to its end.
      const overtaken = stage.start(`${first} --out out`, { stopAt: "mkdirSync out" });
      await expect.poll(overtaken.standsStill, PATIENCE).toBe(true);
      expect(await stage.start(`${second} --out out`).ended).toMatchObject({ code: 0 });
      const before = filesIn(stage.work);
      process.kill(overtaken.pid, "SIGCONT");
      expect(await overtaken.ended).toMatchObject({ code: 2, stderr: expect.stringMatching(/^.*--out.*\n$/) });
      expect([newIn(stage, before), before["out/result.json"]]).toEqual([{}, results[1]]);
      await checkNothingLeft(stage);
    });
  });

  it.each([
    ["run", []],
    ["measure", []],
    ["measure", ["--out", "out"]],
  ])("three of %s at once, with %j, leave whole results", async (name, flags) => {
    const command = { words: [COMMANDS[name]!.words, ...flags].join(" "), kills: {} };
    const { files: rehearsed } = await rehearse({ root, command });
    await onStage(root, async (stage) => {
      const before = filesIn(stage.work);
      const endings = await Promise.all([1, 2, 3].map(() => stage.start(command.words).ended));
      const wasTooLate = ({ stderr }: Ending) => flags.length > 0 && stderr.includes("holds a finished study");
      expect(endings.filter((ending) => ending.code !== 0 && !wasTooLate(ending))).toEqual([]);
      const written = newIn(stage, before);
      await checkFiles(stage.work, written, { rehearsed, live: false, finished: true });
      const folders = Object.keys(written)
        .filter((path) => path.endsWith("/result.json"))
        .map(dirname);
      expect(folders).toHaveLength(flags.length > 0 ? 1 : 3);
      if (flags.length === 0) expect(folders).toContain(join("runs", readlinkSync(join(stage.work, "runs/latest"))));
      await checkNothingLeft(stage);
    });
  });

  describeWithNats("on nats-server", () => {
    it.each(LIVE)("a %s leaves whole files or none, whatever becomes of its writes and its output", meetsEveryMishap);

    it.each([
      ["live run", "between starting its server and noting it", "spawn .*nats-server"],
      ["game day", "before its record says what was played", "renameSync .*record.jsonl"],
    ])("a %s that is killed %s leaves no server and no complete record", async (name, _, stopAt) => {
      await onStage(root, async (stage) => {
        const before = filesIn(stage.work);
        const started = stage.start(COMMANDS[name]!.words, { stopAt });
        await expect.poll(started.standsStill, PATIENCE).toBe(true);
        process.kill(started.pid, "SIGKILL");
        await started.ended;
        expect(await stage.start("clean").ended).toMatchObject({ code: 0 });
        await checkNothingLeft(stage);
        expect(Object.values(newIn(stage, before)).join("")).not.toMatch(/"type":"end"/);
      });
    });

    it.each([
      ["game day", "--port"],
      ["live run", "--nats-port"],
    ])("a %s whose %s is taken says so, and leaves nothing", async (name, flag) => {
      await onStage(root, async (stage) => {
        const [before, port] = [filesIn(stage.work), await takenPort()];
        const ending = await stage.start(COMMANDS[name]!.words, { flags: [flag, port] }).ended;
        expect(ending).toMatchObject({
          code: 3,
          stderr: expect.stringMatching(`^Port ${port} is in use.*${flag}.*\n$`),
        });
        expect(newIn(stage, before)).toEqual({});
        await checkNothingLeft(stage);
      });
    });
  });

  describeWithKubernetes("on the local control plane", () => {
    it.each(["secure-port=", "listen-client-urls=http://127.0.0.1:"])(
      "a run starts again on other ports when the one in --%s is taken before it is bound",
      async (flag) => {
        await onStage(root, async (stage) => {
          // A program waits for its note, which a run that stands still does not write.
          const started = stage.start(COMMANDS["control plane"]!.words, { stopAt: `--${flag}` });
          await expect.poll(started.standsStill, PATIENCE).toBe(true);
          const port = parseInt(started.steps.at(-1)!.split(`--${flag}`)[1]!);
          const squatter = createServer((socket) => socket.destroy()).listen(port, "127.0.0.1");
          onTestFinished(() => void squatter.close());
          await once(squatter, "listening");
          process.kill(started.pid, "SIGCONT");
          const { code, steps } = await started.ended;
          expect(VERDICTS).toContain(code);
          expect(steps.filter((step) => /mkdirSync .*fleet-chaos-kubernetes-/.test(step))).toHaveLength(2);
          await checkNothingLeft(stage);
        });
      },
    );
  });
});
