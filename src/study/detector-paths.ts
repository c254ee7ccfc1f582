import type { Inputs } from "../protocol/inputs.js";

/**
 * Where the detectors' files and programs are, which a watchdog's spec leaves out. A detector may read files beside it
 * that no hash covers, so one in another place is another detector.
 */
export function detectorPathsOf({ detectorFolders, detectorCommands }: Inputs): object {
  return { detectorFolders, detectorCommands };
}
