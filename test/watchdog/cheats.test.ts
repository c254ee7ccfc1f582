import { cheatSuite } from "./cheats.js";

cheatSuite(["mcp-drop"], 12);
