// What there is to choose from, as `list` and the docs show it.
import { builtIns } from "../../config/built-ins.js";
import { tagsOfScenario } from "../../config/scenario/tags.js";
import type { Tag } from "../../faults/fault.js";
import { faults } from "../../faults/index.js";
import { actions } from "../../protocol/control.js";
import { signals } from "../../watchdog/signals/index.js";

export interface Entry {
  name: string;
  description: string;
  tags?: Tag[];
  [detail: string]: unknown;
}

const withTags = (entry: Entry): Entry => ({ ...entry, tags: tagsOfScenario(entry.name) });

export const catalogue = {
  scenarios: (): Entry[] => builtIns("scenario").map(withTags),
  exercises: (): Entry[] => builtIns("exercise"),
  watchdogs: (): Entry[] => builtIns("watchdog"),
  fleets: (): Entry[] => builtIns("fleet"),
  faults: (): Entry[] =>
    Object.values(faults).map(({ name, summary, scope, options, modes, tags = [] }) => ({
      name,
      description: summary,
      scope,
      tags,
      options: Object.keys(options.shape),
      modes: Object.keys(options.shape).includes("mode") ? Object.keys(modes) : [],
    })),
  actions: (): Entry[] =>
    Object.entries(actions).map(([name, { effect, args }]) => ({ name, description: effect, args: Object.keys(args) })),
  signals: (): Entry[] =>
    Object.entries(signals).map(([name, { type, about }]) => ({
      name,
      description: about || "As in the latest event",
      type,
    })),
};
