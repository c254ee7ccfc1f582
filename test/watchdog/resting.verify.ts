import { restingSuite } from "./resting.js";

restingSuite(40);
