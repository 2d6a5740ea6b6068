#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf script keeps the buffering that stdbuf asks for

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs stdbuf
export ASAN_OPTIONS=${ASAN_OPTIONS}:verify_asan_link_order=0

# first_line CONTAINER MODE: of a sample on stdout and a later warning on stderr
first_line() {
	fixture "rec.$1()" <<-'EOF'
	rec.event()
	rec.sample(ip=0x1234)
	rec.record(LOST, rec.u64s([101, 1]) + rec.sample_id())
	EOF
	stdbuf -o"$2" perf script -F ip -i perf.data 2>&1 | sed -n 1p
}

# stdbuf has no hold on a static perf, so compare with a stream, which gets no buffer.
for mode in L 0; do
	first_line file ${mode} >of-file
	first_line pipe ${mode} >of-pipe
	diff of-file of-pipe
done
