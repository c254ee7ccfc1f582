/** Something that the user gave us is wrong. The message says where, and what to change. */
export class InputError extends Error {
  override readonly name = "InputError";
}

/** The inputs are fine, but the run could not start or go on: a server, a detector or the disk failed. */
export class RunError extends Error {
  override readonly name: string = "RunError";
}

/** The simulator has broken one of its own rules, so the run's figures cannot be trusted. */
export class InvariantError extends RunError {
  constructor(problem: string) {
    super(`${problem}. This is a bug in fleet-chaos, so the run has no score. Please report it with this seed.`);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
