import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { nkeys } from "nats";
import { beforeEach, expect, it, vi } from "vitest";
import type { NatsOptions } from "../../../src/live/nats/index.js";
import { InputError, RunError } from "../../../src/protocol/errors.js";
import { describeWithNats } from "../../support/nats.js";
import { heartbeat } from "../../support/broker-rig.js";
import { isolate, readNotes, startRig, startServer } from "./support.js";

const SECRET = "hunter2";
let folder: string;

function writeFile(name: string, text: string) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

const serverWith = (config: object) =>
  startServer(["--config", writeFile("server.conf", JSON.stringify(config, null, 1))]);
const signedIn = (url: string, user: string) => url.replace("//", `//${user}@`);
const seedOf = (pair: ReturnType<typeof nkeys.createUser>) => Buffer.from(pair.getSeed()).toString();

async function expectConnects(options: NatsOptions) {
  const rig = await startRig(options);
  expect(await rig.take()).toMatchObject({ sequence: 1 });
  expect([rig.broker.url, rig.broker.description, ...readNotes()].join()).not.toContain(SECRET);
  await rig.close();
  expect(readNotes("nats")).toEqual([]);
}

async function expectRefused(options: NatsOptions, kind: typeof InputError | typeof RunError, why: RegExp) {
  const error = await startRig(options).catch((thrown: unknown) => thrown);
  expect(error).toBeInstanceOf(kind);
  expect(String(error)).toMatch(why);
  expect(String(error)).not.toContain(SECRET);
}

function jwt(issuer: ReturnType<typeof nkeys.createUser>, subject: typeof issuer, nats: object) {
  const claims = { iat: 1, iss: issuer.getPublicKey(), sub: subject.getPublicKey(), nats: { ...nats, version: 2 } };
  const parts = [{ typ: "JWT", alg: "ed25519-nkey" }, claims];
  const text = parts.map((part) => Buffer.from(JSON.stringify(part)).toString("base64url")).join(".");
  return `${text}.${Buffer.from(issuer.sign(Buffer.from(text))).toString("base64url")}`;
}

describeWithNats("signing in", () => {
  beforeEach(() => void (folder = isolate()));

  it("takes a user and password from the URL before the environment", async () => {
    const pass = `${SECRET}/@:#%`;
    const { url } = await startServer(["--user", "tester", "--pass", pass]);
    await expectRefused({ nats: url }, RunError, /refused the credentials/);
    await expectRefused({ nats: signedIn(url, `tester:${SECRET}`) }, RunError, /refused the credentials/);
    vi.stubEnv("NATS_USER", "tester");
    vi.stubEnv("NATS_PASSWORD", pass);
    await expectConnects({ nats: url });
    vi.stubEnv("NATS_PASSWORD", "wrong");
    vi.stubEnv("NATS_CREDS", join(folder, "missing"));
    await expectConnects({ nats: signedIn(url, `tester:${encodeURIComponent(pass)}`) });
    await expectConnects({ nats: "local" });
  });

  it("takes a token", async () => {
    const { url } = await startServer(["--auth", SECRET]);
    await expectConnects({ nats: signedIn(url, SECRET) });
    vi.stubEnv("NATS_TOKEN", SECRET);
    await expectConnects({ nats: url });
  });

  it("takes an nkey's seed", async () => {
    const user = nkeys.createUser();
    const { url } = await serverWith({ authorization: { users: [{ nkey: user.getPublicKey() }] } });
    const nkeyFile = writeFile("user.nk", `\uFEFF${seedOf(user)}\r\n`);
    await expectConnects({ nats: url, credentials: { nkeyFile } });
    vi.stubEnv("NATS_NKEY", nkeyFile);
    await expectConnects({ nats: url });
    await expectRefused(
      { nats: url, credentials: { nkeyFile: writeFile("bad.nk", SECRET) } },
      InputError,
      /not hold an nkey/,
    );
    await expectRefused({ nats: url, credentials: { nkeyFile: SECRET } }, InputError, /--nats-nkey.*ENOENT/);
  });

  it("takes a creds file", async () => {
    const [operator, user] = [nkeys.createOperator(), nkeys.createUser()];
    const [system, account] = [nkeys.createAccount(), nkeys.createAccount()];
    const unlimited = { subs: -1, data: -1, payload: -1 };
    const limits = { ...unlimited, conn: -1, imports: -1, disk_storage: -1, streams: -1, consumer: -1 };
    const { url } = await serverWith({
      operator: writeFile("operator.jwt", jwt(operator, operator, { type: "operator" })),
      system_account: system.getPublicKey(),
      resolver: "MEMORY",
      resolver_preload: {
        [system.getPublicKey()]: jwt(operator, system, { type: "account" }),
        [account.getPublicKey()]: jwt(operator, account, { type: "account", limits }),
      },
    });
    const block = (name: string, text: string) => `-----BEGIN ${name}-----\r\n${text}\r\n------END ${name}------\r\n`;
    const userJwt = block("NATS USER JWT", jwt(account, user, { type: "user", ...unlimited }));
    const credsFile = writeFile("user.creds", `${userJwt}\r\n${block("USER NKEY SEED", seedOf(user))}`);
    await expectConnects({ nats: url, credentials: { credsFile } });
    vi.stubEnv("NATS_CREDS", credsFile);
    await expectConnects({ nats: url });
    await expectRefused(
      { nats: url, credentials: { credsFile: writeFile("bad.creds", SECRET) } },
      InputError,
      /JWT and seed/,
    );
  });

  it("checks the server's certificate, and shows its own", async () => {
    const [tlsCert, tlsKey] = [join(folder, "cert.pem"), join(folder, "key.pem")];
    const request = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
    execFileSync("openssl", [...request.split(" "), "-out", tlsCert, "-keyout", tlsKey], { stdio: "ignore" });
    const { url } = await serverWith({
      tls: { cert_file: tlsCert, key_file: tlsKey, ca_file: tlsCert, verify: true, timeout: 10 },
    });
    await expectConnects({ nats: url, credentials: { tlsCa: tlsCert, tlsCert, tlsKey } });
    await expectRefused({ nats: url, credentials: { tlsCert, tlsKey } }, RunError, /TLS failed/);
    await expectRefused({ nats: url, credentials: { tlsCa: tlsCert } }, RunError, /--nats-cert/);
    await expectRefused({ nats: url, credentials: { tlsCert } }, InputError, /both/);
    vi.stubEnv("NATS_CA", tlsCert);
    vi.stubEnv("NATS_CERT", tlsCert);
    vi.stubEnv("NATS_KEY", tlsKey);
    await expectConnects({ nats: url.replace("nats:", "tls:") });
  });

  it("never falls back from tls:// to plain text", async () => {
    await expectRefused({ nats: (await startServer()).url.replace("nats:", "tls:") }, RunError, /does not offer TLS/);
  });

  it("names the subject that the user may not use", async () => {
    const user = (name: string, permissions: object) => ({ user: name, password: SECRET, permissions });
    const deny = { deny: ["drill.genbrain.agents.>"] };
    const users = [user("deaf", { subscribe: deny }), user("mute", { publish: deny })];
    const { url } = await serverWith({ authorization: { users } });
    await expectRefused(
      { nats: signedIn(url, `deaf:${SECRET}`), prefix: "drill" },
      RunError,
      /drill\.genbrain\.agents/,
    );
    const rig = await startRig({ nats: signedIn(url, `mute:${SECRET}`), prefix: "drill" });
    rig.bus.sendTelemetry(heartbeat(0));
    await expect(rig.pass(0)).rejects.toThrow("may not publish to drill.genbrain.agents.cto.heartbeat");
  });

  it("needs no more permissions than the manual lists", async () => {
    const permissions = {
      publish: ["drill.>", "$JS.API.>", "$JS.ACK.>", "$KV.DRILL_AGENT_STATE.>"],
      subscribe: ["drill.>", "_INBOX.>", "$JS.EVENT.ADVISORY.CONSUMER.MAX_DELIVERIES.>"],
    };
    const { url } = await serverWith({ authorization: { users: [{ user: "tester", password: SECRET, permissions }] } });
    const rig = await startRig({ nats: signedIn(url, `tester:${SECRET}`), prefix: "drill" }, { max_deliver: 1 });
    rig.store.put("key", await rig.take());
    rig.pull();
    await rig.pass(31);
    expect([rig.exhausted.length, await rig.get("key")]).toMatchObject([1, { sequence: 1 }]);
  });
});

it.each([
  "locl",
  `http://tester:${SECRET}@127.0.0.1:1`,
  `nats://tester:${SECRET}/x@127.0.0.1:1`,
  `nats://127.0.0.1:1#${SECRET}@127.0.0.1:1`,
  `nats://tester:${SECRET}%@127.0.0.1:1`,
  `nats://${SECRET}@127.0.0.1:1,nats://127.0.0.1:2`,
])("says what is wrong with the address %s, and does not repeat it", (nats) =>
  expectRefused({ nats }, InputError, /URL/),
);
