/** One agent's way to the language model. */
export class Provider {
  /** The main model answers every request with an overload error. */
  overloaded = false;
  /** The next stream opens, and nothing ever comes of it. */
  dropsNextStream = false;
  onFallback = false;

  get refuses(): boolean {
    return this.overloaded && !this.onFallback;
  }
}
