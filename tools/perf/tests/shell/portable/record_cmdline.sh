#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A recording has the arguments of the command that made it

set -e -o pipefail

dir=$(mktemp -d /tmp/__perf_test.cmdline.XXXXX)
trap 'rm -rf "${dir}"' EXIT
data=${dir}/perf.data

# has_arguments OUTPUT ARGUMENT...: run perf, with its standard output going to OUTPUT.
has_arguments() {
	perf "${@:2}" >"$1" 2>/dev/null
	perf report --header-only -i "${data}" | grep '^# cmdline' | grep -F -- " ${*:2}"
}

perf record -B --no-bpf-event -e cpu-clock:u -o "${data}" true 2>/dev/null || exit 2

has_arguments /dev/null record -B --no-bpf-event -e cpu-clock:u -o "${data}" -- true one
has_arguments "${data}" record -B --no-bpf-event -e cpu-clock:u -o - true two
has_arguments /dev/null stat record -e cpu-clock:u -o "${data}" true three
