import { realpathSync } from "node:fs";
import { startTimeout } from "../../live/timeout.js";
import type { Tick } from "../../protocol/alarm.js";
import { messageOf } from "../../protocol/errors.js";
import { type CompiledModule, compileModule } from "./compile-module.js";
import { type ModuleTimeout, startModuleTimeout } from "./module-timeout.js";
import { detectorError, type Plugin, timeoutMessage } from "./plugin.js";
import { describeThrown, ExitAttempt, type HookedModule, hookProcessFor } from "./process-hooks.js";

type Phase = "load" | "start" | "answer";

export async function openModule(name: string, path: string, timeout_ms: number): Promise<Plugin> {
  let file: string, compiled: CompiledModule;
  try {
    file = realpathSync(path);
    compiled = compileModule(file);
  } catch (error) {
    throw detectorError(name, `could not be read: ${messageOf(error)}`);
  }
  const guard = await startModuleTimeout(timeout_ms, () => plugin.onTimeout());
  const plugin: ModulePlugin = new ModulePlugin(name, file, compiled, guard, timeout_ms);
  hookProcessFor(plugin);
  return plugin;
}

/** A detector on the simulator's thread. A worker would isolate it, but copying the events there makes runs far slower. */
class ModulePlugin implements Plugin, HookedModule {
  busy = false;
  private phase: Phase = "load";
  private detect: (tick: Tick) => unknown = () => undefined;
  private rejectCall: ((reason: unknown) => void) | undefined;
  private stopWaiting: (() => void) | undefined;
  private failure: { reason: unknown; reported: boolean } | undefined;

  constructor(
    private readonly name: string,
    readonly file: string,
    private readonly compiled: CompiledModule,
    private readonly guard: ModuleTimeout,
    private readonly timeout_ms: number,
  ) {}

  async start(run: object): Promise<void> {
    const start = await this.call("load", this.compiled.evaluate);
    if (typeof start !== "function") {
      return this.fail("has no function as its default export; write: export default function start({ agents }) {…}");
    }
    const detect = await this.call("start", () => start(structuredClone(run)));
    if (typeof detect !== "function") {
      return this.fail("returned no function from its default export; end that with: return ({ t, events }) => […]");
    }
    this.detect = detect as typeof this.detect;
  }

  tick({ t, events }: Tick): Promise<unknown> {
    // Events are shared with the scorer and other detectors. Only the array is a copy.
    for (const event of events) deepFreeze(event);
    const { detect } = this;
    return this.call("answer", () => detect({ t, events }));
  }

  abort(reason: unknown): void {
    this.stop(reason).reported = true;
  }

  fail(problem: string): Promise<never> {
    this.abort(detectorError(this.name, problem));
    return Promise.reject(this.failure?.reason);
  }

  async close(): Promise<void> {
    this.compiled.clearTimers();
    await this.guard.close();
    if (this.failure?.reported !== false) return;
    this.failure.reported = true;
    throw this.failure.reason;
  }

  onError(error: unknown): void {
    const threw = { load: "could not load:", start: "threw at its start:", answer: "threw:" }[this.phase];
    const problem = error instanceof ExitAttempt ? "tried to end the process:" : threw;
    this.stop(detectorError(this.name, problem, describeThrown(error)));
  }

  onTimeout(): void {
    this.stop(detectorError(this.name, timeoutMessage(this.phase, this.timeout_ms)));
  }

  /**
   * Each call gets its own turn of the event loop. That lets Ctrl-C and the module's unhandled errors through, and
   * leaves none of our code on the stack or in the microtask queue, which the module timeout discards if it interrupts.
   */
  private call(phase: Phase, action: () => unknown): Promise<unknown> {
    return new Promise((resolve, reject) => {
      this.rejectCall = reject;
      this.guard.enter();
      const answer = (value: unknown): void => {
        this.endCall();
        resolve(value);
      };
      const begin = (): void => {
        if (this.failure !== undefined) return void this.stop(this.failure.reason);
        this.phase = phase;
        this.busy = true;
        try {
          const value = action();
          if (!isThenable(value)) return answer(value);
          if (this.busy) this.stopWaiting = startTimeout(this.timeout_ms, () => this.onTimeout());
          value.then(answer, (error) => this.onError(error));
        } catch (error) {
          this.onError(error);
        }
      };
      setImmediate(() => void Promise.resolve().then(begin));
    });
  }

  private stop(reason: unknown): { reported: boolean } {
    this.failure ??= { reason, reported: false };
    this.failure.reported ||= this.rejectCall !== undefined;
    this.rejectCall?.(this.failure.reason);
    this.endCall();
    return this.failure;
  }

  private endCall(): void {
    this.guard.leave();
    this.stopWaiting?.();
    this.busy = false;
    this.rejectCall = this.stopWaiting = undefined;
  }
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === "function";
}

function deepFreeze(value: object): void {
  for (const key in value) {
    const inner = (value as Record<string, unknown>)[key];
    if (typeof inner === "object" && inner !== null && !Object.isFrozen(inner)) deepFreeze(inner);
  }
  Object.freeze(value);
}
