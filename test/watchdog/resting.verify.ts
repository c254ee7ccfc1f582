import { freshSeed } from "../support/fresh-seed.js";
import { restingSuite } from "./resting.js";

restingSuite(40, freshSeed("test/watchdog/resting"));
