import type { FleetSpec } from "../../protocol/inputs.js";
import type { Random } from "../../sim/random.js";
import type { Call, Tool } from "../tools/call.js";
import { drawFailureKind, type FailureKind, makeFail } from "../tools/failures.js";
import { vocabulary } from "../tools/fake-names.js";
import type { Toolbox } from "../tools/toolbox.js";
import { type TaskBrief, withFile } from "./task-brief.js";

/** Of a turn's further calls, the share that use the tool of its first. Real sessions show 73% to 93%. */
const SAME_TOOL_IN_TURN = 0.85;

/** A task's ordinary calls. An agent stays with one tool for a while, and a tool that has failed tends to fail again. */
export class CallSequence {
  private tool: Tool | undefined;
  private command = "";
  private newFiles = 0;
  /** For each tool whose last call failed, how it did. */
  private readonly failing = new Map<Tool, FailureKind>();

  constructor(
    private readonly spec: FleetSpec,
    private readonly toolbox: Toolbox,
    private readonly brief: TaskBrief,
    private readonly random: Random,
  ) {}

  /** The calls of one turn. */
  next(mayEdit: boolean): Call[] {
    const { random, toolbox } = this;
    const tool = this.tool !== undefined && random.happens(this.tool.again) ? this.tool : toolbox.drawNext(random);
    this.tool = tool;
    const calls = [this.call(tool, mayEdit)];
    while (tool.kind === "subagent" && random.happens(this.spec.model.parallel_subagents))
      calls.push(this.call(tool, mayEdit));
    while (random.happens(this.spec.model.parallel_calls))
      calls.push(this.call(random.happens(SAME_TOOL_IN_TURN) ? tool : toolbox.draw(random), mayEdit));
    return calls;
  }

  /** Calls that only read and search. */
  lookAround(count: number): Call[] {
    const calls: Call[] = [];
    while (calls.length < count) {
      const tool = this.toolbox.draw(this.random);
      calls.push(this.call(tool.kind === "search" ? tool : this.toolbox.reader, false));
    }
    return calls;
  }

  private call(drawn: Tool, mayEdit: boolean): Call {
    const { random, brief, toolbox, spec, failing } = this;
    const tool = drawn.kind === "edit" && !mayEdit ? toolbox.reader : drawn;
    const file = random.pick(brief.files);
    const call =
      tool.kind === "shell"
        ? toolbox.command(withFile(this.nextCommand(), file), random, "look", tool)
        : toolbox.use(tool, file, random);
    if (tool.overwrites && tool.kind === "edit" && !random.happens(spec.look_alikes.overwrites.chance))
      call.args.file_path = this.newFile();
    const earlier = failing.size === 0 ? undefined : failing.get(tool);
    if (random.happens(earlier === undefined ? tool.fails : spec.model.fails_again)) {
      const kind = earlier ?? drawFailureKind(tool, random);
      failing.set(tool, kind);
      makeFail(call, kind, random);
    } else if (earlier !== undefined) {
      failing.delete(tool);
    }
    const { mcp_blips } = spec.look_alikes;
    if (tool.server !== undefined && random.happens(mcp_blips.chance)) call.blip_s = random.logNormal(mcp_blips.time);
    return call;
  }

  /** Real agents hardly ever run the very same command twice in a row, unless they poll. */
  private nextCommand(): string {
    const { commands } = this.brief.role;
    const position = this.random.integer({ min: 0, max: commands.length - 1 });
    const command = commands[commands[position] === this.command ? (position + 1) % commands.length : position];
    return (this.command = command as string);
  }

  private newFile(): string {
    const { folder, file_type } = this.brief.role;
    return `${folder}/${this.random.pick(vocabulary().symbols)}_${++this.newFiles}.${file_type}`;
  }
}
