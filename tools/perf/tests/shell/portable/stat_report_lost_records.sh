#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A recording of perf stat that has lost a map or its config is refused

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

# without TYPE: a recording that lacks the record of that type.
without() {
	fixture 'rec.file()' <<-EOF
	rec.event("page-faults", config=2, sample_type=IDENTIFIER, sample_id_all=0)
	rec.features[19] = b""  # HEADER_STAT
	records = {
	    THREAD_MAP: rec.pack("QQ16s", 1, 100, b"prog"),
	    CPU_MAP: pad(rec.pack("HHh", 0, 1, -1)),
	    STAT_CONFIG: rec.u64s([3, 0, 1, 1, 0, 2, 1]),
	    STAT: rec.pack("QiI3Q", 101, -1, 0, 300, 1000, 1000),
	    STAT_ROUND: rec.u64s([1, 1000]),
	}
	del records[$1]
	for kind, body in records.items():
	    rec.record(kind, body)
	EOF
}

for map in THREAD_MAP CPU_MAP; do
	without ${map}
	fails perf stat report
	grep -q 'no map of CPUs or threads' output
	fails perf script
	grep -q 'no map of CPUs or threads' output
done

without STAT_CONFIG
fails perf stat report
grep -q 'no usable STAT_CONFIG' output
has ' 300 .* page-faults' perf script
