// The docs' reference tables, made from the registries. Each stands between `<!-- name -->` and `<!-- end -->`.
import { faults } from "../dist/faults/index.js";
import { formatDuration } from "../dist/protocol/values.js";
import { catalogue } from "../dist/run/catalogue.js";

const code = (text) => `\`${text}\``;
const row = (cells) => `| ${cells.join(" | ")} |`;
const table = (head, rows) => [row(head), `|${"---|".repeat(head.length)}`, ...rows.map(row)].join("\n");

function describeCures({ cures, uncertainCures = [], endsByItself }) {
  if (endsByItself) return "Ends by itself";
  const certain = cures.map((actions) => actions.map(code).join(", then "));
  return [...certain, ...uncertainCures.map((action) => `${code(action)} (not always)`)].join("; ");
}

function describeDefault(value, schema) {
  const isTime = typeof value !== "string" && schema.safeParse("1m").success;
  const one = (part) => (isTime ? formatDuration(part).replaceAll(" ", "") : part);
  return code(typeof value === "object" ? `${one(value.min)}..${one(value.max)}` : one(value));
}

function describeFault({ name, summary, scope, options, modes }) {
  const named = "mode" in options.shape;
  const ways = Object.entries(modes).map(([mode, way]) => [
    ...(named ? [code(mode)] : []),
    way.summary,
    describeCures(way),
  ]);
  const defaults = options.parse({});
  const settings = Object.entries(options.shape)
    .filter(([option]) => option !== "mode")
    .map(([option, schema]) => [code(option), describeDefault(defaults[option], schema), schema.description]);
  return [
    `### ${name}`,
    `${summary} Scope: ${scope}.`,
    table([...(named ? ["`mode`"] : []), "What follows", "Cure"], ways),
    ...(settings.length > 0 ? [table(["Option", "Default", "Meaning"], settings)] : []),
  ].join("\n\n");
}

const entries = (list, more = () => []) =>
  catalogue[list]().map((entry) => [code(entry.name), ...more(entry), entry.description]);
const derived = ({ description }) => description !== "As in the latest event";

const sections = {
  faults: () => Object.values(faults).map(describeFault).join("\n\n"),
  watchdogs: () => table(["Watchdog", "What it is"], entries("watchdogs")),
  actions: () =>
    table(
      ["Action", "Arguments", "Effect"],
      entries("actions", ({ args }) => [args.map(code).join(", ")]),
    ),
  signals() {
    const all = catalogue.signals();
    const direct = all.filter((signal) => !derived(signal)).map(({ name }) => code(name));
    const rows = all.filter(derived).map(({ name, description }) => [code(name), description]);
    return `As in the agent's latest telemetry: ${direct.join(", ")}.\n\n${table(["Derived signal", "Meaning"], rows)}`;
  },
};

export const PAGES = ["docs/faults.md", "docs/watchdogs.md"];

export function withReference(page) {
  return page.replace(
    /<!-- (\w+) -->\n[^]*?<!-- end -->/g,
    (_, name) => `<!-- ${name} -->\n${sections[name]()}\n<!-- end -->`,
  );
}
