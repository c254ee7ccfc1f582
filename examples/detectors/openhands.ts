// OpenHands' rules: the same call and result four times, the same failing call three or four times, or two calls
// alternating for six steps.
import type { StartDetector } from "fleet-chaos";
import { endsInCycle, finished, loopDetector, sameRequestAndResult } from "./call-history.js";

const start: StartDetector<{ failures?: number }> = ({ params: { failures = 3 } }) =>
  loopDetector((calls) => {
    const steps = finished(calls);
    if (endsInCycle(steps, 1, 4, sameRequestAndResult)) return "The same call and result four times";
    if (endsInCycle(steps, 1, failures) && steps.slice(-failures).every(({ failed }) => failed)) {
      return `The same failing call ${failures} times`;
    }
    if (endsInCycle(steps, 2, 3) && !endsInCycle(steps, 1, 2)) return "Two calls alternating for six steps";
    return undefined;
  });
export default start;
