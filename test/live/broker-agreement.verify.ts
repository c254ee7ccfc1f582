import { afterAll, beforeAll, expect, it } from "vitest";
import { freshSeed } from "../support/fresh-seed.js";
import { describeWithNats, startTestServer } from "../support/nats.js";
import { cascade, checkRandomCalls } from "./broker-agreement.js";
import { embeddedRig, natsRig } from "../support/broker-rig.js";

const seed = freshSeed("test/live/broker-agreement");

describeWithNats("the model and nats-server", () => {
  let server: Awaited<ReturnType<typeof startTestServer>>;
  beforeAll(async () => void (server = await startTestServer()));
  afterAll(() => server.stop());

  it("give the same answers to many random calls", () => checkRandomCalls(server.url, 500, seed));

  it("give the same answers when outages replace the process", () => checkRandomCalls("local", 150, seed));

  it("count an hour's cascade alike at speed 120, where the server's timers decide", async ({ onTestFinished }) => {
    const workers = [
      [11.3, 71.9, 104.2, 8.1, 47.7],
      [5.2, 9.9, 41.3, 12.7, 6.4, 182.5, 20.1],
      [18.4, 3.3, 7.9, 135.6],
      [50.5, 15.2, 22.6, 9.8, 75.3, 4.4],
    ];
    const totals = ({ copies, exhausted, infos }: Awaited<ReturnType<typeof cascade>>) => ({
      deliveries: copies.length,
      redeliveries: copies.filter((copy) => !copy.endsWith("#1")).length,
      exhausted: exhausted.length,
      backlog: infos.at(-1)!.num_pending,
    });
    const rows = await Promise.all(
      workers.map(async (steps_s) => {
        const rig = await natsRig({ nats: server.url });
        onTestFinished(rig.broker.close);
        rig.start();
        return [
          totals(await cascade(embeddedRig(), steps_s, 3600)),
          totals(await cascade(rig, steps_s, 3600)),
        ] as const;
      }),
    );
    console.table(
      rows.flatMap(([model, real]) => [
        { broker: "embedded", ...model },
        { broker: "nats", ...real },
      ]),
    );
    for (const [model, real] of rows) {
      for (const figure of ["deliveries", "redeliveries", "exhausted", "backlog"] as const) {
        expect(Math.abs(real[figure] - model[figure]), figure).toBeLessThanOrEqual(Math.max(2, model[figure] / 10));
      }
    }
  });
});
