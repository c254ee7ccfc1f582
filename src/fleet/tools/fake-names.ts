import { createRequire } from "node:module";
import type { Faker } from "@faker-js/faker";
import type { Random } from "../../sim/random.js";
import type { RoleSpec } from "../../protocol/inputs.js";

const FILES_PER_ROLE = 60;

type Vocabulary = Record<"files" | "titles" | "requirements" | "commits" | "symbols", string[]>;

let lists: Vocabulary | undefined;

/** faker is too slow to call during a run, so it fills these lists once and tasks draw from them. */
export const vocabulary = (): Vocabulary => (lists ??= makeVocabulary());

function makeVocabulary(): Vocabulary {
  // Loaded here, since it is slow to import and many commands play no run.
  const { faker } = createRequire(import.meta.url)("@faker-js/faker/locale/en") as { faker: Faker };
  const many = (count: number, make: () => string): string[] => Array.from({ length: count }, make);
  const slug = (text: string): string => faker.helpers.slugify(text).toLowerCase();
  // Its version is pinned: another has other words, and a seed would give another record.
  faker.seed(1);
  return {
    files: faker.helpers.uniqueArray(
      () => `${slug(faker.hacker.noun())}/${slug(faker.company.buzzNoun())}`,
      FILES_PER_ROLE,
    ),
    titles: many(200, () => `${faker.company.buzzVerb()} the ${faker.hacker.adjective()} ${faker.hacker.noun()}`),
    requirements: many(
      100,
      () => `keep the ${faker.hacker.abbreviation()} ${faker.hacker.noun()} ${faker.hacker.adjective()}`,
    ),
    commits: many(100, () => faker.git.commitMessage()),
    symbols: many(200, () => `${slug(faker.hacker.verb())}_${slug(faker.hacker.noun())}`.replaceAll("-", "_")),
  };
}

/** One of the files in a role's part of the repository. */
export function drawFile(role: RoleSpec, random: Random): string {
  return `${role.folder}/${random.pick(vocabulary().files)}.${role.file_type}`;
}
