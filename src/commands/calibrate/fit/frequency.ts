/** How often something happened, out of the times that it could have. */
export class Frequency {
  count = 0;
  hits = 0;

  add(hit: boolean): void {
    this.count++;
    if (hit) this.hits++;
  }

  /** Jeffreys' estimate. What a few hours did not show still happens now and then. */
  get share(): number {
    return (this.hits + 0.5) / (this.count + 1);
  }
}
