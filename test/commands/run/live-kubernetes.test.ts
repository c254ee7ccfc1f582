import { expect, it } from "vitest";
import { cli, startCli } from "../../support/cli.js";
import { describeWithKubernetes, kubectl } from "../../support/kubernetes.js";
import { isAlive, notesIn, programsIn, tempFoldersIn } from "../../support/leftovers.js";
import { scratchFile } from "../../support/runs.js";

const QUICK_PODS = { FLEET_CHAOS_POD_DELAY_S: "0.2" };
const fleet = { agents: ["ceo", "cto"], tasks: { load: "100%" } };

const onLocalCluster = (scenario: object, ...more: string[]) =>
  startCli(["run", scratchFile("scenario.yaml", { fleet, ...scenario }), "--cluster", "local", ...more], QUICK_PODS);

const deadlock = {
  duration: "4m",
  horizon: "45m",
  faults: [{ fault: "pvc-rollout-deadlock", agent: "cto", at: "30s" }],
};

describeWithKubernetes("a run on the local control plane", () => {
  it("shows kubectl the Pending pod, and scores a patch from outside as the recovery", async () => {
    const started = onLocalCluster({ ...deadlock, horizon: "12h" }, "--watchdog", "none", "--json");
    const [, kubeconfig] = await started.printed(/kubectl --kubeconfig (\S+) -n agents/);
    await started.printed(/scheduler +cto-agent-\S+ is Pending: .*ReadWriteOncePod/);
    const inAgents = (...args: string[]) => kubectl(kubeconfig!, "-n", "agents", ...args);
    expect(await inAgents("get", "pods")).toMatch(/cto-agent-\S+ +0\/1 +Pending/);
    await inAgents("patch", "deploy/cto-agent", "-p", '{"spec":{"strategy":{"type":"Recreate","rollingUpdate":null}}}');

    expect(JSON.parse((await started.ended).stdout)).toMatchObject({
      engine: { broker: "nats", cluster: "local" },
      false_alarms: 0,
      incidents: [
        { outcome: "recovered", recovered_by: "human", remedies: [{ action: "change_deployment", by: "human" }] },
      ],
    });
  });

  it("has no deadlock under Recreate, and tells a lost pod from a rollout", async () => {
    const faults = [...deadlock.faults, { fault: "pod-crash", agent: "ceo", at: "1m" }];
    const started = onLocalCluster({ ...deadlock, faults }, "--set", "fleet.rollout.strategy=Recreate", "--json");
    expect(JSON.parse((await started.ended).stdout).incidents).toMatchObject([
      { outcome: "no-effect", diagnoses: [] },
      { outcome: "recovered", recovered_by: "itself", diagnoses: ["pod-crash"] },
    ]);
    const alarms = started.record().filter(({ type }) => type === "alarm");
    expect(new Set(alarms.map(({ agent }) => agent))).toEqual(new Set(["ceo"]));
  });

  it.each([
    ["SIGINT", 130],
    ["the apiserver's death", 3],
    ["SIGKILL", null],
  ])("after %s has a readable record, and leaves nothing that `clean` does not remove", async (cause, exitCode) => {
    const started = onLocalCluster({ duration: "12h" });
    await started.printed(/The fleet is working/);
    const programs = programsIn(started.folder);
    expect(programs).toHaveLength(5);
    if (cause === "SIGINT" || cause === "SIGKILL") started.child.kill(cause);
    else process.kill(programs.find(({ name }) => name.includes("apiserver"))!.pid, "SIGKILL");

    expect((await started.ended).code).toBe(exitCode);
    if (cause === "SIGKILL") expect((await cli(["clean"], {}, started.folder)).code).toBe(0);
    expect(started.record()[0]).toMatchObject({ kind: "record", engine: { cluster: "local" } });
    expect(programs.filter(({ pid }) => isAlive(pid))).toEqual([]);
    expect([...notesIn(started.folder), ...tempFoldersIn(started.folder)]).toEqual([]);
  });
});
