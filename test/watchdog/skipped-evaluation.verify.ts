import { freshSeed } from "../support/fresh-seed.js";
import { skippedEvaluationSuite } from "./skipped-evaluation.js";

skippedEvaluationSuite(40, freshSeed("test/watchdog/skipped-evaluation"));
