import { Recent } from "../../telemetry/windows.js";
import { STEPS_BEFORE_AN_ALERT, toAlertSteps } from "./alert-steps.js";
import type { Agent, Entry, Item } from "../../telemetry/sources/history-entry.js";
import { Ticker } from "../../telemetry/sources/history-ticks.js";
import type { Watch, Watcher } from "./watcher.js";

interface Playing {
  ticker: Ticker;
  recent: Recent<Entry>;
  /** One for each watcher. */
  watches: Watch[];
  active_s: number;
}

/** Plays agents' histories to watchers as they are read. The entries of several agents may be interleaved. */
export class Playback {
  private readonly agents = new Map<Agent, Playing>();

  constructor(
    private readonly watchers: readonly Watcher[],
    private readonly contextWindow: number | undefined,
  ) {}

  async play(items: readonly Item[]): Promise<void> {
    for (const item of items) {
      if ("ended" in item) {
        await this.end(item.ended);
        continue;
      }
      const playing = this.agents.get(item.agent) ?? (await this.start(item));
      const { ticker, watches } = playing;
      for (let t = ticker.tickBefore(item); t !== undefined; t = ticker.tickBefore(item)) {
        for (const watch of watches) {
          // Rules answer at once, and an await for each of millions of ticks would be slow.
          const answer = watch.tick(t);
          if (answer !== undefined) await answer;
        }
      }
      ticker.add(item);
      playing.recent.add(item);
      playing.active_s += item.worked_s;
    }
  }

  private async start(first: Entry): Promise<Playing> {
    const watches: Watch[] = [];
    const ticker = new Ticker(first, this.contextWindow, (event) => {
      for (const watch of watches) watch.add(event);
    });
    const recent = new Recent<Entry>(STEPS_BEFORE_AN_ALERT);
    const witness = { agent: first.agent, origin: ticker.origin, recentSteps: () => toAlertSteps(recent.values) };
    const playing: Playing = { ticker, recent, watches, active_s: 0 };
    for (const watcher of this.watchers) watches.push(await watcher.start(witness));
    this.agents.set(first.agent, playing);
    return playing;
  }

  private async end(agent: Agent): Promise<void> {
    const { ticker, watches, active_s } = this.agents.get(agent) as Playing;
    this.agents.delete(agent);
    for (const watch of watches) {
      await watch.tick(ticker.lastTick);
      watch.end(active_s);
    }
  }
}
