// Standard output and standard error can fail at any moment. The work and its files still count.
import { fstatSync, writeFileSync } from "node:fs";
import { EXIT } from "../commands/shared/exit-codes.js";

/** Any other failure means that the reader has gone, as `head` does, and wants no more. */
const NO_ROOM = ["ENOSPC", "EFBIG", "EDQUOT"];

/** Returns a function for the end, which waits until all is written, and fails the command if its output was cut. */
export function watchOutput(): () => Promise<void> {
  const { stdout, stderr } = process;
  let cut: Error | undefined;
  stderr.on("error", () => undefined);
  stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (NO_ROOM.includes(error.code ?? "")) cut ??= error;
  });
  // After a plain stat of a pipe, Node's module loader stops following links, such as those of a linked node_modules.
  if (fstatSync(stdout.fd, { bigint: true }).isFile()) {
    // Node's own stream takes a write that was cut short for a whole one.
    stdout._write = (chunk: Buffer, _encoding, done): void => {
      try {
        writeFileSync(stdout.fd, chunk);
      } catch (error) {
        return done(error as Error);
      }
      done();
    };
  }

  return async () => {
    await flushed(stdout);
    if (cut !== undefined) {
      stderr.write(`Could not write all of standard output: ${cut.message}\n`);
      if (process.exitCode !== EXIT.interrupted) process.exitCode = EXIT.couldNotRun;
    }
    await flushed(stderr);
  };
}

function flushed(stream: NodeJS.WriteStream): Promise<void> {
  // An error is emitted after the write's callback.
  return new Promise((done) => stream.write("", () => setImmediate(done)));
}
