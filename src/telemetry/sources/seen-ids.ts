/** The ids seen so far, as 52-bit hashes in one array. A Set of millions of ids would take ten times the memory. */
export class SeenIds {
  private slots = new Float64Array(1024);
  private count = 0;

  /** Returns whether the id is new. Each kind has its own namespace. */
  add(kind: "turn" | "call" | "result" | "other", id: string): boolean {
    let low = kind.charCodeAt(0);
    let high = 0x9e3779b9 ^ low;
    for (let index = 0; index < id.length; index++) {
      const code = id.charCodeAt(index);
      low = Math.imul(low ^ code, 0x85ebca6b);
      low ^= low >>> 15;
      high = Math.imul(high ^ code, 0xc2b2ae35);
      high ^= high >>> 13;
    }
    // Zero marks a free slot.
    if (!this.put((high >>> 12) * 2 ** 32 + (low >>> 0) + 1)) return false;
    if (++this.count * 2 > this.slots.length) this.grow();
    return true;
  }

  private put(hash: number): boolean {
    const mask = this.slots.length - 1;
    let slot = hash & mask;
    for (; this.slots[slot] !== 0; slot = (slot + 1) & mask) if (this.slots[slot] === hash) return false;
    this.slots[slot] = hash;
    return true;
  }

  private grow(): void {
    const old = this.slots;
    this.slots = new Float64Array(old.length * 2);
    for (const hash of old) if (hash !== 0) this.put(hash);
  }
}
