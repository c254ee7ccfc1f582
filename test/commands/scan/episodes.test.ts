import { describe, expect, it } from "vitest";
import { scanPage } from "../../../src/commands/scan/page.js";
import { describeScan } from "../../../src/commands/scan/text.js";
import { scratchFile } from "../../support/runs.js";
import { scan, session } from "../../support/transcripts.js";

const hang = () => session().work(3).call("mcp__github__get_issue", {}, "ok", { runs: 6360 }).answer().save();

describe("a hang of 106 minutes", () => {
  it("is one episode of eleven alerts, with a rate of its own", async () => {
    const file = hang();
    const result = await scan(file);
    const { alerts, episodes, episodes_per_active_hour: rate } = result;
    expect(episodes).toEqual([
      { file, agent: "main", diagnosis: "mcp-drop", from: alerts[0]!.at, to: expect.any(String), alerts: 11 },
    ]);
    expect(rate.value).toBeCloseTo(3600 / result.active_s, 3);
    expect(rate.high).toBeCloseTo((5.572 * 3600) / result.active_s, 1);
    expect(result.by_diagnosis["mcp-drop"]).toMatchObject({ alerts: 11, episodes: 1, episodes_per_active_hour: rate });
  });

  it("is shown once, with its line and its reason, beside the warnings", async () => {
    const result = { ...(await scan(hang())), warnings: ["a.jsonl:3 is odd."] };
    for (const shown of [describeScan(result), scanPage(result)]) {
      expect(shown.split("session.jsonl:12")).toHaveLength(2);
      expect(shown.split("mcp.oldest_open_s = ")).toHaveLength(2);
      expect(shown).toContain("11 alerts");
      expect(shown).toContain("a.jsonl:3 is odd.");
      expect(shown).toContain("stale-git");
    }
  });

  it("is the same episode to a watchdog that finds it later, and is removed by one that misses it", async () => {
    const slower = scratchFile("slower.yaml", { rules: { "mcp-drop": { when: "mcp.oldest_open_s > 30m" } } });
    const { baseline: later } = await scan(hang(), slower, "default");
    expect(later).toMatchObject({ episodes: 1, added_episodes: [], removed_episodes: [] });
    expect(later!.removed).not.toEqual([]);

    const missed = await scan(hang(), "none", "default");
    expect(missed.baseline!.removed_episodes).toMatchObject([{ alerts: 11, reason: expect.stringContaining("mcp.") }]);
    expect(missed.baseline!.episode_difference.value).toBeCloseTo(-3600 / missed.active_s, 3);
    expect(describeScan(missed)).toContain("adds 0 episodes and removes 1");
  });
});
