import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { DetectorHost } from "../../../src/watchdog/detectors/host.js";

export const AGENTS = [
  { name: "cto", role: "cto" },
  { name: "backend-1", role: "backend" },
];
export const QUIET_TICK = { t: 10, events: [] };

export function folderWith(files) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "detector test-")));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(folder, name), text);
  return folder;
}

export function inputsFor(folder, detectors) {
  const names = Object.keys(detectors);
  return {
    watchdog: {
      detectors: Object.fromEntries(names.map((name) => [name, { params: {}, hashes: {}, ...detectors[name] }])),
      runbook: { "mcp-drop": [], "reasoning-loop": [], "tool-loop": [] },
    },
    detectorFolders: Object.fromEntries(names.map((name) => [name, folder])),
  };
}

export function hostIn(folder, detectors) {
  const host = new DetectorHost(inputsFor(folder, detectors));
  onTestFinished(() => host.close());
  return host;
}

export function moduleHost(source, settings = {}) {
  return hostIn(folderWith({ "mine.ts": source }), { mine: { module: "./mine.ts", ...settings } });
}

export async function firstTick(host, tick = QUIET_TICK) {
  const [detect] = await host.start(AGENTS);
  return detect(tick);
}

export function setTimeLimit(limit) {
  vi.stubEnv("FLEET_CHAOS_DETECTOR_TIMEOUT", limit);
  onTestFinished(() => void vi.unstubAllEnvs());
}
