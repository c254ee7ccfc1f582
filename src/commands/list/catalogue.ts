// What there is to choose from, as `list` and the docs show it.
import { builtIns } from "../../config/built-ins.js";
import { tagsOfScenario } from "../../config/scenario/tags.js";
import { faults } from "../../faults/index.js";
import { actions } from "../../protocol/control.js";
import { signals } from "../../watchdog/signals/index.js";

export interface CatalogueItem {
  name: string;
  description: string;
  tags?: string[];
  [detail: string]: unknown;
}

const withTags = (item: CatalogueItem): CatalogueItem => ({ ...item, tags: tagsOfScenario(item.name) });

export const catalogue = {
  scenarios: (): CatalogueItem[] => builtIns("scenario").map(withTags),
  exercises: (): CatalogueItem[] => builtIns("exercise"),
  watchdogs: (): CatalogueItem[] => builtIns("watchdog"),
  fleets: (): CatalogueItem[] => builtIns("fleet"),
  faults: (): CatalogueItem[] =>
    Object.values(faults).map(({ name, summary, scope, options, modes, tags = [] }) => ({
      name,
      description: summary,
      scope,
      tags,
      options: Object.keys(options.shape),
      modes: Object.keys(options.shape).includes("mode") ? Object.keys(modes) : [],
    })),
  actions: (): CatalogueItem[] =>
    Object.entries(actions).map(([name, { effect, args }]) => ({ name, description: effect, args: Object.keys(args) })),
  signals: (): CatalogueItem[] =>
    Object.entries(signals).map(([name, { type, description }]) => ({
      name,
      description: description || "As in the latest event",
      type,
    })),
};
