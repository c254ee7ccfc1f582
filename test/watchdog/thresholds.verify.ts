import { beforeAll, expect, it } from "vitest";
import { expectEveryParamListed, HAIR_TRIGGERS, type Param, type Price, priceHairTriggers } from "./thresholds.js";

/** In false alarms per agent-day. A setting that costs less counts as free. */
const LEAST_PRICE = 0.1;
/** Only a look-alike keeps `sweep` from recommending the hair trigger of these. */
const MUST_COST: Param[] = [
  "heartbeat_gone",
  "silence_limit",
  "blind_limit",
  "unschedulable_limit",
  "handovers",
  "quick_refills",
  "store_errors",
  "tool_failures",
  "invalid_calls",
  "failed_checks",
];

let prices: Map<Param, Price>;

beforeAll(async () => {
  prices = await priceHairTriggers(Object.keys(HAIR_TRIGGERS) as Param[], 48, 12);
  const setting = (param: Param) => `${param}=${HAIR_TRIGGERS[param]}`;
  console.table(
    Object.fromEntries(
      [...prices].map(([param, row]) => [setting(param), { ...row, price: Number(row.price.toFixed(2)) }]),
    ),
  );
  const free = [...prices].filter(([, { price }]) => price < LEAST_PRICE).map(([param]) => setting(param));
  console.log(`Free, at under ${LEAST_PRICE} false alarms per agent-day: ${free.join(", ") || "none"}`);
});

it("tries every param of default", expectEveryParamListed);

it.each(MUST_COST)("puts a price on the hair trigger of %s", (param) => {
  expect(prices.get(param)?.price).toBeGreaterThanOrEqual(LEAST_PRICE);
});
