#!/bin/sh
# Installs the programs of the local control plane under .tools/, unless they are all found already.
set -eu

tools="$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)/.tools"
programs="etcd kube-apiserver kube-controller-manager kube-scheduler kubectl"

missing=""
for program in $programs; do
  [ -x "$tools/bin/$program" ] || command -v "$program" >/dev/null || missing="$missing $program"
done
[ -n "$missing" ] || exit 0

installer=""
for candidate in micromamba mamba conda; do
  if command -v "$candidate" >/dev/null; then
    installer="$candidate"
    break
  fi
done
if [ -z "$installer" ]; then
  echo "The local control plane needs$missing: put them on PATH, or install micromamba and run this again." >&2
  exit 1
fi

echo "Installing Kubernetes 1.34 and etcd from conda-forge into .tools/ with $installer, once. It can take a few minutes." >&2
mkdir -p "$tools/bin"
# An install that was interrupted leaves a folder that the installers refuse to use.
rm -rf "$tools/kubernetes"
log="$tools/install-kubernetes.log"
if ! "$installer" create --yes --quiet --prefix "$tools/kubernetes" --override-channels --channel conda-forge \
  "kubernetes-server=1.34" "kubernetes-client=1.34" etcd >"$log" 2>&1; then
  echo "$installer could not install the control plane (see $log): put$missing on PATH instead." >&2
  exit 1
fi
for program in $programs; do
  ln -sf "../kubernetes/bin/$program" "$tools/bin/$program"
done
