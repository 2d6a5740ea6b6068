#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# stackcollapse weighs samples by their periods

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs perf:libpython

# samples PERIOD: three samples of period 1000 in one thread, and one of PERIOD in another
samples() {
	fixture 'rec.file()' <<-EOF
	rec.event(sample_type=IP | TID | TIME | PERIOD)
	rec.comm(100, "dense")
	rec.comm(200, "sparse")
	for _ in range(3):
	    rec.sample(pid=100, period=1000)
	rec.sample(pid=200, period=$1)
	EOF
}

samples 1000
shows 'dense;[unknown] 3 sparse;[unknown] 1' perf script report stackcollapse
samples 3001
shows 'dense;[unknown] 3000 sparse;[unknown] 3001' perf script report stackcollapse
