// Input that is valid, and most likely does not do what was meant. It still opens, since earlier releases opened it.

let report = (warning: string): void => process.emitWarning(warning, "FleetChaosWarning");
/** A study loads the same files for every scenario and side. */
const reported = new Set<string>();

/** In place of Node's process warnings, which is what a program that imports the package gets. */
export function reportWarningsTo(listener: (warning: string) => void): void {
  report = listener;
}

export function warnOnce(warning: string): void {
  if (reported.has(warning)) return;
  reported.add(warning);
  report(warning);
}
