import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Request, type RequestHandler, Router } from "express";
import type { z } from "zod";
import { LIMITS } from "../../../protocol/limits.js";
import { InputError } from "../../../protocol/errors.js";
import { OFFLINE_POLICY } from "../../../page/html.js";
import { POSTMORTEM_FILE, REPORT_FILE } from "../../../storage/results-folder.js";
import { roleOf, type Tokens } from "./access.js";
import type { Debrief } from "../debrief.js";
import { type Exercise, NotNow } from "../exercise.js";
import type { Metrics } from "../../../telemetry/sinks/prometheus.js";
import type { MonitoredAgent } from "../../../telemetry/fleet-monitor.js";
import { agentPage } from "../pages/agent.js";
import { debriefPage } from "../pages/debrief.js";
import { fleetPage } from "../pages/fleet.js";
import { hostPage } from "../pages/host.js";
import { render, type Screen, type Tool, type Visitor } from "../pages/layout.js";
import { agentsNamed, entryOf, read, remedyOf, requests } from "./requests.js";
import { snapshotOf } from "./snapshot.js";

export interface Served {
  exercise: Exercise;
  metrics: Metrics;
  /** Commands that a responder can run about this agent. */
  tools(agent: string, link: string): Tool[];
  /** There is none before the end. */
  debrief?: Debrief;
  /** The host has ended the debrief. */
  onClose(): void;
}

export function responderRoutes(served: Served, tokens: Tokens, responderLink: string): Router {
  const { exercise, metrics } = served;
  const { fleet } = exercise;
  const screen = screens(served, tokens, responderLink);
  const watched = ({ params }: Request): MonitoredAgent => {
    const [name = "", ...others] = agentsNamed([String(params.agent)], fleet);
    const found = exercise.situation.monitor.agents.find(({ now }) => now.name === name);
    if (found === undefined || others.length > 0) throw new InputError("Name one agent, or none for all of them.");
    return found;
  };
  const file = (name: string): string => {
    if (served.debrief === undefined) throw new NotNow("This is written when the exercise ends.");
    return readFileSync(join(served.debrief.folder, name), "utf8");
  };

  return Router()
    .get(
      "/",
      screen((visitor) => fleetPage(exercise.situation, visitor)),
    )
    .get(
      "/agents/:agent",
      screen((visitor, request) => agentPage(exercise.situation, watched(request), visitor)),
    )
    .get("/api/fleet", (_request, response) => void response.type("json").send(snapshotOf(exercise.situation)))
    .get("/api/agents/:agent", (request, response) => {
      response.type("json").send(snapshotOf(exercise.situation, watched(request)));
    })
    .get("/metrics", async (_request, response) => {
      response.set("Content-Type", metrics.registry.contentType).send(await metrics.registry.metrics());
    })
    .get(`/${REPORT_FILE}`, (_request, response) => {
      const report = file(REPORT_FILE);
      response.type("html").set("Content-Security-Policy", `${OFFLINE_POLICY}; frame-ancestors 'none'`).send(report);
    })
    .get(`/${POSTMORTEM_FILE}`, (_request, response) => void response.send(file(POSTMORTEM_FILE)))
    .post(
      "/api/diagnoses",
      taking(requests.diagnosis, ({ name, agents, diagnosis, reason }) => {
        const named = agentsNamed(agents, fleet);
        exercise.declare(name, named, diagnosis, reason);
        return `Declared ${diagnosis} for ${named.join(", ")}. It holds until it is withdrawn.`;
      }),
    )
    .post(
      "/api/withdrawals",
      taking(requests.withdrawal, ({ name, agents, diagnosis }) => {
        exercise.withdraw(name, agentsNamed(agents, fleet), diagnosis);
        return `Withdrew ${diagnosis}.`;
      }),
    )
    .post(
      "/api/remedies",
      taking(requests.remedy, (request) => {
        const named = agentsNamed(request.agents, fleet);
        exercise.apply(request.name, named, remedyOf(request));
        const waits = exercise.situation.phase === "paused" ? " It starts when the clock goes on." : "";
        return `Sent ${request.action} to ${named.join(", ")}.${waits}`;
      }),
    )
    .post(
      "/api/notes",
      taking(requests.note, ({ name, text }) => {
        exercise.note(name, text);
        return "Noted.";
      }),
    );
}

export function hostRoutes(served: Served, tokens: Tokens, responderLink: string): Router {
  const { exercise } = served;
  const screen = screens(served, tokens, responderLink);
  const doing =
    (answer: string, action: () => void): RequestHandler =>
    (_request, response) => {
      action();
      response.send(answer);
    };

  return Router()
    .get(
      "/",
      screen((visitor) => hostPage(exercise.situation, exercise.hostView, visitor)),
    )
    .post(
      "/faults",
      taking(requests.fault, (request) => {
        if (exercise.hostView.tracker.faults.length >= LIMITS.faults)
          throw new NotNow(`${LIMITS.faults} faults are the most.`);
        exercise.inject(entryOf(request, exercise.fleet));
        return `${request.fault} is injected at its next opportunity.`;
      }),
    )
    .post(
      "/hints",
      taking(requests.hint, ({ text }) => {
        exercise.hint(text);
        return "The responders have the hint.";
      }),
    )
    .post(
      "/pause",
      doing("Paused.", () => exercise.setPaused(true)),
    )
    .post(
      "/resume",
      doing("The clock is running.", () => exercise.setPaused(false)),
    )
    .post(
      "/stop",
      doing("Stopped.", () => exercise.stop()),
    )
    .post("/close", (_request, response) => {
      if (served.debrief === undefined) throw new NotNow("Stop the exercise first.");
      response
        .once("close", () => served.onClose())
        .send("The server is closed. The debrief stays in the run's folder.");
    });
}

/** `action` gets the checked request, and says in a sentence what it did. */
function taking<Schema extends z.ZodType>(
  schema: Schema,
  action: (request: z.output<Schema>) => string,
): RequestHandler {
  return (request, response) => void response.send(action(read(schema, request.body)));
}

type Draw = (visitor: Visitor, request: Request) => Screen;

/** Once there is a debrief, every page turns into it. */
function screens(served: Served, tokens: Tokens, responderLink: string): (draw: Draw) => RequestHandler {
  return (draw) => (request, response) => {
    const role = roleOf(request, tokens) ?? "responder";
    const tools = (agent: string): Tool[] => served.tools(agent, responderLink);
    const visitor = { role, link: (path: string) => `${path}?token=${tokens[role]}`, responderLink, tools };
    const screen = served.debrief === undefined ? draw(visitor, request) : debriefPage(served.debrief, visitor);
    response.type("html").send(render(screen, request.get("Fleet-Chaos-Update") !== undefined));
  };
}
