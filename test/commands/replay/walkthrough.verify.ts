import { it } from "vitest";
import { followWalkthrough } from "./walkthrough.js";

it("hunts the rare delete as the docs show, in thousands of seeds", () => followWalkthrough({ whole: true }));
