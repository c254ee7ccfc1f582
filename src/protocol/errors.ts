/** Something that the user gave us is wrong. The message says where, and what to change. */
export class InputError extends Error {
  override readonly name = "InputError";
}

/** The inputs are fine, but the run could not start or go on: a server, a detector or the disk failed. */
export class RunError extends Error {
  override readonly name: string = "RunError";
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
