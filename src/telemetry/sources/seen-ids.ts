import { LIMITS } from "../../protocol/limits.js";

/** 52-bit hashes in one array. A Set of as many ids would take ten times the memory. Zero marks a free slot. */
class HashSet {
  size = 0;
  private slots = new Float64Array(1024);

  has(hash: number): boolean {
    return this.slots[this.slotOf(hash)] === hash;
  }

  /** Returns whether the hash is new. */
  add(hash: number): boolean {
    const slot = this.slotOf(hash);
    if (this.slots[slot] === hash) return false;
    this.slots[slot] = hash;
    if (++this.size * 2 > this.slots.length) this.grow();
    return true;
  }

  clear(): void {
    this.slots.fill(0);
    this.size = 0;
  }

  private slotOf(hash: number): number {
    const mask = this.slots.length - 1;
    let slot = hash & mask;
    while (this.slots[slot] !== 0 && this.slots[slot] !== hash) slot = (slot + 1) & mask;
    return slot;
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Float64Array(old.length * 2);
    for (const hash of old) if (hash !== 0) this.slots[this.slotOf(hash)] = hash;
  }
}

/** The latest ids: at least `capacity` of them, and at most twice as many. */
export class SeenIds {
  private newer = new HashSet();
  private older = new HashSet();

  constructor(private readonly capacity: number = LIMITS.remembered_ids) {}

  /** Returns whether the id is new. Each kind has its own namespace. */
  add(kind: "turn" | "call" | "result" | "other", id: string): boolean {
    const hash = hashOf(kind, id);
    const isNew = this.newer.add(hash) && !this.older.has(hash);
    if (this.newer.size >= this.capacity) {
      [this.newer, this.older] = [this.older, this.newer];
      this.newer.clear();
    }
    return isNew;
  }
}

function hashOf(kind: string, id: string): number {
  let low = kind.charCodeAt(0);
  let high = 0x9e3779b9 ^ low;
  for (let index = 0; index < id.length; index++) {
    const code = id.charCodeAt(index);
    low = Math.imul(low ^ code, 0x85ebca6b);
    low ^= low >>> 15;
    high = Math.imul(high ^ code, 0xc2b2ae35);
    high ^= high >>> 13;
  }
  return (high >>> 12) * 2 ** 32 + (low >>> 0) + 1;
}
