import { expect, it, onTestFinished, vi } from "vitest";
import { openProgress } from "../../src/terminal/progress.js";

it("breaks 20 seconds of silence in a log, and says how long is left", () => {
  vi.stubEnv("TERM", "dumb");
  const now = vi.spyOn(performance, "now").mockReturnValue(0);
  const write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => {
    vi.restoreAllMocks();
    vi.unstubAllEnvs();
  });
  const progress = openProgress(100);
  const at = (seconds: number, done: number) => {
    now.mockReturnValue(seconds * 1000);
    progress.update(done, `${done} runs`);
  };

  at(19, 9);
  at(20, 10);
  at(30, 15);
  progress.printAbove(() => undefined);
  at(45, 20);
  at(50, 120);
  expect(write.mock.calls.flat()).toEqual(["Working: 10 runs, about 3m left\n", "Working: 120 runs\n"]);
});
