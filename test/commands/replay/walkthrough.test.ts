import { it } from "vitest";
import { followWalkthrough } from "./walkthrough.js";

it("hunts the rare delete as the docs show, in a window of seeds", () => followWalkthrough({ whole: false }));
