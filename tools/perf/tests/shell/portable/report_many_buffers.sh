#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The samples of many buffers are sorted by time, and equal times by their place in the file

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

fixture 'rec.file()' <<'EOF'
rec.event()
for start in 0, 30:
    for buffer in range(200):
        for step in range(start, start + 40):
            rec.sample(pid=1000 + buffer + 10 * start, time=(100 + step) * 10 ** 9)
    rec.finished_round()
EOF
sorted() {
	perf script -F tid,time "$@" | awk '{ print $2, $1 }' | LC_ALL=C sort -c -u &&
		perf script -F tid "$@" | wc -l
}
shows 16000 sorted
