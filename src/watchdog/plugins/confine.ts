// A module shares our process. These hooks keep it off standard output and stop it from ending the process.
// They stay for good, since a module's timers can outlive its run, and they leave everyone else's calls as they were.

export interface Confined {
  file: string;
  /** True while one of its calls is under way. */
  busy: boolean;
  /** It called `process.exit`, or threw where no call of ours could catch it. */
  onEscape(error: unknown): void;
}

export class ExitCall extends Error {}

/** The latest module to be loaded from each file comes first. */
let modules: Confined[] = [];
let hooked = false;

export function confine(module: Confined): void {
  modules = [module, ...modules.filter(({ file, busy }) => busy || file !== module.file)];
  if (!hooked) hook();
  hooked = true;
}

function culprit(stack: string | undefined): Confined | undefined {
  return modules.find(({ file }) => stack?.includes(file)) ?? modules.find(({ busy }) => busy);
}

function hook(): void {
  const { stdout, stderr } = process;
  const write = stdout.write.bind(stdout);
  stdout.write = ((...args: Parameters<typeof write>) =>
    culprit(new Error().stack) === undefined ? write(...args) : stderr.write(...args)) as typeof write;

  const exit = process.exit.bind(process);
  process.exit = (...args) => {
    const error = new ExitCall(`process.exit(${args[0] ?? ""})`);
    const module = culprit(error.stack);
    if (module === undefined) return exit(...args);
    module.onEscape(error);
    throw error;
  };

  process.on("uncaughtException", function onUncaught(error: unknown) {
    const module = culprit(error instanceof Error ? error.stack : undefined);
    if (module !== undefined) return module.onEscape(error);
    if (process.listenerCount("uncaughtException") > 1) return;
    process.off("uncaughtException", onUncaught);
    process.nextTick(() => {
      throw error;
    });
  });
}
