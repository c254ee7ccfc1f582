const only = (name, folder, packages) => ({
  name,
  severity: "error",
  from: { pathNot: `^src/${folder}/` },
  to: { path: `^node_modules/(${packages})/` },
});

module.exports = {
  forbidden: [
    { name: "no-cycles", severity: "error", from: {}, to: { circular: true } },
    {
      name: "watchdog-and-score-see-no-fleet",
      severity: "error",
      from: { path: "^src/(watchdog|score)/" },
      to: { path: "^src/(fleet|faults)/", reachable: true },
    },
    {
      name: "fleet-knows-no-faults",
      severity: "error",
      from: { path: "^src/fleet/" },
      to: { path: "^src/faults/", reachable: true },
    },
    {
      name: "core-knows-no-command-line",
      severity: "error",
      from: { path: "^src/", pathNot: "^src/cli/" },
      to: { path: "^src/cli/" },
    },
    only("nats-in-one-folder", "engine/nats", "nats"),
    only("kubernetes-in-one-folder", "engine/kubernetes", "@kubernetes"),
  ],
  options: {
    doNotFollow: { path: "node_modules" },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: "tsconfig.json" },
  },
};
