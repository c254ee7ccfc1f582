import { faultSuite } from "./suite.js";

faultSuite(100, 100);
