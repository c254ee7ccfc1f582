import { expect, it } from "vitest";
import { StepMeter } from "../../src/telemetry/step-meter.js";
import type { StepEvent } from "../../src/protocol/telemetry.js";

const step = (t: number, event_type: string, fields = {}) =>
  ({ t, ts: t, event_type, session_id: "a", ...fields }) as StepEvent;

it("counts output tokens as they stream, over the last minute", () => {
  const meter = new StepMeter(200_000);
  meter.observe(step(100, "turn", { latency_ms: 100_000, output_tokens: 1000 }));
  for (const t of [100, 100]) meter.observe(step(t, "tool_call"));
  expect(meter.tokenRate(130, { from: 120, to: 160, tokens: 400 })).toEqual({
    tokens_per_minute: 400,
    tool_calls_per_minute: 2,
    ratio: 200,
  });
  expect(meter.tokenRate(160, { from: 120, to: 160, tokens: 400 })).toEqual({
    tokens_per_minute: 400,
    tool_calls_per_minute: 0,
    ratio: 400,
  });
});

it("follows the context through a compaction, and forgets it in a new session", () => {
  const meter = new StepMeter(200_000);
  meter.observe(step(60, "compaction", { messages_tokens: 40_000 }));
  meter.observe(step(70, "turn", { input_tokens: 40_000, messages_tokens: 45_000 }));
  expect(meter.contextStats()).toEqual({
    context_window_max_tokens: 200_000,
    context_current_tokens: 45_000,
    context_usage_percent: 22.5,
    compaction_count: 1,
    last_compaction_timestamp: "1970-01-01T00:01:00.000Z",
    tokens_since_last_compaction: 5000,
  });
  meter.observe(step(80, "turn", { session_id: "b", input_tokens: 20_000, messages_tokens: 21_000 }));
  expect(meter.contextStats()).toMatchObject({ compaction_count: 0, tokens_since_last_compaction: 1000 });
});
