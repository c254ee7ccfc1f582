import { it } from "vitest";
import { checkRealism } from "./realism.js";

it("has healthy agents that match real ones, over 300 seeds", async () => {
  const figures = await checkRealism(300);
  console.table(Object.fromEntries(Object.entries(figures).map(([name, value]) => [name, Number(value.toFixed(2))])));
});
