// Removes the namespace or kind cluster that a killed run left behind.
import { existsSync } from "node:fs";
import { z } from "zod";
import { RunError } from "../../protocol/errors.js";
import type { Leftover } from "../leftovers.js";
import { KubernetesApi, readKubeconfig } from "./api.js";
import { removeRunCluster } from "./kind.js";
import { removeNamespace } from "./namespace.js";

const runIdSchema = z.string().regex(/^[0-9a-f]+$/);
const namespaceNoteSchema = z.object({
  what: z.literal("namespace"),
  run: runIdSchema,
  namespace: z.string(),
  kubeconfig: z.string(),
  context: z.string(),
});
const noteSchema = z.discriminatedUnion("what", [
  namespaceNoteSchema,
  z.object({ what: z.literal("kind-cluster"), run: runIdSchema }),
]);

export type NamespaceNote = z.infer<typeof namespaceNoteSchema>;

/** Removes a noted resource if it still has that run's id. Describes what it removed, or returns undefined. */
export async function removeLeftover(leftover: Leftover): Promise<string | undefined> {
  const parsed = noteSchema.safeParse(leftover);
  if (!parsed.success) throw new RunError("This version does not understand the note of a Kubernetes leftover.");
  if (parsed.data.what === "kind-cluster") return removeRunCluster(parsed.data.run);

  const { run: runId, namespace, kubeconfig, context } = parsed.data;
  if (!existsSync(kubeconfig)) {
    return `the note of namespace ${namespace}, whose kubeconfig is gone. If its cluster still exists, delete it there`;
  }
  const api = new KubernetesApi(readKubeconfig(kubeconfig, context), new AbortController().signal);
  return (await removeNamespace(api, namespace, runId)) ? `namespace ${namespace} on ${api.address}` : undefined;
}
