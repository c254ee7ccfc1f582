import { Document, isMap, isScalar } from "yaml";
import type { Setting, SettingUnit, SettingValue } from "./fit/setting.js";

const HEADER_COMMENT =
  " Fitted by fleet-chaos calibrate. It holds only numbers and the names of tools and agents.\n Whatever it leaves out is as in the standard fleet.";

/** The text of a fleet file with these settings. Omit `name` if the fleet should be named after its file. */
export function formatFleetFile(settings: readonly Setting[], name?: string): string {
  // With `extends`, the standard fleet's agents would stay beside these.
  const hasAgents = settings.some(({ path }) => path[0] === "agents");
  const file = new Document({ version: 1, name, extends: hasAgents ? undefined : "standard" });
  file.commentBefore = HEADER_COMMENT;
  for (const { path, unit, value, fallback } of settings) {
    const given = value ?? fallback;
    if (given === undefined) continue;
    const node = file.createNode(toYamlValue(given, unit), { flow: true });
    if (value === undefined && (isScalar(node) || isMap(node))) node.comment = " a default: too little data";
    file.setIn(path, node);
  }
  return file.toString({ lineWidth: 0 });
}

/** A value as a person would type it. */
function toYamlValue(value: SettingValue, unit: SettingUnit): unknown {
  const amount = (number: number, amountUnit = unit): string | number =>
    amountUnit === "seconds"
      ? `${number}s`
      : amountUnit === "share"
        ? `${Number((100 * number).toPrecision(3))}%`
        : number;
  if (typeof value !== "object") return typeof value === "number" ? amount(value) : value;
  if ("min" in value) return `${amount(value.min)}..${amount(value.max)}`;
  const { median, sigma, max, tail } = value;
  const yamlTail = tail && { share: amount(tail.share, "share"), median: amount(tail.median), sigma: tail.sigma };
  // Maps merge with the standard fleet's, whose tail would stay unless it is removed.
  return { median: amount(median), sigma, max: amount(max), tail: yamlTail ?? null };
}
