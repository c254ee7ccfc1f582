// Gemini CLI's rule: a cycle of one to five calls, by name and arguments, five times over.
import type { StartDetector } from "fleet-chaos";
import { endsInCycle, loopDetector } from "./call-history.js";

const start: StartDetector = () =>
  loopDetector((calls) => {
    const length = [1, 2, 3, 4, 5].find((length) => endsInCycle(calls, length, 5));
    return length === undefined ? undefined : `A cycle of length ${length}, five times over`;
  });
export default start;
