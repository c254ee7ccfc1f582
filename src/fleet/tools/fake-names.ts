import { faker } from "@faker-js/faker/locale/en";
import type { Random } from "../../sim/random.js";
import type { RoleSpec } from "../../protocol/inputs.js";

const FILES_PER_ROLE = 60;

function many(count: number, make: () => string): string[] {
  return Array.from({ length: count }, make);
}

const slug = (text: string): string => faker.helpers.slugify(text).toLowerCase();

// faker is too slow to call during a run, so it fills these lists once and tasks draw from them.
// Its version is pinned: another has other words, and a seed would give another record.
faker.seed(1);
const files = faker.helpers.uniqueArray(
  () => `${slug(faker.hacker.noun())}/${slug(faker.company.buzzNoun())}`,
  FILES_PER_ROLE,
);

export const vocabulary = {
  titles: many(200, () => `${faker.company.buzzVerb()} the ${faker.hacker.adjective()} ${faker.hacker.noun()}`),
  requirements: many(
    100,
    () => `keep the ${faker.hacker.abbreviation()} ${faker.hacker.noun()} ${faker.hacker.adjective()}`,
  ),
  commits: many(100, () => faker.git.commitMessage()),
  symbols: many(200, () => `${slug(faker.hacker.verb())}_${slug(faker.hacker.noun())}`.replaceAll("-", "_")),
};

/** One of the files in a role's part of the repository. */
export function drawFile(role: RoleSpec, random: Random): string {
  return `${role.folder}/${random.pick(files)}.${role.file_type}`;
}
