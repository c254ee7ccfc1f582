#!/bin/sh
# Gets Chromium for the tests of the pages, unless there is one already.
set -eu

has() {
  command -v "$1" >/dev/null 2>&1
}

# The places where test/support/browser.ts looks.
for browser in ${FLEET_CHAOS_BROWSER:+"$FLEET_CHAOS_BROWSER"} chromium chromium-browser google-chrome; do
  if has "$browser"; then exit 0; fi
done

install() {
  DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends chromium
}

reason=
if [ "$(id -u)" = 0 ] && has apt-get; then
  # One broken source fails the update, but need not be the one that has the package.
  if log="$({ install || { apt-get update || true; install; }; } 2>&1)"; then
    echo "Installed $(chromium --version 2>/dev/null)."
    exit 0
  fi
  reason="$(printf '%s\n' "$log" | tail -n 1)"
fi

echo "The tests of the pages need a browser${reason:+ ($reason)}: install the chromium package, or set FLEET_CHAOS_BROWSER to the path of a Chromium or Chrome." >&2
exit 1
