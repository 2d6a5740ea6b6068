#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A recording of perf sched stats, which has no event, is sound

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs perf:libtraceevent

# recording [CODE]: two snapshots of one CPU, and what CODE adds.
recording() {
	fixture 'rec.file()' <<-EOF
	NRCPUS, CPU_DOMAIN_INFO, SCHEDSTAT_CPU = 7, 32, 85
	rec.features[NRCPUS] = rec.pack("II", 1, 1)
	rec.features[CPU_DOMAIN_INFO] = rec.pack("4I", 17, 0, 0, 0)
	for time, count in (100, 1000), (200, 1042):
	    rec.record(SCHEDSTAT_CPU, rec.pack("QIH2x6I3Q", time, 0, 17, *[count] * 9))
	${1:-}
	EOF
}

recording
has 'Verdict: sound' perf data check -i perf.data
perf inject -i perf.data -o - | perf inject -i - -o injected
perf data convert -i perf.data --to-perf converted
perf inject --itrace -i perf.data -o decoded
perf inject --aslr -i perf.data -o remapped
for file in perf.data injected converted decoded remapped; do
	has 'yld_count : 42 ' perf sched stats report -C 0 -i "${file}"
done

recording 'rec.record(9, bytes(32))'
fails perf script
grep -q 'no event has been described' output
