import { existsSync } from "node:fs";
import { z } from "zod";
import { RunError } from "../../protocol/errors.js";
import type { Leftover } from "../leftovers.js";
import { Api, readKubeconfig } from "./api.js";
import { removeKindClusterOf } from "./kind.js";
import { removeNamespace } from "./namespace.js";

const run = z.string().regex(/^[0-9a-f]+$/);
const namespaceNote = z.object({
  what: z.literal("namespace"),
  run,
  namespace: z.string(),
  kubeconfig: z.string(),
  context: z.string(),
});
const note = z.discriminatedUnion("what", [namespaceNote, z.object({ what: z.literal("kind-cluster"), run })]);

export type NamespaceNote = z.infer<typeof namespaceNote>;

/** Removes what a run noted, if it still carries that run's id. Says what it removed: nothing, if it was gone. */
export async function removeLeftover(leftover: Leftover): Promise<string | undefined> {
  const parsed = note.safeParse(leftover);
  if (!parsed.success) throw new RunError("This version does not understand the note of a Kubernetes leftover.");
  if (parsed.data.what === "kind-cluster") return removeKindClusterOf(parsed.data.run);

  const { run, namespace, kubeconfig, context } = parsed.data;
  if (!existsSync(kubeconfig)) {
    return `the note of namespace ${namespace}, whose kubeconfig is gone. If its cluster still exists, delete it there`;
  }
  const api = new Api(readKubeconfig(kubeconfig, context), new AbortController().signal);
  return (await removeNamespace(api, namespace, run)) ? `namespace ${namespace} on ${api.address}` : undefined;
}
