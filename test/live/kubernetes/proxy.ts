import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";

/** Writes a changed copy of a local control plane's kubeconfig beside it. */
export function copyKubeconfig(kubeconfig: string, name: string, change: { server?: string; token?: string }): string {
  const config = JSON.parse(readFileSync(kubeconfig, "utf8"));
  if (change.server !== undefined) config.clusters[0].cluster.server = change.server;
  if (change.token !== undefined) config.users[0].user.token = change.token;
  writeFileSync(`${kubeconfig}-${name}`, JSON.stringify(config));
  return `${kubeconfig}-${name}`;
}

/** A proxy to a test's apiserver, which the test can cut off. */
export async function startProxy(kubeconfig: string) {
  const target = new URL(JSON.parse(readFileSync(kubeconfig, "utf8")).clusters[0].cluster.server);
  const sockets = new Set<Socket>();
  let open = true;
  const server = createServer((client) => {
    if (!open) return void client.destroy();
    const upstream = connect(Number(target.port), "127.0.0.1");
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ] as const) {
      sockets.add(from);
      from.pipe(to);
      from.on("error", () => to.destroy());
      from.on("close", () => {
        sockets.delete(from);
        // Unread data would keep the socket open.
        to.unpipe().resume();
      });
    }
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  const cut = () => {
    open = false;
    for (const socket of sockets) socket.destroy();
  };
  return {
    kubeconfig: copyKubeconfig(kubeconfig, `proxy-${port}`, { server: `https://127.0.0.1:${port}` }),
    connections: () => sockets.size / 2,
    cut,
    mend: () => void (open = true),
    close: () => (cut(), void server.close()),
  };
}
