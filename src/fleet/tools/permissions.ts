import type { FleetSpec } from "../../protocol/inputs.js";
import { normalizeName } from "../../text/names.js";

export interface Revocation {
  tool: string;
  /** Permissions are granted for a task, so a revocation holds for that task alone. */
  task: string;
  /** The tool fails without saying why. */
  silent: boolean;
}

/** What one agent may use. It is kept outside the agent's pod. */
export class Permissions {
  readonly revocations = new Set<Revocation>();
  /** MCP tools that have been taken away from the agent. */
  readonly disabled = new Set<string>();
  /** The agent has no write tools until this time. */
  readOnlyUntil = -Infinity;
  lastRefused: string | undefined;
  private readonly restricted: Set<string>;

  constructor(spec: FleetSpec, role: string) {
    const closed = Object.entries(spec.restricted).filter(([, roles]) => !roles.includes(role));
    this.restricted = new Set(closed.map(([tool]) => tool));
  }

  /** The tools that this agent's role may not use. */
  get forbidden(): string[] {
    return [...this.restricted];
  }

  isRestricted(tool: string): boolean {
    return this.restricted.has(tool);
  }

  refusal(tool: string, task: string): { silent: boolean } | undefined {
    if (this.restricted.has(tool)) return { silent: false };
    if (this.revocations.size === 0) return undefined;
    return [...this.revocations].find((revocation) => revocation.tool === tool && revocation.task === task);
  }

  /** A person may type the tool's name, so its case and spacing do not count. */
  grant(tool: string): void {
    const isMeant = (name: string): boolean => normalizeName(name) === normalizeName(tool);
    for (const name of this.restricted) if (isMeant(name)) this.restricted.delete(name);
    for (const revocation of this.revocations) if (isMeant(revocation.tool)) this.revocations.delete(revocation);
  }
}
