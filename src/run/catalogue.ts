// What there is to choose from, as `list` and the docs show it.
import { builtIns } from "../config/built-ins.js";
import { faults } from "../faults/index.js";
import { actions } from "../protocol/control.js";
import { signals } from "../watchdog/signals/catalogue.js";

export interface Entry {
  name: string;
  description: string;
  [detail: string]: unknown;
}

export const catalogue = {
  scenarios: (): Entry[] => builtIns("scenario"),
  exercises: (): Entry[] => builtIns("exercise"),
  watchdogs: (): Entry[] => builtIns("watchdog"),
  fleets: (): Entry[] => builtIns("fleet"),
  faults: (): Entry[] =>
    Object.values(faults).map(({ name, summary, scope, options, modes }) => ({
      name,
      description: summary,
      scope,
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
