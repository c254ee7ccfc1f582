// One game day, played over HTTP with a release's requests. Both the samples' writer and the test play it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const GAMEDAY = "gameday written/small.yaml --duration 12h --seed 9 --speed 120 --wait --out gameday".split(" ");
export const LINKS = /(http\S+\/host\?token=\w+)[^]*?(http\S+\/\?token=\w+)\s/;

/** Gives the answers by path, and throws at the first that is not 200. */
export async function play(samples, links) {
  const { playing, ending, afterwards } = JSON.parse(readFileSync(join(samples, "requests.json"), "utf8"));
  const send = (role, path, body) => {
    const { origin, searchParams } = new URL(links[role]);
    const headers = { Authorization: `Bearer ${searchParams.get("token")}`, "Content-Type": "application/json" };
    return fetch(origin + path, { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) });
  };
  const answers = {};
  async function sendAll(requests) {
    for (const [role, path, body] of requests) {
      const response = await send(role, path, body);
      answers[path] = await response.text();
      if (response.status !== 200) throw new Error(`${path} gave ${response.status}: ${answers[path]}`);
    }
  }
  const hasReported = ({ t, agents: [agent] }) => t >= 70 && agent.step && agent.status && agent.inbox;

  await sendAll(playing);
  while (!hasReported(await (await send("responder", "/api/fleet")).json())) await sleep(50);
  await sendAll(ending);
  while ((await send("responder", "/report.html")).status === 409) await sleep(50);
  await sendAll(afterwards);
  return answers;
}
