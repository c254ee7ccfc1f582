import { afterAll, expect, it } from "vitest";
import { describeWithKubernetes } from "../support/kubernetes.js";
import { describeWithNats } from "../support/nats.js";
import { follow } from "./follow.js";
import { PAGES, read, shellStatementsOf } from "./manual.js";

const rows: Record<string, { ran: number; "listed as not run": number }> = {};
afterAll(() => console.table(rows));

describeWithNats("the manual", () =>
  describeWithKubernetes("as its reader follows it", () => {
    it.each(PAGES.filter((page) => shellStatementsOf(read(page)).length > 0))("%s", async (page) => {
      const { ran, listed } = await follow(read(page));
      rows[page] = { ran: ran.length, "listed as not run": listed.length };
      const shown = shellStatementsOf(read(page)).filter(({ calls }) => calls.length > 0);
      expect(ran.length + listed.length).toBe(shown.length);
    });
  }),
);
