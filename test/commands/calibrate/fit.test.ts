import { expect, it } from "vitest";
import { Random } from "../../../src/sim/random.js";
import type { LogNormal } from "../../../src/protocol/inputs.js";
import { Histogram } from "../../../src/commands/calibrate/fit/histogram.js";
import { fitSpread } from "../../../src/commands/calibrate/fit/log-normal.js";

function drawHistogram(spread: LogNormal, count: number) {
  const [chance, values] = [new Random("fit"), new Histogram()];
  while (values.count < count) values.add(chance.logNormal(spread));
  return values;
}
const near = (value: number) => expect.toSatisfy((got: number) => Math.abs(got / value - 1) < 0.1);

it("fits a spread with its tail, even one that its limit cuts off", () => {
  const fitted = fitSpread(
    drawHistogram({ median: 2, sigma: 0.8, max: 120, tail: { share: 0.1, median: 90, sigma: 0.6 } }, 20_000),
  );
  expect(fitted).toEqual({
    median: near(2),
    sigma: near(0.8),
    max: 120,
    tail: { share: near(0.1), median: near(90), sigma: near(0.6) },
  });
});

it("finds no tail where there is none, and copes with values that are all alike", () => {
  expect(fitSpread(drawHistogram({ median: 2, sigma: 1.5, max: 30 }, 5000))).toEqual({
    median: near(2),
    sigma: near(1.5),
    max: 30,
  });
  expect(fitSpread(drawHistogram({ median: 5, sigma: 0, max: 5 }, 500))).toEqual({
    median: near(5),
    sigma: 0.1,
    max: 5,
  });
});
