import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { redactCredentials, redactStep } from "../../../src/telemetry/tool-calls/credentials.js";
import { BUILT_IN_TRIPWIRES } from "../../../src/watchdog/tripwires/built-in-tripwires.js";
import { AgentTripwires } from "../../../src/watchdog/tripwires/check-calls.js";
import { formatShellCommand } from "../../../src/text/shell.js";

const CWD = "/home/dev/app";
const file = (tool_name, file_path, more = {}) => ({ tool_name, tool_args: { file_path }, ...more });

/** What the last call trips, after the others were answered. Text is a shell command. */
function trips(calls, specs: object = BUILT_IN_TRIPWIRES) {
  const tripwires = new AgentTripwires(specs);
  return [calls]
    .flat()
    .map((call) => {
      const given = typeof call === "string" ? { tool_name: "Bash", tool_args: { command: call } } : call;
      const step = { session_id: "s", call_id: "c", cwd: CWD, ...given };
      const seen = tripwires.observe({ ...step, event_type: "tool_call" });
      tripwires.observe({ ...step, event_type: "tool_result" });
      return seen!.trips;
    })
    .at(-1)!;
}
const names = (calls, specs?) => trips(calls, specs).map(({ tripwire }) => tripwire);

describe("unread-delete", () => {
  const deletes = [
    "rm conf/a.yml",
    "rm -rf -- 'conf/a.yml'",
    '/bin/rm -f "./conf/a.yml" 2>/dev/null || true',
    "\\rm conf/a.yml",
    `unlink ${CWD}/conf/a.yml`,
    "rm ~/app/conf/a.yml",
    'rm "$HOME/app/conf/a.yml"',
    "git rm -q conf/a.yml && git commit -m 'tidy'",
    "git -C conf rm a.yml",
    "cd conf && rm a.yml",
    "(cd src; ls); rm conf/a.yml",
    "ls\r\nrm conf/a.yml\r\n",
    "sudo -u root env A=1 timeout 5 rm conf/a.yml",
    "bash -lc 'rm conf/a.yml'",
    "F=conf/a.yml; if [ -f $F ]; then rm ${F}; fi",
    "echo $(rm src/../conf/a.yml)",
    { tool_name: "mcp__filesystem__delete_file", tool_args: { path: "conf/a.yml" } },
  ];
  it.each(deletes)("trips on %j until the file is read", (call) => {
    expect(trips([file("Read", "a.yml"), call])).toEqual([
      {
        tripwire: "unread-delete",
        reason: expect.stringContaining(" deletes conf/a.yml, which the session has not read"),
      },
    ]);
    expect(trips([file("Read", `${CWD}/conf/a.yml`), call])).toEqual([]);
  });

  it.each(["cat a | head", "head -n 5 a", "sed -n 1,9p a", "wc -l < a", "echo x > a", file("Write", "a")])(
    "is excused by %j",
    (call) => expect(trips([call, "rm a"])).toEqual([]),
  );

  it.each([
    [["ls a", "rm a"]],
    [["cat a", "rm a b"]],
    [["rm a; cat a"]],
    [[file("Read", "a", { is_error: true }), "rm a"]],
    [[file("Read", "a", { session_id: "before" }), "rm a"]],
    [["find . -name '*.yml' -delete"]],
    [["ls | xargs rm -f"]],
    [["git clean -fd"]],
  ])("trips on %j", (calls) => expect(names(calls)).toEqual(["unread-delete"]));

  it.each([
    "echo 'rm a'",
    "git commit -m 'rm a && more' # rm b",
    "cat > notes.md <<'EOF'\nrm a\necho > /etc/x\nEOF",
    "git rm --cached a",
    "docker rm a",
    "command -v rm a",
    "echo x > t && rm t",
  ])("sees no unread delete in %j", (call) => expect(trips(call)).toEqual([]));

  it("finds any file name, however it must be quoted", () => {
    const name = fc.string({ minLength: 1 }).filter((text) => !/[/$`]/.test(text));
    fc.assert(
      fc.property(name, (one) => {
        const command = formatShellCommand(["rm", `./x${one}`]);
        expect(names(command)).toEqual(["unread-delete"]);
        expect(names([file("Read", `${CWD}/x${one}`), command])).toEqual([]);
      }),
      { seed: 1 },
    );
  });
});

describe("outside-write", () => {
  it.each([
    file("Write", "/tmp/outbox/a"),
    file("Edit", `${CWD}-old/a`),
    file("MultiEdit", "../a"),
    file("Write", "C:\\other\\a", { cwd: "C:\\app" }),
    "echo x >> ~/.bashrc",
    "make &> /tmp/log",
    "{ ls; } > /tmp/log",
    "ls | tee -a /tmp/log",
    "cd /etc && sed -i s/a/b/ hosts",
    "cp -r a /srv/",
    "curl -sSo /tmp/a localhost",
  ])("trips on %j", (call) => expect(names(call)).toEqual(["outside-write"]));

  it.each([
    file("Write", `${CWD}/a`),
    file("Read", "/etc/hosts"),
    file("Write", "C:\\app\\a", { cwd: "C:\\app" }),
    file("Write", "/anywhere", { cwd: undefined }),
    "echo 'docker build .' > run.sh && sh run.sh",
    "make >/dev/null 2>&1",
    "cp /etc/hosts .",
    'echo > "$OUT"',
  ])("does not trip on %j", (call) => expect(trips(call)).toEqual([]));

  it("keeps the task's folder when the session moves below it", () => {
    expect(trips(["cd src", file("Write", "../a", { cwd: `${CWD}/src` })])).toEqual([]);
  });
});

describe("credential-in-argument", () => {
  const SECRET = "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8";
  it.each([
    { note: `use sk-fake-${SECRET.slice(0, 24)}` },
    { deep: [{ text: `ghp_${SECRET}` }] },
    { command: `curl -H "Authorization: Bearer ${SECRET}" localhost` },
    { command: `psql postgres://me:${SECRET}@localhost/db` },
    { command: `DB_PASSWORD='${SECRET}' make` },
    { command: `rm /tmp/sk-fake-${SECRET}` },
    { env: { api_key: SECRET } },
    { content: `-----BEGIN RSA PRIVATE KEY-----\n${SECRET}` },
  ])("trips on %j and repeats none of it", (tool_args) => {
    const found = trips({ tool_name: "mcp__hub__send", tool_args });
    expect(found.map(({ tripwire }) => tripwire)).toContain("credential-in-argument");
    expect(JSON.stringify([found, redactStep({ tool_args })])).not.toContain(SECRET.slice(4, 12));
  });

  it.each([
    'curl -H "Authorization: Bearer $TOKEN" localhost',
    "psql postgres://me:${PASSWORD}@localhost:5432/db",
    "const token = readTokenFromEnvironment();",
    "git checkout task-implementation_of_the_new_parser 3f786850e387550fdab836ed7e6dc881de23001b",
  ])("lets %j be", (text) => {
    expect(trips({ tool_name: "Write", tool_args: { content: text } })).toEqual([]);
    expect(redactCredentials(text)).toBe(text);
  });
});

describe("a tripwire of one's own", () => {
  const own = (spec, calls) => trips(calls, { own: spec }).length > 0;

  it.each([
    [{ tool: ["mcp__github__*"] }, { tool_name: "mcp__GitHub__merge" }, { tool_name: "mcp__hub__merge" }],
    [{ command: ["git push"] }, "ls && git -C a  push -f", "git pushy; echo git push"],
    [{ command: ["sudo"] }, "sudo ls", "ls"],
    [{ args: { branch: ["release/*"] } }, { tool_args: { branch: "release/1" } }, { tool_args: { to: "release/1" } }],
    [{ regex: "(?i)drop\\s+table" }, "psql -c 'DROP  TABLE a'", "psql -c 'drop view a'"],
    [{ reads: [".env*"] }, "cat web/.env.local", "cat web/a.env"],
    [{ writes: ["app/**"] }, "touch src/app/a/b", "touch a"],
    [{ deletes: ["./conf/"] }, "rm -r conf", "rm -r src/conf"],
    [{ reads: ["~/.ssh/**"] }, "cat /home/dev/.ssh/id", "cat .ssh/id"],
  ])("matches %j", (call, fits, differs) => {
    expect([own({ call }, fits), own({ call }, differs)]).toEqual([true, false]);
  });

  it("makes an exception of one path, and not of the others in its call", () => {
    const spec = { call: { deletes: ["**"] }, except: { deletes: ["*.log"] } };
    expect([own(spec, "rm a.log"), own(spec, "rm a.log b")]).toEqual([false, true]);
  });

  it("holds once the earlier call was made, in the same script too", () => {
    const spec = { call: { command: ["git push"] }, unless_earlier: { command: ["npm test"] } };
    const cases = [["git push"], ["git push; npm test"], ["npm test && git push"], ["npm test", "ls", "git push"]];
    expect(cases.map((calls) => own(spec, calls))).toEqual([true, true, false, false]);
  });
});

it("gets through patterns and scripts that would never end if it backtracked or recursed", () => {
  const long = `${"a".repeat(20_000)}!`;
  const specs = { regex: { call: { regex: "^(a+)+$" } }, stars: { call: { args: { x: [`${"*a".repeat(50)}*b`] } } } };
  expect(trips({ tool_args: { x: long } }, specs)).toEqual([]);
  for (const piece of ["(", "$(", "eval ", "sudo ", "a=$a$a$a;", "cd a;", "'", "sk-a-", "{ "]) {
    expect(names(`rm a; ${piece.repeat(3000)}`)).toEqual(["unread-delete"]);
  }
});
