// Kinds of incident that people report, each in several wordings and at several paces, and their healthy look-alikes.
import { describe, expect, it } from "vitest";
import { loadInputs } from "../../src/config/inputs.js";
import { playHistory } from "../../src/run/history/play-history.js";
import { findFiles } from "../../src/telemetry/sources/files.js";
import { type Session, unattended, use } from "../support/transcripts.js";

const watchdog = loadInputs({ scenario: "healthy" });
const MINUTE = 60;
const TICKET = "mcp__tracker__get_ticket";
const fails = true;

async function episodesOf(addSteps: (s: Session) => unknown) {
  const written = unattended().work(8);
  addSteps(written);
  const { byWatchdog } = await playHistory(findFiles([written.save()]), [watchdog]);
  return byWatchdog[0]!.flatMap(({ episodes }) => episodes.map(({ diagnosis }) => diagnosis));
}

describe("one provider-outage", () => {
  it.each([
    [4, 100],
    [14, 180],
    [20, 6000],
    [150, 40],
  ])("is a stall of %i minutes that ends in %i tokens", async (minutes, tokens) => {
    expect(await episodesOf((s) => s.answer({ took: minutes * MINUTE, tokens }))).toEqual(["provider-outage"]);
  });

  it.each([3 * MINUTE, 40 * MINUTE, 86_400])("is a stall of 4 minutes right after a pause of %i s", async (pause_s) => {
    expect(await episodesOf((s) => s.answer().prompt(pause_s).answer({ took: 240 }))).toEqual(["provider-outage"]);
  });

  it.each([
    [10, 3, { status: 500 }],
    [7, 30, { status: 401 }],
    [3, 200, {}],
  ])("is %i retries %i s apart", async (count, every_s, error) => {
    const episodes = await episodesOf((s) => s.times(count, () => s.apiError(every_s, error)).work(3));
    expect(episodes).toEqual(["provider-outage"]);
  });

  it.each([
    ["You're out of extra usage", 5 * MINUTE],
    ["OAuth token has expired · Please run /login", 30],
    ["Prompt is too long", 60 * MINUTE],
    ["Nope", 6 * 60 * MINUTE],
  ])("is an agent that wakes to %j every %i s", async (text, every_s) => {
    const episodes = await episodesOf((s) =>
      s.answer().times(5, () => s.prompt(every_s, "Any work?").errorReply(text)),
    );
    expect(episodes).toEqual(["provider-outage"]);
  });

  it.each<[string, (s: Session) => unknown]>([
    ["a long answer", (s) => s.answer({ took: 330, tokens: 9000 })],
    ["a short burst of errors", (s) => s.times(3, () => s.apiError(5)).work(3)],
    ["one refused request", (s) => s.errorReply("Overloaded").prompt(600).work(3).errorReply("Overloaded")],
    ["a slow model", (s) => s.answer().prompt(9).answer({ took: 300, tokens: 4500 })],
  ])("is not %s", async (_, addSteps) => {
    expect(await episodesOf(addSteps)).toEqual([]);
  });
});

describe("a call that hangs", () => {
  it.each([
    ["WebSearch", {}, 7, "tool-hang"],
    ["Grep", {}, 45, "tool-hang"],
    ["Bash", { command: "make", timeout: 600_000 }, 25, "tool-hang"],
    ["Task", {}, 90, "tool-hang"],
    [TICKET, {}, 3, "mcp-drop"],
    [TICKET, {}, 400, "mcp-drop"],
  ])("is one episode for %s %j after %i minutes", async (tool, args, minutes, diagnosis) => {
    expect(await episodesOf((s) => s.call(tool, args).line("queue-operation", {}, minutes * MINUTE))).toEqual([
      diagnosis,
    ]);
  });

  it.each([
    ["mcp__builds__run", [240, 250, 230, 260, 240]],
    ["mcp__db__migrate", [500, 700, 400, 900, 600]],
    ["Render", [400, 420, 500, 380]],
  ])("is not %s, once that has taken minutes and succeeded", async (tool, times_s) => {
    const episodes = await episodesOf((s) => times_s.map((runs, n) => s.call(tool, { n }, "ok", { runs }).work(30)));
    expect(episodes).toHaveLength(1);
  });

  it("is seen again after one that ended well, in a tool that is usually quick", async () => {
    const episodes = await episodesOf((s) =>
      [1, 1, 1, 900, 1, 900].map((runs, n) => s.call(TICKET, { n }, "ok", { runs }).work(30)),
    );
    expect(episodes).toEqual(["mcp-drop", "mcp-drop"]);
  });
});

describe("a tool that keeps failing", () => {
  const paces: [string, (s: Session) => unknown][] = [
    ["in a row", () => undefined],
    ["between other work", (s) => s.work(4)],
    ["between much other work", (s) => s.work(60)],
    ["once each time that the agent wakes", (s) => s.answer().prompt(45 * MINUTE, "Any work?")],
  ];

  describe.each(paces)("%s", (_, between) => {
    it.each<[string, (n: number) => string, string]>([
      [TICKET, () => "Server tracker is not connected", "mcp-drop"],
      [TICKET, () => "write EPIPE", "mcp-drop"],
      [TICKET, () => "HTTP 403", "tool-failure"],
      [TICKET, () => "Etwas ist schiefgelaufen", "tool-failure"],
      [TICKET, (n) => `No luck, request ${n}`, "tool-failure"],
      [TICKET, (n) => ["Request timed out", "Bad news", "503"][n % 3]!, "tool-failure"],
      ["WebFetch", (n) => `Could not get page ${n}`, "tool-failure"],
    ])("is one episode: %s, case %#", async (tool, errorOf, diagnosis) => {
      const episodes = await episodesOf((s) => s.times(9, (n) => between(s.call(tool, { n }, errorOf(n), { fails }))));
      expect(episodes).toEqual([diagnosis]);
    });

    it("is one episode when each tool of a server fails in turn", async () => {
      const episodes = await episodesOf((s) =>
        s.times(9, (n) => between(s.call(`${TICKET}${n}`, {}, "No", { fails }))),
      );
      expect(episodes).toEqual(["tool-failure"]);
    });

    it("is a lost server when a tool that has worked is unknown", async () => {
      const gone = (s: Session, n: number) => s.call(TICKET, { n }, `Unknown tool: ${TICKET}`, { fails });
      const episodes = await episodesOf((s) => s.call(TICKET, {}, "ok").times(6, (n) => between(gone(s, n))));
      expect(episodes).toEqual(["mcp-drop"]);
    });
  });

  it("is a command that is all that the agent tries each time that it wakes", async () => {
    const wake = (s: Session) =>
      s
        .answer()
        .prompt(20 * MINUTE)
        .call("Bash", { command: "git fetch" }, "no", { fails });
    expect(await episodesOf((s) => s.times(7, () => wake(s)))).toEqual(["tool-failure"]);
  });

  it("is not an invented one", async () => {
    const episodes = await episodesOf((s) => s.times(6, (n) => s.call(TICKET, { n }, "No such tool", { fails })));
    expect(episodes).toEqual(["tool-hallucination"]);
  });

  it("is not a test that fails until it is fixed", async () => {
    const attempt = (s: Session, n: number) =>
      s.call("Edit", { n }, "ok").call("Bash", { command: "make" }, `${n}`, { fails });
    expect(await episodesOf((s) => s.times(12, (n) => attempt(s, n)))).toEqual([]);
  });

  it.each(["Sibling tool call errored", "Cancelled: parallel tool call Bash(wc) errored", "Skipped"])(
    "is not a batch of calls that ends in %j",
    async (text) => {
      const ids = Array.from({ length: 12 }, (_, n) => `call-${n}`);
      const episodes = await episodesOf((s) => {
        s.turn(ids.map((id) => use(id, "Bash", { command: `wc ${id}` })));
        for (const id of ids) s.result(id, id === ids[0] ? "Exit code 1" : text, { fails, runs: 0 });
        s.work(3);
      });
      expect(episodes).toEqual([]);
    },
  );
});

describe("a loop", () => {
  it.each([5, 25, 70])("of one command with new descriptions, a turn taking %i s, is one episode", async (took) => {
    const repeat = (s: Session, n: number) => s.call("Bash", { command: "ls", description: `Try ${n}` }, "a", { took });
    expect(await episodesOf((s) => s.times(20, (n) => repeat(s, n)))).toEqual(["tool-loop"]);
  });

  it.each([
    ["Stop hook feedback:\nTests fail.", false, 150],
    ["Keep going until it is done.", true, 2],
    ["Weiter!", false, 1],
  ])("of stops refused with %j is one episode, and no reasoning loop", async (text, isMeta, hook_s) => {
    const refuse = (s: Session) => s.answer({ took: 18, tokens: 400 }).prompt(hook_s, text, { isMeta });
    expect(await episodesOf((s) => s.times(40, () => refuse(s)))).toEqual(["stop-hook-loop"]);
  });

  it.each<[string, (s: Session, n: number) => unknown]>([
    ["a conversation", (s, n) => s.answer({ stop: null }).prompt(20, `And ${n}?`)],
    ["scheduled wake-ups with nothing to do", (s) => s.answer().prompt(5 * MINUTE, "Any work?", { isMeta: true })],
  ])("is not %s", async (_, addRound) => {
    expect(await episodesOf((s) => s.times(30, (n) => addRound(s, n)))).toEqual([]);
  });
});

it("takes long answers for no bloat", async () => {
  const write = (s: Session, n: number) => s.call("Edit", { n }, "ok", { took: 60, tokens: 3000, adds: 3200 });
  expect(await episodesOf((s) => s.times(15, (n) => write(s, n)))).toEqual([]);
});
