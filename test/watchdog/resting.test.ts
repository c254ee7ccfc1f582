import { restingSuite } from "./resting.js";

restingSuite(2);
