#!/bin/sh
# Gets promtool, which checks a game day's /metrics in the tests, unless there is one already.
set -eu
. "$(dirname -- "$0")/get-program.sh"

get_program promtool prometheus https://prometheus.io/download
