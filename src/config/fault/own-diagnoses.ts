// A fault of a team's own is a diagnosis, so a watchdog is checked knowing the faults of the scenarios beside it.
import type { Inputs } from "../../protocol/inputs.js";
import { open, type OpenFile } from "../files/open.js";
import { applyOverrides, parseOverrides } from "../files/overrides.js";
import { Problems } from "../files/problems.js";
import { find, type Tree } from "../files/tree.js";
import { resolveFaults } from "./fault-key.js";

/** Of a run's inputs. Those that its watchdog knew from elsewhere have no steps in its runbook. */
export function ownDiagnosesOf({ scenario, watchdog }: Pick<Inputs, "scenario" | "watchdog">): string[] {
  const known = Object.keys(watchdog.runbook).filter((name) => watchdog.runbook[name]?.length === 0);
  return [...known, ...scenario.faults.flatMap(({ definition }) => definition?.name ?? [])];
}

/** The faults that a scenario defines, or labels history with. Its problems are left for whoever loads it. */
export function ownFaultsIn({ map }: OpenFile, overrides: readonly Tree[] = []): string[] {
  const ignored = new Problems();
  const root = applyOverrides(map, overrides, ignored);
  const resolved = resolveFaults(find(root, "faults") ?? find(root, "incidents"), ignored);
  return resolved.flatMap(({ fault, map: keys }) => (keys && fault) ?? []);
}

/** `sources` are names or paths, and `set` is as `--set` takes it. */
export function ownFaultsOf(sources: readonly string[], set: readonly string[] = []): string[] {
  const ignored = new Problems();
  const overrides = parseOverrides(set, ignored).scenario;
  const files = sources.flatMap((source) => open("scenario", source, ignored) ?? []);
  return [...new Set(files.flatMap((file) => ownFaultsIn(file, overrides)))];
}
