export const EXIT = { pass: 0, fail: 1, badInput: 2, couldNotRun: 3, inconclusive: 4, interrupted: 130 } as const;
