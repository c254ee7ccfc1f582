import type { Inputs } from "../protocol/inputs.js";

/**
 * The paths of the detectors' files and programs, which a watchdog's spec leaves out. A detector may read nearby files
 * that no hash covers, so the same detector at another path counts as a different one.
 */
export function detectorPathsOf({
  detectorFolders,
  detectorCommands,
}: Pick<Inputs, "detectorFolders" | "detectorCommands">): object {
  return { detectorFolders, detectorCommands };
}
