import { loadInputs } from "../../src/config/inputs.js";
import { modeOf } from "../../src/faults/fault.js";
import { faults } from "../../src/faults/index.js";
import { ERROR_TEXTS, type ErrorTextKind } from "../../src/fleet/error-texts.js";

const FULL_STRENGTH = { share: "100%", pace: "sudden", tokens_per_turn: 3000, thinking: "1h" };

/** `--set` overrides for a test of one mechanism, in which a scenario's faults strike every time from the start. */
export function atFullStrength(scenario: string): string[] {
  return loadInputs({ scenario, watchdog: "none" }).scenario.faults.flatMap(({ fault, with: options }, position) =>
    Object.entries(FULL_STRENGTH)
      .filter(([option]) => option in faults[fault]!.options.shape)
      .filter(([option]) => !modeOf(faults[fault]!, options).ignores?.includes(option))
      .map(([option, value]) => `scenario.faults.${position}.with.${option}=${value}`),
  );
}

/** The wording of this kind that the text holds, if any. */
export function wordingIn(text: string | undefined, kind: ErrorTextKind): string | undefined {
  const { clear, vague } = ERROR_TEXTS[kind];
  return [...clear, ...vague].find((wording) => wording.split("{name}").every((part) => text?.includes(part)));
}
