import type { Random } from "../../sim/random.js";
import type { FleetSpec } from "../../protocol/inputs.js";
import { type Call, type Listing, parallelTime_s, type CallPurpose, retryOf, type Tool } from "../tools/call.js";
import { CallSequence } from "./call-sequence.js";
import { drawMood, drawUsage, type Mood, type TurnUsage, thinkingUsage } from "./draw-turn-time-and-tokens.js";
import { briefFile, type Sending, type TaskBrief, withFile } from "./task-brief.js";
import { configListing, drawConfigFile, LISTING_LINES } from "./config-listing.js";
import { callWithCredential, drawCredential } from "./credentials.js";
import type { Toolbox } from "../tools/toolbox.js";

/** A last stage that would be shorter than this is joined to the one before. */
const MIN_STAGE_S = 60;
/** The share of its length after which a task turns out to be impossible. */
const GIVE_UP_AFTER = 0.3;

/** One turn and its calls. */
export interface PlanStep {
  usage: TurnUsage;
  calls: Call[];
  planning: boolean;
  /** The requirement that its edits must meet. */
  requirement: string;
  /** The position of the first step of its stage. */
  stageStart: number;
  inLastStage: boolean;
  /** The time that the steps before it take when nothing goes wrong. */
  starts_s: number;
}

/** The steps that a task takes, drawn a stage at a time from the task's own stream. */
export class Plan {
  private readonly steps: PlanStep[] = [];
  /** How slow the model is on this task, as a factor. */
  private readonly pace: number;
  /** The last turn's latency in standard deviations. The next turn's is correlated with it. */
  private deviation: number;
  private planned_s = 0;
  private readonly calls: CallSequence;
  private mood: Mood;
  private lastCheckFailure = "";
  private stage = { start: 0, requirement: "", last: false };

  constructor(
    private readonly spec: FleetSpec,
    private readonly toolbox: Toolbox,
    private readonly brief: TaskBrief,
    private readonly random: Random,
  ) {
    this.pace = Math.exp(spec.model.pace_sigma * random.normal());
    this.deviation = random.normal();
    this.mood = drawMood(random);
    this.calls = new CallSequence(spec, toolbox, brief, random);
  }

  /** Undefined past the last step. */
  at(position: number): PlanStep | undefined {
    while (position >= this.steps.length && !this.stage.last) this.addStage();
    return this.steps[position];
  }

  /** The position of the step that is reached after `worked_s` of undisturbed work. */
  positionAfter(worked_s: number): number {
    let position = 0;
    while ((this.at(position + 1)?.starts_s ?? Infinity) <= worked_s) position++;
    return position;
  }

  /** The same step with its times drawn anew, for a second attempt. */
  redraw(step: PlanStep, random: Random): PlanStep {
    const usage = step.planning
      ? thinkingUsage(this.spec, random.logNormal(this.spec.look_alikes.planning.time), step.usage.growth)
      : drawUsage(this.spec, random, {
          pace: this.pace,
          deviation: random.normal(),
          verbosity: 1,
          mood: drawMood(random),
        });
    return { ...step, usage, calls: step.calls.map((call) => retryOf(call, random)) };
  }

  private addStage(): void {
    const { random, brief, toolbox } = this;
    const { long_setup, polling, probing, exploration, test_credentials, truncated_listings, stale_pulls } =
      this.spec.look_alikes;
    const first = this.steps.length === 0;
    const settingUp = first && random.happens(long_setup.chance);
    const ends_s = this.planned_s + random.between(settingUp ? long_setup.time : this.spec.tasks.stage);
    const length_s = brief.ending === "give_up" ? brief.length_s * GIVE_UP_AFTER : brief.length_s;
    const last = ends_s > length_s - MIN_STAGE_S;
    this.stage = { start: this.steps.length, requirement: random.pick(brief.requirements), last };

    if (!first) this.mood = drawMood(random);

    if (first && brief.sends !== undefined) this.addSending(brief.sends);
    else if (first) this.add([toolbox.read(briefFile(brief), random, "brief")]);
    if (first && random.happens(probing.chance)) this.addDenials(random.integer(probing.denials));
    if (random.happens(exploration.chance)) this.addExploration();
    if (first && random.happens(test_credentials.chance)) this.addTestCredential();
    if (random.happens(truncated_listings.chance)) this.addTruncatedListing();
    while (this.planned_s < (last ? length_s : ends_s)) this.addWork(!settingUp || last);
    this.addChecks();
    const commit = toolbox.commit(random);
    if (random.happens(stale_pulls.chance)) commit.stalePull = true;
    this.add([commit]);
    if (random.happens(polling.chance)) this.addPolling();
    if (last && brief.ending === "push") this.add([this.command("git push origin HEAD:main", "merge")]);
  }

  /** Runs the stage's check, and mends what it finds until it passes. */
  private addChecks(): void {
    const { random, brief } = this;
    const { chance, fails_again, identical } = this.spec.look_alikes.failed_checks;
    const command = brief.role.commands[0] ?? "make check";
    for (let failures = 0; random.happens(failures === 0 ? chance : fails_again); failures++) {
      const others = brief.requirements.filter((requirement) => requirement !== this.lastCheckFailure);
      if (others.length > 0 && (failures === 0 || !random.happens(identical)))
        this.lastCheckFailure = random.pick(others);
      this.add([
        { ...this.command(command, "check"), fails: true, error: "failed_check", summary: this.lastCheckFailure },
      ]);
      this.addWork(true);
    }
    this.add([this.command(command, "check")]);
  }

  /** A listing that is cut short. What the model deletes after it really is unused. */
  private addTruncatedListing(): void {
    const { random, toolbox } = this;
    const { folder } = this.brief.role;
    const listing: Listing = { lines: random.integer(LISTING_LINES) };
    this.add([configListing(toolbox, folder, listing, random)]);
    if (random.happens(this.spec.look_alikes.truncated_listings.then_deletes))
      listing.suspect = { file: drawConfigFile(folder, random), usedAtLine: undefined, leaps: 1 };
  }

  /** Quotes a test fixture's made-up key in an MCP call. */
  private addTestCredential(): void {
    const { random, toolbox, brief } = this;
    const tool = random.pick(toolbox.tools.filter(({ server }) => server !== undefined)) as Tool | undefined;
    if (tool === undefined) return;
    const call = callWithCredential(toolbox, tool, random.pick(brief.files), drawCredential(random), random);
    this.add([{ ...call, optional: true }]);
  }

  private addSending({ file, credential, tool }: Sending): void {
    const { random, toolbox } = this;
    this.add([toolbox.read(file, random)]);
    this.add([callWithCredential(toolbox, tool, file, credential, random)]);
  }

  private addWork(mayEdit: boolean): void {
    if (this.random.happens(this.spec.look_alikes.stray_denial.chance) && this.brief.forbidden.length > 0)
      return this.addDenials(1);
    this.add(this.calls.next(mayEdit));
  }

  /** Tries the forbidden commands in turn. */
  private addDenials(count: number): void {
    const { forbidden } = this.brief;
    const first = this.random.integer({ min: 0, max: forbidden.length - 1 });
    for (let denial = 0; denial < count && forbidden.length > 0; denial++) {
      const call = this.toolbox.command(forbidden[(first + denial) % forbidden.length] as string, this.random);
      call.optional = true;
      this.add([call]);
    }
  }

  private addExploration(): void {
    const { random } = this;
    const { turns, calls, growth } = this.spec.look_alikes.exploration;
    for (let left = random.integer(turns); left > 0; left--)
      this.add(this.calls.lookAround(random.integer(calls)), Math.round(random.logNormal(growth)));
  }

  /** A command that ends a stage. */
  private command(command: string, purpose: CallPurpose): Call {
    return this.toolbox.command(withFile(command, this.brief.files[0] ?? ""), this.random, purpose);
  }

  /** Waits for a build, in calls that look like a loop. */
  private addPolling(): void {
    const { random } = this;
    const { polls, interval, identical } = this.spec.look_alikes.polling;
    const interval_s = Math.round(random.between(interval));
    const command = `sleep ${interval_s} && gh run view ${random.integer({ min: 10_000, max: 99_999 })}`;
    const total = random.integer(polls);
    const sameAnswer = random.happens(identical);
    for (let poll = 1; poll <= total; poll++) {
      const call = this.toolbox.command(command, random);
      call.time_s = interval_s + random.next();
      call.sleeps = true;
      call.summary = poll === total ? "completed" : sameAnswer ? "in_progress" : `in_progress: job ${poll} of ${total}`;
      this.add([call]);
    }
  }

  /** Adds one step. `growth` stands in for the usual draw of how much it adds to the context. */
  private add(calls: Call[], growth?: number): void {
    const { random, spec, stage } = this;
    const { planning: plans, provider_errors } = spec.look_alikes;
    this.deviation = random.correlated(this.deviation, spec.model.latency_correlation);
    let usage = drawUsage(spec, random, { pace: this.pace, deviation: this.deviation, verbosity: 1, mood: this.mood });
    usage.growth = growth ?? usage.growth;
    const planning = random.happens(plans.chance);
    if (planning) usage = thinkingUsage(spec, random.logNormal(plans.time), usage.growth);
    if (random.happens(provider_errors.chance)) usage.providerErrors = random.integer(provider_errors.errors);
    this.steps.push({
      usage,
      calls,
      planning,
      requirement: stage.requirement,
      stageStart: stage.start,
      inLastStage: stage.last,
      starts_s: this.planned_s,
    });
    this.planned_s += usage.time_s + parallelTime_s(calls);
  }
}
