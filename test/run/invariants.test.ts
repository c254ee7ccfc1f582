import { invariants } from "./invariants.js";

invariants(90);
