import type { FleetSpec } from "../../protocol/inputs.js";

/** Every turn pays for its whole context as input: there is no prompt cache. */
export function turnCost_usd(model: FleetSpec["model"], inputTokens: number, outputTokens: number): number {
  return (inputTokens * model.input_usd_per_million + outputTokens * model.output_usd_per_million) / 1e6;
}
