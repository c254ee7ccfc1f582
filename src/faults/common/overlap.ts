import type { Cause } from "../fault.js";

type Removable = Pick<Cause, "isPresent" | "remove">;

/** Keeps a part broken until this cause is lifted or a remedy empties the set. Other causes may hold it too. */
export function addCause(causes: Set<symbol>): Removable {
  const own = Symbol();
  causes.add(own);
  return { isPresent: () => causes.has(own), remove: () => causes.delete(own) };
}

/**
 * For a fault whose `lift` mends a part outright, such as a setting. Of its causes on one part, each ends when it is
 * lifted, and the part is mended with the last of them.
 */
export class OverlappingCauses {
  /** By part: its causes, oldest first, and whether each has been lifted. */
  private readonly byPart = new WeakMap<object, Map<Removable, boolean>>();

  isBroken(part: object): boolean {
    return [...(this.byPart.get(part)?.keys() ?? [])].some((cause) => cause.isPresent());
  }

  add<C extends Removable>(part: object, cause: C): C {
    const causes = this.byPart.get(part) ?? new Map<Removable, boolean>();
    this.byPart.set(part, causes.set(cause, false));
    let leftToOthers = false;
    // A cause that a remedy has ended would seem present again when the next one breaks the part.
    const forgetEnded = (): void => {
      for (const one of causes.keys()) if (!one.isPresent()) causes.delete(one);
    };
    return {
      ...cause,
      isPresent(): boolean {
        forgetEnded();
        return !leftToOthers && cause.isPresent();
      },
      remove(): void {
        forgetEnded();
        leftToOthers = [...causes.set(cause, true).values()].includes(false);
        if (leftToOthers) return;
        // Newest first, so that what is given back last is the setting from before them all.
        for (const one of [...causes.keys()].reverse()) one.remove();
        causes.clear();
      },
    };
  }
}
