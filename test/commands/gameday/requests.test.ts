import { expect, it } from "vitest";
import { loadInputs } from "../../../src/config/inputs.js";
import { selectWithDetails } from "../../../src/commands/gameday/pages/forms.js";
import {
  toScenarioFault,
  parseRequest,
  toRemedy,
  requestSchemas,
} from "../../../src/commands/gameday/http/requests.js";

const { fleet } = loadInputs({ scenario: "healthy" });
const argsOf = (action: string, args: object) =>
  toRemedy(parseRequest(requestSchemas.remedy, { name: "on call", agents: ["cto"], action, args })).args;
const entry = (body: object) =>
  toScenarioFault(parseRequest(requestSchemas.fault, { agents: ["cto"], ...body }), fleet);

it("converts text by each argument's schema", () => {
  expect(argsOf("set_max_ack_pending", { max_ack_pending: " 5 " })).toEqual({ max_ack_pending: 5 });
  expect(argsOf("context_reset", { preserve_task: "No" })).toEqual({ preserve_task: false });
  expect(argsOf("nudge", { message: "5" })).toEqual({ message: "5" });
  expect(() => argsOf("set_max_ack_pending", { max_ack_pending: "five" })).toThrow(/max_ack_pending/);
});

it("lets the host say how long a fault lasts", () => {
  expect(entry({ fault: "telemetry-gap", lasts: "10 min" }).lasts).toBe(600);
  expect(entry({ fault: "telemetry-gap", lasts: " " })).not.toHaveProperty("lasts");
  expect(() => entry({ fault: "telemetry-gap", lasts: "soon" })).toThrow(/^lasts: /);
});

it("makes a rare fault strike, unless the host says otherwise", () => {
  expect(entry({ fault: "truncated-observation" }).with).toMatchObject({ chance: 1, leaps: 1 });
  expect(entry({ fault: "truncated-observation", args: { leaps: "50%" } }).with).toMatchObject({ leaps: 0.5 });
});

it("shows a summary without its backticks", () => {
  expect(
    JSON.stringify(selectWithDetails("Fault", "fault", [{ name: "a", description: "Give it `lasts`." }])),
  ).toContain("it lasts.");
});
