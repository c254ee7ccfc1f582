// Loaded before the command. It tells the harness, on descriptor 3, of each step that changes the world outside the
// process, and stands still at the first step that matches STOP_AT, so that a kill can land between two calls.
import childProcess from "node:child_process";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const { writeSync } = fs;
let stopAt = process.env.STOP_AT && new RegExp(process.env.STOP_AT);
const opened = new Map();
let [count, last, inside] = [0, "", false];

/** A record's many writes count as one step, or nearly every kill would land among them. */
function step(what) {
  if (what === last) return;
  last = what;
  const line = `${count++} ${what}`;
  writeSync(3, `${line}\n`);
  if (!stopAt || !stopAt.test(line)) return;
  stopAt = undefined;
  process.kill(process.pid, "SIGSTOP");
}

function follow(module, name, around) {
  const call = module[name];
  module[name] = (...args) => {
    if (inside) return call(...args);
    inside = true;
    try {
      return around(call, ...args);
    } finally {
      inside = false;
    }
  };
}

for (const name of ["mkdirSync", "rmSync", "renameSync", "linkSync", "symlinkSync"]) {
  follow(fs, name, (call, ...args) => {
    step(`${name} ${typeof args[1] === "string" ? args[1] : args[0]}`);
    return call(...args);
  });
}
follow(fs, "openSync", (call, path, flags = "r", ...rest) => {
  if (/[wa]/.test(flags)) step(`open ${path}`);
  const file = call(path, flags, ...rest);
  opened.set(file, path);
  return file;
});
for (const name of ["writeFileSync", "appendFileSync"]) {
  follow(fs, name, (call, file, content, options) => {
    const bytes = Buffer.from(content);
    const half = bytes.length >> 1;
    call(file, bytes.subarray(0, half), options);
    step(`half of ${opened.get(file) ?? file}`);
    call(file, bytes.subarray(half), { flag: "a" });
  });
}
follow(childProcess, "spawn", (call, ...args) => {
  const child = call(...args);
  step(`spawn ${args[1].join(" ")}`);
  return child;
});
syncBuiltinESMExports();
