// A gigabyte of made-up transcripts: what `scan` takes, beside only reading and parsing the lines.
// Usage: node bench/scan.mjs [megabytes]
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Random } from "../dist/sim/random.js";

const MEGABYTES = Number(process.argv[2] ?? 1000);
const MOST_MEMORY_MB = 300;
const LEAST_RATE = 0.5;
const ROUNDS = 3;
const CLI = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));

const PARSE_ONLY = `
  import { createReadStream, readdirSync } from "node:fs";
  import { createInterface } from "node:readline";
  for (const name of readdirSync(process.argv[1])) {
    const input = createReadStream(process.argv[1] + "/" + name);
    for await (const line of createInterface({ input, crlfDelay: Infinity })) JSON.parse(line);
  }`;
const SAY_MEMORY = `data:text/javascript,process.on("exit", () => console.error(process.resourceUsage().maxRSS))`;

const random = new Random("scan");
const CODE = '  const total = items.map((item) => item.price * 2); // in "cents"\n'.repeat(2000);
const text = (median) => CODE.slice(0, random.logNormal({ median, sigma: 1.3, max: 100_000 }));

/** Lines average 3 kB and sessions 100 turns, as in public Claude Code sessions. */
function session() {
  const common = {
    isSidechain: false,
    userType: "external",
    cwd: "/home/dev/shop",
    sessionId: randomUUID(),
    version: "2.0.55",
  };
  const lines = [];
  let [now, parentUuid, context] = [Date.parse("2026-03-02T09:00:00Z"), null, 20_000];
  const add = (type, after_s, fields) => {
    const [uuid, timestamp] = [randomUUID(), new Date((now += 1000 * after_s)).toISOString()];
    lines.push(JSON.stringify({ parentUuid, ...common, type, ...fields, uuid, timestamp }));
    parentUuid = uuid;
  };
  const turns = random.integer({ min: 10, max: 190 });
  for (let turn = 0; turn < turns; turn++) {
    if (turn % 10 === 0) add("user", random.exponential(600), { message: { role: "user", content: text(150) } });
    const usage = {
      input_tokens: 4,
      cache_creation_input_tokens: 500,
      cache_read_input_tokens: (context += 700),
      output_tokens: 200,
    };
    const message = { model: "claude", id: `msg_${randomUUID()}`, role: "assistant", stop_reason: null, usage };
    add("assistant", 2 + random.exponential(3), {
      message: { ...message, content: [{ type: "text", text: text(150) }] },
    });
    if (turn % 10 === 9) continue;
    const [id, name, content] = [`toolu_${randomUUID()}`, random.pick(["Bash", "Read", "Edit"]), text(1300)];
    add("assistant", 2, {
      message: { ...message, content: [{ type: "tool_use", id, name, input: { text: text(150) } }] },
    });
    add("user", random.logNormal({ median: 0.3, sigma: 2.3, max: 120 }), {
      message: {
        role: "user",
        content: [{ type: "tool_result", tool_use_id: id, content, is_error: random.happens(0.07) }],
      },
      toolUseResult: { stdout: content, stderr: "", interrupted: false },
    });
  }
  return { turns, text: `${lines.join("\n")}\n` };
}

function timed(args) {
  const start = performance.now();
  const { status, stdout, stderr } = spawnSync(process.execPath, ["--import", SAY_MEMORY, ...args], {
    encoding: "utf8",
    maxBuffer: 2 ** 28,
  });
  if (status !== 0) throw new Error(stderr);
  return { seconds: (performance.now() - start) / 1000, memory_mb: (Number(stderr) * 1024) / 1e6, stdout };
}

const folder = mkdtempSync(join(tmpdir(), "fleet-chaos-bench-"));
// Ctrl-C ends the child, and so reaches `finally`.
process.on("SIGINT", () => undefined);
try {
  const transcripts = join(folder, "transcripts");
  mkdirSync(transcripts);
  let [bytes, files, turns] = [0, 0, 0];
  while (bytes < MEGABYTES * 1e6) {
    const one = session();
    writeFileSync(join(transcripts, `${files++}.jsonl`), one.text);
    bytes += one.text.length;
    turns += one.turns;
  }
  const rounds = Array.from({ length: ROUNDS }, (_, round) => ({
    parse: timed(["--input-type=module", "-e", PARSE_ONLY, transcripts]),
    scan: timed([CLI, "scan", transcripts, "--json", "--out", join(folder, `out-${round}`)]),
  }));
  if (JSON.parse(rounds[0].scan.stdout).turns !== turns) throw new Error(`scan did not find all ${turns} turns.`);
  const [parse_s, scan_s] = ["parse", "scan"].map((side) => Math.min(...rounds.map((round) => round[side].seconds)));
  const memory_mb = Math.max(...rounds.map(({ scan }) => scan.memory_mb));
  const within = parse_s / scan_s >= LEAST_RATE && memory_mb < MOST_MEMORY_MB;
  console.log(`${Math.round(bytes / 1e6)} MB in ${files} transcripts, ${turns} turns; the best of ${ROUNDS} rounds`);
  console.log(`Reading and parsing the lines: ${parse_s.toFixed(1)} s`);
  console.log(`scan with default: ${scan_s.toFixed(1)} s, at most ${Math.round(memory_mb)} MB`);
  console.log(`That is ${(parse_s / scan_s).toFixed(2)} of the rate, ${within ? "within" : "OVER"} the budget.`);
  process.exitCode = within ? 0 : 1;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
