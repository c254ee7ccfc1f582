// What Claude Code's transcripts show beyond turns and calls, and what they only seem to show.
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ContextWindow } from "../../src/telemetry/sources/context-window.js";
import { scratchFile } from "../support/runs.js";
import { read, Session, session, START, unattended, use } from "../support/transcripts.js";

const HOUR = 3600;
const asking = () => new Session({ permissionMode: "default" }).prompt();
const at = (written: Session, position: number, shift_s: number) => {
  const line = written.lines[position] as { timestamp: string };
  line.timestamp = new Date(Date.parse(line.timestamp) + shift_s * 1000).toISOString();
};

describe("failed requests", () => {
  it("become warnings while the client retries, and an error when it gives up, in any words", async () => {
    const written = session().work(1).apiError(3).apiError(7, {}).errorReply("Bitte melde dich neu an", 5);
    const { entries, active_s, turns } = await read(written.save());
    expect(entries.flatMap(({ log }) => (log ? `${log.level} ${log.message}` : []))).toEqual([
      "warn API error 529. Retrying",
      "warn API error. Retrying",
      "error API error. The client gave up",
    ]);
    expect({ active_s, turns }).toEqual({ active_s: 21, turns: 1 });
  });

  it("are not seen in what the client writes when a session is resumed", async () => {
    const message = { model: "<synthetic>", content: [{ type: "text", text: "No response requested." }] };
    const written = session().work(1).line("assistant", { message }, 900).prompt(1).answer();
    const { entries, active_s } = await read(written.save());
    expect([entries.some(({ log }) => log), active_s]).toEqual([false, 11]);
  });
});

describe("a later line", () => {
  it.each<[string, () => Session]>([
    ["the first reply", () => session().line("queue-operation", {}, 905)],
    ["a reply, before another prompt", () => asking().prompt(905, "Hello?")],
    ["the reply to a result", () => session().work(1).line("attachment", {}, 899)],
    [
      "the rest of a reply",
      () =>
        session()
          .turn([{ type: "thinking", thinking: "Hm" }])
          .line("system", {}, 900),
    ],
    ["a built-in call", () => unattended().call("WebFetch", {}).line("queue-operation", {}, 900)],
    [
      "a call in the mode auto",
      () => new Session({ permissionMode: "auto" }).prompt().call("Grep", {}).line("pr-link", {}, 900),
    ],
  ])("shows that the agent was still waiting for %s", async (_, write) => {
    expect((await read(write().save())).active_s).toBe(905);
  });

  it.each<[string, number, () => Session]>([
    ["an answer", 5, () => session().answer({ stop: null }).line("queue-operation", {}, 900)],
    ["a command of the client's", 0, () => new Session().prompt(0, "<local-command-stdout>ok").prompt(900)],
    ["a note of the client's", 0, () => new Session().prompt(0, "Caveat", { isMeta: true }).prompt(900)],
    ["a call that may need approval", 5, () => asking().call("WebFetch", {}).line("queue-operation", {}, 900)],
    ["a hook that ended the work", 6, () => session().work(1).line("system", { subtype: "turn_duration" }).prompt(900)],
    [
      "a restart",
      6,
      () => session().work(1).progress({ type: "hook_progress", hookEvent: "SessionStart" }, "", 900).prompt(3),
    ],
    ["an update", 6, () => new Session({ version: "1" }).prompt().work(1).prompt(900, "Go on", { version: "2" })],
    [
      "a night",
      6,
      () =>
        session()
          .work(1)
          .prompt(9 * HOUR),
    ],
    [
      "a prompt that was taken back",
      5,
      () => session().answer().prompt(9, "a", { parentUuid: "p" }).prompt(900, "b", { parentUuid: "p" }),
    ],
  ])("shows no work after %s", async (_, active_s, write) => {
    expect((await read(write().save())).active_s).toBe(active_s);
  });
});

describe("a call", () => {
  it.each([
    ["mcp__tracker__search", { type: "mcp_progress", status: "started" }, 600, 4],
    ["Bash", { type: "bash_progress", elapsedTimeSeconds: 3 }, 63, 7],
  ])("of %s begins when its progress line says", async (tool, data, progress_s, ran_s) => {
    const written = asking()
      .turn([use("a", tool)])
      .progress(data, "a", progress_s)
      .result("a", "ok", { runs: 4 });
    const { steps, active_s } = await read(written.save());
    expect(active_s).toBe(5 + ran_s);
    expect(steps("tool_call")[0]!.ts).toBe(START + 9 + progress_s - ran_s);
    expect(steps("tool_result")[0]!.latency_ms).toBe(1000 * ran_s);
  });

  it("does not run while it is queued behind a command", async () => {
    const written = unattended().turn([use("a", "Bash"), use("b", "mcp__tracker__save")]);
    const { steps } = await read(written.result("a", "ok", { runs: 300 }).result("b", "ok").save());
    expect(steps("tool_result").map(({ latency_ms }) => latency_ms)).toEqual([302_500, 1000]);
  });

  it("to an MCP tool that is slow with a person there is taken for a wait, with a warning", async () => {
    const { active_s, warnings } = await read(asking().call("mcp__a__b", {}, "ok", { runs: 600 }).save());
    expect([active_s, warnings]).toEqual([5, [expect.stringMatching(/session\.jsonl:3 .*wait for a person/)]]);
  });

  it("to the shell is the same whatever its description", async () => {
    const { steps } = await read(session().call("Bash", { command: "ls", description: "Look" }, "ok").save());
    expect(steps("tool_call")[0]!.tool_args).toEqual({ command: "ls" });
  });
});

describe("a subagent in progress lines", () => {
  const withSubagent = (subagent: Session) => {
    const main = asking().turn([use("task", "Task")]);
    for (const message of subagent.lines as { timestamp: string }[]) {
      main.progress({ type: "agent_progress", message }, "task", Date.parse(message.timestamp) / 1000 - main.now);
    }
    return main.result("task", "Found it", { runs: 10 });
  };

  it("has its turns counted, and only once if it has a file of its own too", async () => {
    const subagent = new Session({ isSidechain: true }).prompt(5).work(3);
    const main = withSubagent(subagent).save();
    const wanted = { turns: 4, tool_calls: 4, active_s: 33, subagent_active_s: 18 };
    expect(await read(main)).toMatchObject(wanted);
    expect(await read(subagent.save(), main)).toMatchObject(wanted);
  });

  it("is no work for either agent while its call waits overnight", async () => {
    const subagent = new Session()
      .prompt(5)
      .work(1)
      .call("Bash", {}, "ok", { runs: 20 * HOUR })
      .work(1);
    expect(await read(withSubagent(subagent).save())).toMatchObject({ active_s: 32, subagent_active_s: 17 });
  });
});

describe("a wrong timestamp", () => {
  it("adds no work, on whichever line it is and however far off, and is reported", async () => {
    const [lines, active_s] = [31, 60];
    const shift = fc.oneof(fc.integer({ min: 600, max: 4e7 }), fc.integer({ min: -4e7, max: -600 }));
    const check = fc.asyncProperty(fc.integer({ min: 0, max: lines - 1 }), shift, async (position, shift_s) => {
      // With nothing beyond it, a first line that is early or a last one that is late looks just like a stall.
      fc.pre(Math.abs(shift_s) > 8 * 86_400 || position !== (shift_s < 0 ? 0 : lines - 1));
      const written = unattended().work(10);
      at(written, position, shift_s);
      const reading = await read(written.save());
      expect(Math.abs(reading.active_s - active_s)).toBeLessThanOrEqual(6);
      expect(reading.warnings).toHaveLength(1);
    });
    await fc.assert(check, { seed: 1, numRuns: 150 });
  });

  it("may be on several lines in a row", async () => {
    const written = unattended().work(10);
    for (const position of [10, 11, 12]) at(written, position, 5 * HOUR);
    expect(await read(written.save())).toMatchObject({
      active_s: 60,
      warnings: [expect.stringMatching(/session\.jsonl:11 has a time ahead .*and 2 more like it/)],
    });
  });

  it("is not seen in the prompt that a resumed session queues before its copied past", async () => {
    const written = new Session().line("queue-operation", {}).prompt().work(10);
    at(written, 0, 5 * HOUR);
    expect(await read(written.save())).toMatchObject({ active_s: 60, warnings: [] });
  });

  it("is told from a long silence, of which the first three hours count", async () => {
    const { entries, active_s, warnings } = await read(
      unattended()
        .answer({ took: 9 * HOUR })
        .save(),
    );
    expect([active_s, Math.round(entries[0]!.at - START)]).toEqual([3 * HOUR, 3 * HOUR]);
    expect(warnings).toEqual([expect.stringMatching(/:2 ends a silence of which only the first 3h/)]);
  });
});

describe("the context", () => {
  it("is that of the last request to the model, where the usage adds up several", async () => {
    const iterations = [
      { type: "message", input_tokens: 90_000, output_tokens: 100 },
      { type: "advisor_message", input_tokens: 95_000, output_tokens: 2000 },
      { type: "message", input_tokens: 1000, cache_read_input_tokens: 90_000, output_tokens: 300 },
    ];
    const usage = { input_tokens: 91_000, cache_read_input_tokens: 90_000, output_tokens: 400, iterations };
    const { steps } = await read(
      session()
        .line("assistant", { message: { id: "m", content: [], usage } }, 9)
        .save(),
    );
    expect(steps("turn")).toMatchObject([{ input_tokens: 91_000, output_tokens: 2400 }]);
  });

  it.each([
    ["claude-sonnet-4-5-20250929", 190_000, 200_000],
    ["claude-sonnet-4-5-20250929", 210_000, 1_000_000],
    ["claude-sonnet-4-6[1m]", 20_000, 1_000_000],
    ["claude-opus-4-8", 20_000, 1_000_000],
    ["us.anthropic.claude-sonnet-5", 20_000, 1_000_000],
    ["claude-opus-4-20250514", 20_000, 200_000],
  ])("of %s at %i tokens has a window of %i, until it is compacted early", (model, input_tokens, size) => {
    const window = new ContextWindow();
    expect(window.observe({ event_type: "turn", model, input_tokens } as never)).toBe(size);
    expect(window.observe({ event_type: "compaction", input_tokens: 167_000, latency_ms: 9 } as never)).toBe(200_000);
  });
});

it("takes sessions whose ids are counted up for different ones", async () => {
  const { text } = session()
    .turn([use("call_1", "Read")])
    .result("call_1", "ok");
  expect((await read(scratchFile("a.jsonl", text), scratchFile("b.jsonl", text))).tool_calls).toBe(2);
});
