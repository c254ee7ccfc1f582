import type { Store, StoredValue } from "../broker-and-cluster-interfaces.js";
import type { Scheduler } from "../scheduler.js";

export function isAccepted(key: string, accepted: string[] | undefined): boolean {
  return accepted?.some((one) => (one.endsWith(".") ? key.startsWith(one) : key === one)) ?? true;
}

export function embeddedStore(scheduler: Scheduler): Store {
  const values = new Map<string, StoredValue>();
  let accepted: string[] | undefined;
  return {
    put(key, value, onDone): void {
      const stored = isAccepted(key, accepted);
      if (stored) values.set(key, { ...value });
      if (onDone !== undefined) scheduler.after(0, () => onDone(stored));
    },
    get(key, onValue): void {
      const value = values.get(key);
      scheduler.after(0, () => onValue(value && { ...value }));
    },
    delete: (key) => void (isAccepted(key, accepted) && values.delete(key)),
    acceptOnly: (keys) => void (accepted = keys),
  };
}
