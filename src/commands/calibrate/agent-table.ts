// The table of a step log's agents, shared by the terminal output and the page.
import { sanitize } from "../../terminal/terminal.js";
import { formatCount } from "../../text/format.js";
import { type AgentFit, MAX_FITS, MIN_TURNS } from "./fit-agents.js";

export const AGENT_HEADERS = ["Agent", "turns", "its own settings"];
const MAX_ROWS = 20;

export function agentRows(agents: readonly AgentFit[]): string[][] {
  const rows = agents.slice(0, MAX_ROWS).map(({ agent, name, turns, status, fitted }) => {
    const outcome = {
      fitted: `${formatCount(fitted.length, "value")} fitted`,
      too_little_data: `none: too little data, ${MIN_TURNS} turns needed`,
      over_limit: `none: only the ${MAX_FITS} busiest agents are fitted`,
    }[status];
    return [sanitize(name === null || name === agent ? agent : `${agent} (as ${name})`), `${turns}`, outcome];
  });
  const more = agents.length - rows.length;
  return more > 0 ? [...rows, [`and ${more} more`, "", "none; --json lists them"]] : rows;
}
