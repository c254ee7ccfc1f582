import { skippedEvaluationSuite } from "./skipped-evaluation.js";

skippedEvaluationSuite(2, 0);
