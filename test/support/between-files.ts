// Test files share a process, so none may leave its settings to the next.
import { afterAll, vi } from "vitest";

afterAll(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});
