#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf data convert --to-json fails on a full disk

dir=$(mktemp -d /tmp/__perf_test.json_full.XXXXX)
trap 'rm -rf "$dir"' EXIT

perf record -B --no-bpf-event -e cpu-clock:u -o "$dir/perf.data" true || exit 2
perf data convert -f -i "$dir/perf.data" --to-json "$dir/out.json" || exit 1
! perf data convert -f -i "$dir/perf.data" --to-json /dev/full 2>"$dir/said" &&
	grep "/dev/full: can't write" "$dir/said"
