import type { Chance } from "../sim/random.js";
import type { Main } from "./main-branch.js";
import type { Task } from "./tasks/task.js";
import { drawFile } from "./tools/fake-names.js";
import type { World } from "./world.js";

/** What the rest of the company does: it commits to main, merges large branches, passes findings on and ships new versions. */
export function startBackground(world: World, main: Main, taskOf: (agent: string) => Task | undefined): void {
  const { spec } = world;
  const { outside_commits, large_merges, rollouts, handoffs } = spec.look_alikes;

  const nowAndThen = (owner: string, purpose: string, every_s: number, action: (chance: Chance) => void): void => {
    const chance = world.chance(owner, purpose);
    const wait = (): void => {
      world.scheduler.after(chance.exponential(every_s), () => {
        action(chance);
        wait();
      });
    };
    wait();
  };

  nowAndThen("main", "commits", outside_commits.every, (chance) => landCommits(world, main, 1, chance));
  nowAndThen("main", "merges", large_merges.every, (chance) => {
    landCommits(world, main, chance.count(large_merges.commits), chance);
  });
  for (const { name } of spec.agents) {
    nowAndThen(name, "handoffs", handoffs.every, (chance) => {
      const from = chance.pick(spec.agents).name;
      if (from !== name) taskOf(name)?.handoffs.push({ from, wrongFacts: [] });
    });
    nowAndThen(name, "rollouts", rollouts.every, () => {
      // Under RollingUpdate a rollout would deadlock. This is asked each time, since a fork may change the strategy.
      if (spec.rollout.strategy !== "Recreate") return;
      if (world.observed && !world.cluster.state(name).keepsOldPod) world.cluster.rollOut(name);
    });
  }
}

/** Each commit changes one file, anywhere in the repository. */
export function landCommits(world: World, main: Main, commits: number, chance: Chance): void {
  const roles = Object.values(world.spec.roles);
  main.land(
    commits,
    Array.from({ length: commits }, () => drawFile(chance.pick(roles), chance)),
  );
}
