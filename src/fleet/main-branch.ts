/** The shared main branch. Commits are numbered. */
export class MainBranch {
  head = 0;
  private readonly lastChange = new Map<string, number>();

  land(commits: number, files: readonly string[]): void {
    this.head += commits;
    for (const file of files) this.lastChange.set(file, this.head);
  }

  changedSince(commit: number, file: string): boolean {
    return (this.lastChange.get(file) ?? 0) > commit;
  }
}
