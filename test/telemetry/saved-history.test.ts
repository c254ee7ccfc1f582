import { expect, it } from "vitest";
import { SavedHistoryWriter } from "../../src/telemetry/sources/saved-history.js";
import { scratchFile } from "../support/runs.js";
import { read, session } from "../support/transcripts.js";

async function written() {
  const transcript = session().work(2).call("Bash", {}, "Permission denied", { fails: true });
  const { entries } = await read(transcript.save());
  const writer = new SavedHistoryWriter();
  const items = [...entries.map((entry) => ({ ...entry, later: 1 })), { ended: entries[0]!.agent }];
  return { entries, text: writer.header + items.map((item) => writer.linesOf(item)).join("") };
}

it("gives back the entries that were written, with fields of a later release, also after a BOM and CRLF", async () => {
  const { entries, text } = await written();
  const path = scratchFile("copy.jsonl", `\uFEFF${text.replaceAll("\n", "\r\n")}`);
  const agent = { ...entries[0]!.agent, file: `${path}#${entries[0]!.agent.file}` };
  const copy = await read(path);
  expect(copy.entries).toEqual(entries.map((entry) => ({ ...entry, agent, later: 1 })));
  expect(copy).toMatchObject({ skipped: [], warnings: [] });
});

it("names damaged lines, and a missing end", async () => {
  const [header, start, first, second, third] = (await written()).text.split("\n");
  const damaged = [first, third!.replace('"agent":1', '"agent":7'), third!.replace('"tool_result"', '"x"')];
  const lines = [header, start, second, third, ...damaged];
  const { skipped, warnings } = await read(scratchFile("copy.jsonl", `${lines.join("\n")}\n`));
  expect(skipped.map(({ first_line, cause }) => `${first_line} ${cause}`)).toEqual([
    "5 is earlier than its agent's last line",
    "6 names an agent that no earlier line starts",
    "7 has no valid step.event_type",
  ]);
  expect(warnings.slice(0, 1)).toEqual([expect.stringMatching(/copy.jsonl:7 .*cut short/)]);
});

it("refuses a later version", async () => {
  const path = scratchFile("copy.jsonl", (await written()).text.replace('"version":1', '"version":2'));
  await expect(read(path)).rejects.toThrow(/copy.jsonl:1 .*Update fleet-chaos/);
});
