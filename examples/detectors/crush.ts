// Crush's rule: the same call and result more than five times in ten steps.
import type { StartDetector } from "fleet-chaos";
import { finished, loopDetector } from "./call-history.js";

const start: StartDetector = () =>
  loopDetector((calls) => {
    const steps = finished(calls).slice(-10);
    const repeats = steps.some(
      ({ request, result }) => steps.filter((other) => other.request === request && other.result === result).length > 5,
    );
    return repeats ? "The same call and result more than five times in ten steps" : undefined;
  });
export default start;
