import fc from "fast-check";
import { parseHTML } from "linkedom";
import { marked } from "marked";
import { expect, it } from "vitest";
import { html } from "../../../src/page/html.js";
import { readReportData } from "../../../src/commands/run/report/report-data.js";
import { renderPostmortem } from "../../../src/commands/run/report/postmortem.js";
import { reportFolders, SHORT } from "./folders.js";

const PIECES = [
  ...[
    "<b>",
    "</td>",
    "<!--",
    "&amp;",
    "&",
    '"',
    "'",
    "*",
    "**",
    "_",
    "a_b",
    "__",
    "`",
    "~~",
    "|",
    "\\",
    "\\|",
    "#",
    "$",
  ],
  ...["[x](y)", "![x](y)", "https://example.com", "www.example.com", "a@example.com", "\n", "\n\n# ", "\n- ", " ", "x"],
];
const markup = fc.array(fc.constantFrom(...PIECES), { maxLength: 8 }).map((pieces) => `A${pieces.join("")}Z`);
const { storedRun } = reportFolders();

it("keeps any text as text in an element and in an attribute", () => {
  const property = fc.property(markup, (text) => {
    const { document } = parseHTML(html`<p title="${text}">${[text]}</p>`.markup);
    const paragraph = document.querySelector("p")!;
    expect([paragraph.textContent, paragraph.getAttribute("title"), paragraph.children.length]).toEqual([
      text,
      text,
      0,
    ]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

it("keeps any text as text in the postmortem's heading, paragraphs and tables", async () => {
  const account = await readReportData(`${await storedRun(SHORT)}/record.jsonl`);
  const rendered = (text: string) => {
    Object.assign(account.run.header.scenario, { name: text, description: text });
    account.run.timeline[0]!.text = text;
    account.incidents[0]!.injection!.detail = text;
    const { document } = parseHTML(`<main>${marked.parse(renderPostmortem(account))}</main>`);
    const words = document.querySelector("main")!.textContent.replaceAll("\u2060", "");
    const tags = [...document.querySelectorAll("*")].map(({ tagName }) => tagName);
    return { tags, copies: words.split(text.replaceAll("\n", " ")).length - 1 };
  };
  const clean = rendered("harmless");
  expect(clean.copies).toBe(4);
  fc.assert(
    fc.property(markup, (text) => void expect(rendered(text)).toEqual(clean)),
    { seed: 1, numRuns: 200 },
  );
});
