#!/bin/sh
# Gets nats-server from the package manager, unless there is one already. On Debian and Ubuntu it is unpacked into
# .tools/bin, which needs no root and changes nothing outside this folder.
set -eu

bin="$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)/.tools/bin"

has() {
  command -v "$1" >/dev/null 2>&1
}

# The places where src/engine/programs.ts looks.
if [ -x "$bin/nats-server" ] || has nats-server || [ -x /usr/sbin/nats-server ]; then
  exit 0
fi

work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM

# For when the system's package lists are empty or stale. The system's hooks would clean its cache, so they are dropped.
download_with_own_lists() {
  mkdir -p lists/partial cache/archives/partial
  cat >apt.conf <<CONF
Dir::State::Lists "$work/lists";
Dir::Cache "$work/cache";
Acquire::Languages "none";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
CONF
  # One broken source fails the update, but need not be the one that has the package.
  apt-get -c apt.conf update || true
  apt-get -c apt.conf download nats-server
}

from_apt() {
  cd "$work" &&
    { apt-get download nats-server || download_with_own_lists; } &&
    dpkg -x nats-server_*.deb unpacked &&
    mkdir -p "$bin" &&
    cp unpacked/usr/*bin/nats-server "$bin/nats-server.$$" &&
    mv "$bin/nats-server.$$" "$bin/nats-server"
}

from_brew() {
  brew install nats-server && mkdir -p "$bin" && ln -sf "$(brew --prefix nats-server)/bin/nats-server" "$bin/nats-server"
}

if { { has apt-get && has dpkg && from_apt; } || { has brew && from_brew; }; } >"$work/log" 2>&1; then
  echo "Put $("$bin/nats-server" --version) in .tools/bin."
  exit 0
fi

reason="$(tail -n 1 "$work/log")"
echo "Could not get nats-server${reason:+ ($reason)}: install the nats-server package, or put a release from https://nats.io/download on your PATH." >&2
exit 1
