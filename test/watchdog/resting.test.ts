import { restingSuite } from "./resting.js";

restingSuite(2, 0);
