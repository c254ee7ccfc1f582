import { expect, it } from "vitest";
import { expectEveryParamListed, priceHairTriggers } from "./thresholds.js";

it("lists a hair trigger for every param of default", expectEveryParamListed);

it("puts a price on the hair triggers whose look-alikes are common", async () => {
  const prices = await priceHairTriggers(
    ["heartbeat_gone", "unschedulable_limit", "handovers", "failed_checks"],
    2,
    12,
  );
  expect([...prices].filter(([, { price }]) => price < 0.1)).toEqual([]);
});
