import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { findProgram } from "../../../src/live/child-processes.js";
import { PACKAGE_ROOT } from "../../../src/package.js";
import { fakePrograms } from "./fake-programs.js";
import { useOwnFolders } from "./live.js";

const PROGRAMS = ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"];
const INSTALLER = `mkdir -p "$5/bin"; for name in ${PROGRAMS.join(" ")}; do ln -s /bin/sh "$5/bin/$name"; done`;
const folders = useOwnFolders();

/** A copy of the script in a project of its own, with those fakes on PATH and no real installer. */
function project(scripts: Record<string, string>) {
  const root = mkdtempSync(join(folders.root, "my project-"));
  const script = join(root, "scripts", "install-kubernetes.sh");
  cpSync(join(PACKAGE_ROOT, "scripts", "install-kubernetes.sh"), script);
  const { folder, calls } = fakePrograms(folders.root, scripts);
  for (const name of ["dirname", "mkdir", "rm", "ln"]) symlinkSync(findProgram(name)!, join(folder, name));
  const install = () => spawnSync(script, { env: { PATH: folder }, encoding: "utf8" });
  return { tools: join(root, ".tools"), calls, install };
}

describe("install-kubernetes.sh", () => {
  it("does nothing when the programs are on PATH", () => {
    const { tools, calls, install } = project(
      Object.fromEntries([...PROGRAMS, "micromamba"].map((name) => [name, ":"])),
    );
    expect(install()).toMatchObject({ status: 0, stdout: "", stderr: "" });
    expect([calls(), existsSync(tools)]).toEqual([[], false]);
  });

  it.each(["micromamba", "mamba", "conda"])("installs them once, from conda-forge alone, with %s", (installer) => {
    const { tools, calls, install } = project({ [installer]: INSTALLER });
    expect([install().status, install().status]).toEqual([0, 0]);
    expect(calls()).toEqual([
      expect.stringContaining("--override-channels --channel conda-forge kubernetes-server=1.34"),
    ]);
    expect(readdirSync(join(tools, "bin")).filter((name) => existsSync(join(tools, "bin", name)))).toEqual(PROGRAMS);
  });

  it("says in one line what to install when there is no installer", () => {
    expect(project({ kubectl: ":" }).install()).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(
        /^.* needs etcd kube-apiserver kube-controller-manager kube-scheduler: .*micromamba.*\n$/,
      ),
    });
  });

  it("links nothing when the installer fails", () => {
    const { tools, install } = project({ conda: "exit 2" });
    expect(install()).toMatchObject({ status: 1, stderr: expect.stringContaining("conda could not install") });
    expect(readdirSync(join(tools, "bin"))).toEqual([]);
  });
});
