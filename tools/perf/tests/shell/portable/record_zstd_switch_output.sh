#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf record -z --switch-output writes files that open

set -e

perf check feature -q zstd || exit 2

dir=$(mktemp -d /tmp/__perf_test.switch_output.XXXXX)
trap 'rm -rf "$dir"' EXIT
record=(perf record -q -B -N --no-bpf-event -e cpu-clock:u -z)

"${record[@]}" -o "$dir/probe" true || exit 2

# The workload is a child of perf record, and asks it for the switch.
# shellcheck disable=SC2016
"${record[@]}" -o "$dir/perf.data" --switch-output=signal -- \
	sh -c 'perf test -w noploop 0.1; kill -USR2 $PPID; perf test -w noploop 0.3'

files=("$dir"/perf.data.*)
[ ${#files[@]} = 2 ]
for file in "${files[@]}"; do
	perf script -F ip -i "$file" > "$dir/samples"
	[ -s "$dir/samples" ]
done
