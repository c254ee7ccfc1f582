import { renew } from "../agent/runtime.js";
import type { Arm } from "./common/define.js";

export const renewOnTimer: Arm<"renew_on_timer"> = ({ bench }) => ({ onBeat: () => renew(bench) });
