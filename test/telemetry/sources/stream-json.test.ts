import { describe, expect, it } from "vitest";
import { scratchFile } from "../../support/runs.js";
import { read, scan, Session, START, use } from "../../support/transcripts.js";

type Line = Record<string, unknown>;

const INIT = { type: "system", subtype: "init", cwd: "/app", permissionMode: "bypassPermissions" };
const iso = (after_s: number) => new Date((START + after_s) * 1000).toISOString();
const reply = (after_s: number, block: object, more: Line = {}): Line => ({
  type: "assistant",
  message: {
    id: `m${after_s}`,
    model: "claude",
    content: [block],
    stop_reason: null,
    usage: { input_tokens: 900, output_tokens: 2 },
  },
  timestamp: iso(after_s),
  ...more,
});
const says = (after_s: number, more?: Line) => reply(after_s, { type: "text", text: "Done." }, more);
const user = (after_s: number, content: unknown, more: Line = {}) => ({
  type: "user",
  message: { role: "user", content },
  timestamp: iso(after_s),
  ...more,
});
const answer = (after_s: number, id: string, more?: Line) =>
  user(after_s, [{ type: "tool_result", tool_use_id: id, content: "ok" }], more);
const result = (duration_s: number, more: Line = {}) => ({
  type: "result",
  subtype: "success",
  duration_ms: duration_s * 1000,
  ...more,
});

function save(lines: Line[]) {
  const common = (n: number) => ({ session_id: "s", parent_tool_use_id: null, uuid: `u${n}` });
  return scratchFile("out.jsonl", lines.map((line, n) => `${JSON.stringify({ ...common(n), ...line })}\n`).join(""));
}

describe("the output of claude -p --output-format stream-json", () => {
  const RUN = [INIT, reply(5, use("a", "Read")), answer(505, "a"), says(510), result(510)];

  it("gives the steps and the time of the session's transcript", async () => {
    const transcript = new Session({ permissionMode: "bypassPermissions" })
      .prompt()
      .call("Read", {}, "ok", { runs: 500 })
      .answer();
    const outline = async (path: string) => {
      const { entries, warnings, active_s } = await read(path);
      return [
        entries.flatMap(({ step }) => (step ? [[step.event_type, step.ts, step.latency_ms, step.stop_reason]] : [])),
        warnings,
        active_s,
      ];
    };
    expect(await outline(save(RUN))).toEqual(await outline(transcript.save()));
  });

  it("does not put what followed the last message down to the first turn", async () => {
    const { steps } = await read(save([INIT, says(5), result(900, { ttft_ms: 5000 })]));
    expect(steps("turn")).toMatchObject([{ latency_ms: 5000, session_id: "s" }]);
  });

  it("keeps subagents apart by the call that started each", async () => {
    const [a, b] = [{ parent_tool_use_id: "a" }, { parent_tool_use_id: "b" }];
    const inner = [user(6, "Look", a), user(7, "Look", b), says(16, a), says(27, b)];
    const calls = [reply(5, use("a", "Agent")), reply(5, use("b", "Agent"))];
    const reading = await read(
      save([INIT, ...calls, ...inner, answer(28, "a"), answer(28, "b"), says(30), result(30)]),
    );
    expect(reading).toMatchObject({ turns: 4, active_s: 30, subagent_active_s: 30 });
  });

  it("takes a turn's true size from its partial messages", async () => {
    const event = { type: "message_delta", delta: { stop_reason: "max_tokens" }, usage: { output_tokens: 640 } };
    const { steps } = await read(save([INIT, says(5), { type: "stream_event", event }, result(5)]));
    expect(steps("turn")).toMatchObject([{ output_tokens: 640, stop_reason: "max_tokens" }]);
  });

  it.each([
    ["before the first reply", []],
    ["in mid-run", [reply(5, use("a", "Read")), answer(6, "a")]],
  ])("shows an outage by its retries %s, and warns that their times are estimates", async (_, before) => {
    const retry = { type: "system", subtype: "api_retry", retry_delay_ms: 20_000, error_status: 529 };
    const gaveUp = says(260, { message: { model: "<synthetic>", content: "API Error: 529" }, error: "server_error" });
    const path = save([
      INIT,
      ...before,
      ...Array.from({ length: 10 }, () => retry),
      gaveUp,
      result(260, { is_error: true }),
    ]);
    expect(await scan(path)).toMatchObject({
      active_s: 260,
      episodes: [{ diagnosis: "provider-outage" }],
      warnings: [expect.stringMatching(/is a retry with no time.*9 more/)],
    });
  });

  it("shows a call that hung until the run was killed", async () => {
    const progress = {
      type: "tool_progress",
      tool_use_id: "a-heartbeat-39",
      parent_tool_use_id: "a",
      elapsed_time_seconds: 1200,
    };
    const path = save([INIT, reply(5, use("a", "mcp__crm__get")), progress]);
    expect(await scan(path)).toMatchObject({ active_s: 1200, episodes: [{ diagnosis: "mcp-drop" }] });
  });

  it("gives a compaction once", async () => {
    const boundary = {
      type: "system",
      subtype: "compact_boundary",
      compact_metadata: { trigger: "auto", pre_tokens: 160_000 },
    };
    const lines = [
      INIT,
      reply(5, use("a", "Read")),
      answer(6, "a"),
      boundary,
      user(66, "The story so far."),
      says(70),
      result(70),
    ];
    expect((await read(save(lines))).steps("compaction")).toMatchObject([
      { latency_ms: 60_000, input_tokens: 160_000 },
    ]);
  });

  it("counts no work between the runs in one file", async () => {
    const later = [INIT, says(4005), result(5)];
    for (const session_id of ["s", "other"]) {
      const lines = [...RUN, ...later.map((line) => ({ ...line, session_id }))];
      expect(await read(save(lines))).toMatchObject({ turns: 3, active_s: 515 });
    }
  });

  it.each([
    ["no line has a time", () => true],
    ["only user lines have a time", ({ type }: Line) => type === "assistant"],
  ])("is refused whole if %s", async (_, isUntimed) => {
    const lines: Line[] = [INIT, user(0, "Go"), ...RUN.slice(1)];
    const path = save(lines.map((line) => (isUntimed(line) ? { ...line, timestamp: undefined } : line)));
    await expect(read(path)).rejects.toThrow(/claude --print without timestamps.*~\/\.claude\/projects/);
    expect(
      (await read(path, new Session().prompt().answer().save())).entries.every(({ agent }) => agent.file !== path),
    ).toBe(true);
  });
});
