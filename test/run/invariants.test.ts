import { invariants } from "./invariants.js";

invariants(30);
