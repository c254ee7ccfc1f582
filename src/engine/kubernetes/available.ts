// Which clusters this machine can give. Kept apart from the Kubernetes client, which is slow to import.
import { findProgram } from "../programs.js";

export const CONTROL_PLANE_PROGRAMS = ["etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler"] as const;

export function hasKind(): boolean {
  return findProgram("kind") !== undefined;
}

export function hasLocalControlPlane(): boolean {
  return CONTROL_PLANE_PROGRAMS.every((name) => findProgram(name) !== undefined);
}
