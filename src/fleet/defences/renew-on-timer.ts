import { renew } from "../bench.js";
import type { Arm } from "./arm.js";

export const renewOnTimer: Arm<"renew_on_timer"> = ({ bench }) => ({ onBeat: () => renew(bench) });
