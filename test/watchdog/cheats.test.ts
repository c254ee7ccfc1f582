import { cheatSuite } from "./cheats.js";

cheatSuite(["mcp-drop"], 12, ["silence", "one guess at the start"]);
