import { Document, isMap, isScalar } from "yaml";
import type { Setting, Unit, Value } from "./fit/setting.js";

const HEADING =
  " Fitted by fleet-chaos calibrate. It holds numbers and tool names only.\n Whatever it leaves out is as in the standard fleet.";

/** The text of a fleet file with these settings. `name` is left out for a file whose own name will do. */
export function fleetFile(settings: readonly Setting[], name?: string): string {
  const file = new Document({ version: 1, name, extends: "standard" });
  file.commentBefore = HEADING;
  for (const { path, unit, value, fallback } of settings) {
    const given = value ?? fallback;
    if (given === undefined) continue;
    const node = file.createNode(written(given, unit), { flow: true });
    if (value === undefined && (isScalar(node) || isMap(node))) node.comment = " a default: too little data";
    file.setIn(path, node);
  }
  return file.toString({ lineWidth: 0 });
}

/** A value as a person would type it. */
function written(value: Value, unit: Unit): unknown {
  const amount = (number: number, own = unit): string | number =>
    own === "seconds" ? `${number}s` : own === "share" ? `${Number((100 * number).toPrecision(3))}%` : number;
  if (typeof value !== "object") return typeof value === "number" ? amount(value) : value;
  if ("min" in value) return `${amount(value.min)}..${amount(value.max)}`;
  const { median, sigma, max, tail } = value;
  const slower = tail && { share: amount(tail.share, "share"), median: amount(tail.median), sigma: tail.sigma };
  // Maps merge with the standard fleet's, whose tail would stay unless it is removed.
  return { median: amount(median), sigma, max: amount(max), tail: slower ?? null };
}
