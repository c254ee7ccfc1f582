import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, expect, it } from "vitest";
import { formatDuration } from "../../../src/text/format.js";
import { describeWithBrowser, launchBrowser } from "../../support/browser.js";
import { describeWithNats } from "../../support/nats.js";
import { hostGameDay, POLL_OPTIONS } from "./support.js";

const MARKUP = `<img src=x id=planted>"'&amp;</script>`;

const shows = (page: Page, selector: string) => expect.poll(() => page.locator(selector).innerText(), POLL_OPTIONS);
const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
const formatRoundedDuration = (seconds: number) => formatDuration(Math.round(seconds));

describeWithNats("a game day", () => {
  describeWithBrowser("in a browser", () => {
    let browser: Browser;
    beforeAll(async () => void (browser = await launchBrowser()));
    afterAll(() => browser.close());

    /** Gathers the page's errors, policy violations among them, and its requests to anywhere else or with a Referer. */
    async function visit(link: string, complaints: string[], width = 1400) {
      const page = await browser.newPage({ viewport: { width, height: 900 } });
      page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
      page.on("pageerror", (error) => complaints.push(error.message));
      page.on("request", (request) => {
        if (new URL(request.url()).origin !== new URL(link).origin || request.headers().referer)
          complaints.push(request.url());
      });
      page.on("dialog", (dialog) => void dialog.accept());
      await page.goto(link);
      return page;
    }

    it("is played by a host and two responders, and its debrief has the right times", async () => {
      const day = await hostGameDay(
        {
          name: `drill ${MARKUP.replaceAll("/", "")}`,
          briefing: `Welcome ${MARKUP}`,
          hints: [`Look at MCP ${MARKUP}`],
          faults: [{ fault: "mcp-drop", agent: "cto" }],
        },
        ["--wait"],
      );
      const complaints: string[] = [];
      const host = await visit(day.host, complaints);
      const first = await visit(day.responder, complaints);
      const second = await visit(day.responder, complaints, 390);
      const hasNoMarkup = async () => {
        for (const page of [host, first, second]) expect(await page.locator("img").count()).toBe(0);
      };
      await shows(first, "#phase").toBe("Waiting for the host");
      await shows(first, "#briefing").toContain(`Welcome ${MARKUP}`);
      await first.getByLabel("Your name").fill(MARKUP);
      await second.getByLabel("Your name").fill("Second");

      await press(host, "Start the clock");
      await shows(first, "#agent-cto").toMatch(/▲ \S+ down/);
      await shows(host, "#truth").toMatch(/mcp-drop on cto.*open/s);
      await press(host, "Give hint 1");
      await shows(second, "#hints").toContain(`Look at MCP ${MARKUP}`);

      await first.getByLabel("cto", { exact: true }).and(first.locator("input")).check();
      await first.locator("[name=diagnosis]").selectOption("mcp-drop");
      await press(first, "Declare");
      await shows(first, "#answer").toContain("Declared mcp-drop for cto");
      await first.locator("[name=action]").selectOption("workspace_sync");
      await press(first, "Apply");
      await shows(second, "#activity").toMatch(/applied\s+cto workspace_sync/);
      await shows(host, "#truth td[data-label=Alerts]").toMatch(/^mcp-drop\s+from/);
      await shows(second, "#agent-cto .declared").toContain(MARKUP);

      // A reload keeps the name, the draft and all that the others did.
      await second.locator("[name=text]").fill(`Still down ${MARKUP}`);
      await second.reload();
      await shows(second, "#activity").toContain("workspace_sync");
      await press(second, "Add note");
      await shows(first, "#activity").toContain(`Still down ${MARKUP} Second`);
      await hasNoMarkup();
      expect(await second.evaluate("document.documentElement.scrollWidth")).toBe(390);

      // By keyboard alone, while the page keeps changing.
      await second.getByRole("link", { name: "Steps and log of cto" }).focus();
      const clock = await second.getByRole("timer").innerText();
      await shows(second, "[role=timer]").not.toBe(clock);
      await second.keyboard.press("Enter");
      await shows(second, "#log").toContain("error");
      await second.waitForLoadState();
      expect(day.events("cure")).toEqual([]);
      await second.getByRole("link", { name: "Go to Respond" }).press("Enter");
      for (let stops = 0; (await second.evaluate("document.activeElement.name")) !== "action"; stops++) {
        expect(stops).toBeLessThan(12);
        await second.keyboard.press("Tab");
      }
      await second.keyboard.type("mcp");
      await second.keyboard.press("Tab");
      await second.keyboard.press("Enter");
      await shows(host, "#truth").toContain("recovered");
      await press(first, "Withdraw mcp-drop for cto");
      await shows(host, "#timeline").toContain("withdrawn");

      await press(host, "Stop everything");
      for (const page of [host, first, second]) await shows(page, "h1").toBe("Debrief");
      const [onset, alarm, recovery] = ["onset", "alarm", "recovery"].map((type) => day.events(type)[0].t);
      const controls = day.events("control");
      expect(controls).toMatchObject([
        { action: "workspace_sync", by: "human", name: MARKUP },
        { action: "mcp_restart", by: "human", name: "Second" },
      ]);
      expect(recovery).toBeGreaterThan(controls[1].t);
      await shows(first, ".verdict").toContain("1 of 1 incident recovered");
      const cell = (row: string) => first.locator("tr", { hasText: row }).locator("td").first().innerText();
      expect(await cell("Mean time to detect")).toBe(formatRoundedDuration(alarm - onset));
      expect(await cell("Mean time to recover")).toBe(formatRoundedDuration(recovery - onset));
      expect(await cell("Diagnosed rightly")).toBe("1 of 1");
      await shows(first, "#debrief").toContain(`Still down ${MARKUP}`);
      await hasNoMarkup();

      await first.getByRole("link", { name: "Full report" }).click();
      await shows(first, ".verdict").toContain(`recovered after ${formatRoundedDuration(recovery - onset)}`);
      expect(await first.locator("main").textContent()).toContain(`Still down ${MARKUP}`);
      await hasNoMarkup();
      expect(day.stored("postmortem.md")).toContain("Still down");
      expect(day.stored("postmortem.md")).not.toMatch(/(?<!\\)<img/);
      expect(day.stored("debrief.html")).not.toContain("<img");
      expect(await second.getByRole("button").count()).toBe(0);
      await press(host, "End the debrief");
      expect((await day.ended).code).toBe(0);
      expect(complaints).toEqual([]);
    });
  });
});
