#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf inject --aslr says which samples it drops

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

# drops KIND FIELDS: samples with these fields are left out, with one warning.
drops() {
	fixture 'rec.file()' <<-EOF
	rec.event(sample_type=IP | TID | TIME | $2)
	rec.comm(100, "prog")
	for _ in range(3): rec.sample(raw=bytes(4), stack=bytes(8), aux=bytes(8))
	EOF
	has "Dropping $1" perf inject --aslr -i perf.data -o out.data
	lacks 'Dropping.*Dropping'
	has 'Aggregated stats' perf report --stats -i out.data
	lacks 'SAMPLE events: [1-9]'
}

drops raw RAW
drops 'stack user' STACK_USER
drops 'physical address' PHYS_ADDR
drops aux AUX
