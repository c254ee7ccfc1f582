import { WORDED, wordingSuite } from "./families.js";

wordingSuite(WORDED, 100);
