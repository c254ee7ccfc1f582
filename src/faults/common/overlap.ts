import type { Cause } from "../fault.js";

type Removable = Pick<Cause, "isPresent" | "remove">;

/** Adds a cause to a set that keeps a part broken. It ends when it is removed, or when a remedy empties the set. */
export function addCause(causes: Set<symbol>): Removable {
  const own = Symbol();
  causes.add(own);
  return { isPresent: () => causes.has(own), remove: () => causes.delete(own) };
}

/**
 * For a fault whose `remove` repairs a part outright, such as a setting. When several causes overlap on one part, each
 * ends when it is removed, and the part is repaired only with the last of them.
 */
export class OverlappingCauses {
  /** By part: its causes, oldest first, and whether each has been removed. */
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
        // Newest first, so that the last setting to be restored is the original one.
        for (const one of [...causes.keys()].reverse()) one.remove();
        causes.clear();
      },
    };
  }
}
