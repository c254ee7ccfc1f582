#!/bin/sh
# An older Node fails much later, and with a message that does not name the cause.
set -eu

found="$(node --version 2>/dev/null || echo none)"
case "$found" in
  none | v[0-9].* | v1[0-9].* | v20.[0-9].* | v20.1[0-8].*)
    echo "fleet-chaos needs Node 20.19 or later, and found $found. Get one from https://nodejs.org." >&2
    exit 1
    ;;
esac
