// A write to standard output or standard error can fail at any time. The command must still finish and save its files.
import { fstatSync, writeFileSync } from "node:fs";
import { EXIT } from "../commands/shared/exit-codes.js";

/** Any other failure means that the reader has gone, as `head` does, and wants no more. */
const OUT_OF_SPACE_CODES = ["ENOSPC", "EFBIG", "EDQUOT"];

/** Returns a function to call before exit. It flushes both streams, and fails the command if its output was cut. */
export function watchOutput(): () => Promise<void> {
  const { stdout, stderr } = process;
  let cut: Error | undefined;
  stderr.on("error", () => undefined);
  stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (OUT_OF_SPACE_CODES.includes(error.code ?? "")) cut ??= error;
  });
  // `bigint` works round a Node bug: after a plain stat of a pipe, the module loader stops following symbolic links.
  if (fstatSync(stdout.fd, { bigint: true }).isFile()) {
    // Node's own stream reports a partial write as a success.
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
