// The one fold over telemetry. Signals, a report's charts, the game day's dashboard and /metrics all read it.
import type { AgentIdentity } from "../../protocol/inputs.js";
import type { Telemetry } from "../../protocol/telemetry.js";
import { AgentView } from "./agent-view.js";
import { CrossAgentView } from "./cross-agent-view.js";

/** Everything that a monitor knows about a fleet. Events about other agents are ignored. */
export class FleetView {
  readonly crossAgent = new CrossAgentView();
  readonly agents: ReadonlyMap<string, AgentView>;

  constructor(agents: readonly Pick<AgentIdentity, "name">[]) {
    this.agents = new Map(agents.map(({ name }) => [name, new AgentView(this.crossAgent)]));
  }

  /** Without `arrivedAt`, each event counts as arriving when it was sent. */
  observe(events: readonly Telemetry[], arrivedAt?: number): void {
    // An agent's events tend to come together, so remembering the last agent avoids most look-ups.
    let name: string | undefined;
    let view: AgentView | undefined;
    for (const event of events) {
      if (event.agent !== name) view = this.agents.get((name = event.agent));
      view?.observe(event, arrivedAt);
    }
  }
}
