#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The memory for a compressed stream does not grow with it

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs perf:zstd

# peak_mb SAMPLES: the memory that it takes to read so many samples of 50 KB.
peak_mb() {
	fixture 'rec.pipe(COMPRESSED2, data=rec.data(COMPRESSED2, chunk=400000))' <<-EOF
	rec.event(sample_type=IP | TID | TIME | RAW)
	for _ in range($1): rec.sample(raw=bytes(50000)); rec.finished_round()
	EOF
	"$PYTHON" - <<-EOF
	import resource, subprocess
	assert len(subprocess.check_output("perf script -F tid -i perf.data".split()).split()) == $1
	print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)
	EOF
}

# A sanitizer would keep what is freed.
export ASAN_OPTIONS=${ASAN_OPTIONS}:quarantine_size_mb=1
short=$(peak_mb 100)
long=$(peak_mb 2100)
echo "${short} MB for 5 MB of samples, and ${long} MB for 105 MB"
((long - short < 50))
