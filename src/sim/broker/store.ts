import type { Store, StoredValue } from "../broker-and-cluster-interfaces.js";
import type { Scheduler } from "../scheduler.js";

export function embeddedStore(scheduler: Scheduler): Store {
  const values = new Map<string, StoredValue>();
  return {
    put: (key, value) => void values.set(key, { ...value }),
    get(key, onValue): void {
      const value = values.get(key);
      scheduler.after(0, () => onValue(value && { ...value }));
    },
    delete: (key) => void values.delete(key),
  };
}
