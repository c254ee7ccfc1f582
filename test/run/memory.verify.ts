import { expect, it } from "vitest";
import { heapByDay } from "./memory.js";

it("keeps its memory flat over 7 days with 70 agents", async () => {
  const heaps_mb = await heapByDay(10, 7);
  console.log(`Live heap by day, in MB: ${heaps_mb.map((heap) => heap.toFixed(1)).join(", ")}`);
  expect(heaps_mb).toHaveLength(7);
  expect(Math.max(...heaps_mb)).toBeLessThan(1.1 * heaps_mb[1]!);
});
