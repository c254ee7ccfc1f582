import junit, { type Builder, type TestSuite } from "junit-report-builder";
import type { CompareResult } from "./result.js";
import { describeFinding, type Finding, findingsOf } from "./gate/findings-text.js";
import { historyChecksOf } from "./gate/history-text.js";
import { describeUntested, isHeldByUntested } from "./gate/next-steps-text.js";

/**
 * A suite for each scenario, and a case for each metric or recorded incident. Inconclusive is an error, since a skip
 * would look green.
 */
export function toJUnit(result: CompareResult): string {
  // Its types describe an ES module, and Node loads its CommonJS build.
  const report = (junit as unknown as Builder).newBuilder().name("fleet-chaos compare");
  const suites = new Map<string, TestSuite>();
  for (const finding of findingsOf(result)) {
    const suite = suites.get(finding.group) ?? report.testSuite().name(finding.group);
    suites.set(finding.group, suite);
    const seeds = result.scenarios.find(({ scenario }) => scenario === finding.group)?.most_different_seeds ?? [];
    const commands = seeds.filter(({ metric }) => metric === finding.metric).map((seed) => seed.candidate_command);
    const message = [
      `${describeFinding(finding)}.`,
      ...(finding.why?.reasons ?? []),
      ...describeOpen(finding, result),
    ].join(" ");
    const testCase = suite.testCase().className(finding.group).name(finding.metric);
    if (finding.verdict === "fail") testCase.failure(message, "fail");
    if (finding.verdict === "inconclusive") testCase.error(message, "inconclusive");
    testCase.standardOutput([message, ...(finding.verdict === "pass" ? [] : commands)].join("\n"));
  }
  for (const { scenario, subject, verdict, message, commands } of historyChecksOf(result)) {
    const suite = suites.get(scenario) ?? report.testSuite().name(scenario);
    suites.set(scenario, suite);
    const testCase = suite.testCase().className(scenario).name(subject);
    if (verdict === "fail") testCase.failure(message, "fail");
    testCase.standardOutput([message, ...(verdict === "pass" ? [] : commands)].join("\n"));
  }
  const { sentences, command } = describeUntested(result);
  if (sentences.length > 0) {
    const message = [...sentences, ...(command ? [command] : [])].join(" ");
    const testCase = report.testSuite().name("changes").testCase().className("changes").name("untested");
    if (isHeldByUntested(result)) testCase.error(message, "inconclusive");
    testCase.standardOutput(message);
  }
  return `${report.build()}\n`;
}

function describeOpen({ group, verdict, seeds_needed }: Finding, { never_injected }: CompareResult): string[] {
  if (verdict !== "inconclusive") return [];
  if (seeds_needed) return [`About ${seeds_needed} seeds would settle it.`];
  return never_injected.flatMap(({ scenario, fault }) => (scenario === group ? `${fault} was never injected.` : []));
}
