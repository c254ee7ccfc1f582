/** One agent's way to the language model. */
export class Provider {
  /** While there are any, the main model answers every request with an overload error. */
  readonly overloads = new Set<symbol>();
  /** The next stream opens, and nothing ever comes of it. */
  dropsNextStream = false;
  onFallback = false;

  get refuses(): boolean {
    return this.overloads.size > 0 && !this.onFallback;
  }
}
