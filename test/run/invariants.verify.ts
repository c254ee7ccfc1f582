import { invariants } from "./invariants.js";

invariants(3000);
