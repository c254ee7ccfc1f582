#!/bin/sh
# Gets nats-server from the package manager, unless there is one already.
set -eu
. "$(dirname -- "$0")/get-program.sh"

get_program nats-server nats-server https://nats.io/download
