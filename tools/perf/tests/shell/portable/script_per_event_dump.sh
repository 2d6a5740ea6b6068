#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Each event has a dump file of its own, whatever its name

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

for form in file pipe; do
	fixture "rec.${form}()" <<-'EOF'
	events = [rec.event("cpu-clock/call-graph=fp/u"), rec.event("page-faults", config=2)]
	rec.sample(events[0], ip=1)
	rec.sample(events[1], ip=2)
	EOF
	perf script --per-event-dump -F ip
	[ "$(cat ./*.dump | sort | xargs)" = "1 2" ]
	rm ./*.dump
done

fixture 'rec.file()' <<'EOF'
rec.sample(rec.event("cpu/cycles/"), ip=7)
rec.sample(rec.event("cpu/cycles/"), ip=8)
EOF
perf script --per-event-dump -F ip
shows '7 8' cat perf.data.cpu_cycles_.dump perf.data.cpu_cycles_.2.dump
