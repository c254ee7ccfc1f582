// The docs' reference tables, made from the registries. Each stands between `<!-- name -->` and `<!-- end -->`.
import { defencesSchema } from "../dist/config/defences-schema.js";
import { faults } from "../dist/faults/index.js";
import { formatDuration } from "../dist/protocol/values.js";
import { catalogue } from "../dist/run/catalogue.js";

const code = (text) => `\`${text}\``;
const row = (cells) => `| ${cells.join(" | ")} |`;
const table = (head, rows) => [row(head), `|${"---|".repeat(head.length)}`, ...rows.map(row)].join("\n");

function describeCures({ cures, uncertainCures = [], endsByItself }) {
  const certain = cures.map((actions) => actions.map(code).join(", then "));
  const uncertain = uncertainCures.map((action) => `${code(action)} (not always)`);
  return [...(endsByItself ? ["Ends by itself"] : []), ...certain, ...uncertain].join("; ") || "None";
}

function describeDefault(value, schema) {
  const isTime = typeof value !== "string" && schema.safeParse("1m").success;
  const isShare = typeof value === "number" && schema.safeParse("1%").success;
  const time = (seconds) => (seconds < 1 ? `${seconds}s` : formatDuration(seconds).replaceAll(" ", ""));
  const one = (part) => (isTime ? time(part) : isShare ? `${part * 100}%` : part);
  return code(typeof value === "object" ? `${one(value.min)}..${one(value.max)}` : one(value));
}

function describeFault({ name, summary, scope, tags, options, modes }) {
  const named = "mode" in options.shape;
  const ways = Object.entries(modes).map(([mode, way]) => [
    ...(named ? [code(mode)] : []),
    way.summary + (way.unseen ? " **Nothing in telemetry shows it.**" : ""),
    describeCures(way),
  ]);
  const defaults = options.parse({});
  const settings = Object.entries(options.shape)
    .filter(([option]) => option !== "mode")
    .map(([option, schema]) => [code(option), describeDefault(defaults[option], schema), schema.description]);
  return [
    `### ${name}`,
    `${summary} Scope: ${scope}.${tags ? ` Tags: ${tags.map(code).join(", ")}.` : ""}`,
    table([...(named ? ["`mode`"] : []), "What follows", "Cure"], ways),
    ...(settings.length > 0 ? [table(["Option", "Default", "Meaning"], settings)] : []),
  ].join("\n\n");
}

function describeDefence([name, schema]) {
  const [does, costs] = schema.description.split(" Cost: ");
  const defaults = schema.parse({});
  const settings = Object.entries(schema.unwrap().shape)
    .filter(([key]) => key !== "enabled" && key !== "rules")
    .map(([key, field]) => `${key} ${describeDefault(defaults[key], field)}`);
  return [code(name), does, costs.replace(/^[a-z]/, (first) => first.toUpperCase()), settings.join(", ")];
}

const entries = (list, more = () => []) =>
  catalogue[list]().map((entry) => [code(entry.name), ...more(entry), entry.description]);
const derived = ({ description }) => description !== "As in the latest event";

const sections = {
  faults: () => Object.values(faults).map(describeFault).join("\n\n"),
  defences: () =>
    table(
      ["Defence", "What it does", "What it costs", "Settings"],
      Object.entries(defencesSchema.shape).map(describeDefence),
    ),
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

export const PAGES = ["docs/faults.md", "docs/defences.md", "docs/watchdogs.md"];

export function withReference(page) {
  return page.replace(
    /<!-- (\w+) -->\n[^]*?<!-- end -->/g,
    (_, name) => `<!-- ${name} -->\n${sections[name]()}\n<!-- end -->`,
  );
}
