import type { Store } from "../ports.js";
import type { Scheduler } from "../scheduler.js";

export function embeddedStore(scheduler: Scheduler): Store {
  const values = new Map<string, string>();
  return {
    put: (key, value) => void values.set(key, JSON.stringify(value)),
    get(key, onValue): void {
      const json = values.get(key);
      scheduler.after(0, () => onValue(json === undefined ? undefined : JSON.parse(json)));
    },
    delete: (key) => void values.delete(key),
  };
}
