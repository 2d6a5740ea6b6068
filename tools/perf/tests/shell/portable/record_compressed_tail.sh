#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf record -z leaves nothing in the compressor

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs perf:zstd
perf record -o perf.data -NB --no-bpf-event -e cpu-clock:u --call-graph dwarf true || exit 2

# A struct that is passed by value puts random bytes on the stack, which don't compress.
cat >noise.py <<'EOF'
import ctypes, os

class Noise(ctypes.Structure):
    _fields_ = [("bytes", ctypes.c_char * 32768)]

zeros = bytes(1 << 24)
for _ in range(40):
    noise = Noise.from_buffer_copy(os.urandom(32768))
    ctypes.CDLL(None).memchr(zeros, 1, ctypes.c_size_t(len(zeros)), noise)
os._exit(0)
EOF

# The process's EXIT is the last record, and so the first to be lost.
for _ in 1 2 3 4; do
	perf record -o perf.data -NBz --no-bpf-event -e cpu-clock:u -F 1000 \
		--call-graph dwarf,32768 "$PYTHON" -S noise.py
	has 'EXIT events: [1-9]' perf report --stats
done
