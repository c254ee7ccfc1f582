import type { Random } from "../sim/random.js";
import type { MainBranch } from "./main-branch.js";
import type { Task } from "./tasks/task.js";
import { drawFile } from "./tools/fake-names.js";
import type { World } from "./world.js";

/** What the rest of the company does: it commits to main, merges large branches, passes findings on and ships new versions. */
export function startBackgroundActivity(
  world: World,
  main: MainBranch,
  taskOf: (agent: string) => Task | undefined,
): void {
  const { spec } = world;
  const { outside_commits, large_merges, rollouts, handoffs } = spec.look_alikes;

  repeatAtRandom(world, "main", "commits", outside_commits.every, (random) => landCommits(world, main, 1, random));
  repeatAtRandom(world, "main", "merges", large_merges.every, (random) => {
    landCommits(world, main, random.integer(large_merges.commits), random);
  });
  for (const { name } of spec.agents) {
    repeatAtRandom(world, name, "handoffs", handoffs.every, (random) => {
      const from = random.pick(spec.agents).name;
      if (from !== name) taskOf(name)?.handoffs.push({ from, wrongFacts: [] });
    });
    repeatAtRandom(world, name, "rollouts", rollouts.every, () => {
      // RollingUpdate has `forced_rollouts` instead. This is asked each time, since a fork may change the strategy.
      if (spec.rollout.strategy !== "Recreate") return;
      if (world.observed && !world.cluster.state(name).keepsOldPod) world.cluster.rollOut(name);
    });
  }
}

/** Repeats the action after waits that average `every_s`, on a random stream of its own. */
export function repeatAtRandom(
  world: World,
  owner: string,
  purpose: string,
  every_s: number,
  action: (random: Random) => void,
): void {
  const random = world.random(owner, purpose);
  const wait = (): void => {
    world.scheduler.after(random.exponential(every_s), () => {
      action(random);
      wait();
    });
  };
  wait();
}

/** Each commit changes one file, anywhere in the repository. */
export function landCommits(world: World, main: MainBranch, commits: number, random: Random): void {
  const roles = Object.values(world.spec.roles);
  main.land(
    commits,
    Array.from({ length: commits }, () => drawFile(random.pick(roles), random)),
  );
}
