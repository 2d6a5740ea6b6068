#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A legacy file or pipe is recognised in either byte order

set -e -o pipefail

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "${shelldir}"/../lib/setup_python.sh

dir=$(mktemp -d /tmp/__perf_test.legacy.XXXXX)
trap 'rm -rf "${dir}"' EXIT
cd "${dir}"

# recording ORDER ATTR_SIZE file|pipe: one sample, under the magic PERFFILE.
recording() {
	"$PYTHON" - "$@" <<'EOF'
import struct, sys

order, size, container = sys.argv[1], int(sys.argv[2]), sys.argv[3]

def pack(layout, *values):
    return struct.pack(order + layout, *values)

attr = pack("IIQQQ", 1, size, 0, 1000, 1).ljust(size, b"\0")  # samples have an IP
sample = pack("IHHQ", 9, 2, 16, 0x123456)
if container == "pipe":
    rest = pack("QIHH", 16, 64, 0, 8 + size) + attr
else:
    rest = pack("6Q48x", 104, size + 16, 104, size + 16, 120 + size, 16) + attr + bytes(16)
sys.stdout.buffer.write(b"PERFFILE" + rest + sample)
EOF
}

for order in '<' '>'; do
	for size in 64 72 112 128; do
		echo "Byte order ${order}, attr of ${size} bytes"
		recording "${order}" "${size}" file >file.data
		perf script -F ip -i file.data | grep -w 123456
		recording "${order}" "${size}" pipe | perf script -F ip -i - | grep -w 123456
	done
done
