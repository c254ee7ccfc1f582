/** The state of the model's API, as one agent sees it. */
export class Provider {
  /** While this is not empty, the main model answers every request with an overload error. */
  readonly overloads = new Set<symbol>();
  /** The next stream opens, and then delivers nothing. */
  dropsNextStream = false;
  onFallback = false;

  get refuses(): boolean {
    return this.overloads.size > 0 && !this.onFallback;
  }
}
