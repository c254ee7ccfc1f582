import { createKindCluster, deleteKindCluster } from "../../live/kubernetes/kind.js";
import { EXIT } from "../shared/exit-codes.js";

export async function cluster(direction: "up" | "down"): Promise<number> {
  if (direction === "up") {
    const kubeconfig = await createKindCluster((line) => console.error(line));
    console.log(`The kind cluster is up, and runs with --cluster kind will use it. Its kubeconfig is ${kubeconfig}`);
  } else {
    console.log((await deleteKindCluster()) ? "Deleted the kind cluster." : "There is no kind cluster of ours.");
  }
  return EXIT.pass;
}
