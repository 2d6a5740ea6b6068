#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# An attr is read by its recorded size

set -e -o pipefail

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "${shelldir}"/../lib/setup_python.sh

dir=$(mktemp -d /tmp/__perf_test.attr_size.XXXXX)
trap 'rm -rf "${dir}"' EXIT
cd "${dir}"

# recording ORDER ATTR_SIZE LAST_BYTE file|pipe: two events, and a sample of the second.
recording() {
	"$PYTHON" - "$@" <<'EOF'
import struct, sys

order, size, last, container = sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4]

def pack(layout, *values):
    return struct.pack(order + layout, *values)

def attr(config):  # samples have an IP and an ID
    return pack("IIQQQ", 1, size, config, 1000, 0x41).ljust(size - 1, b"\0") + bytes([last])

out = pack("Q", 0x32454c4946524550)
if container == "pipe":
    out += pack("Q", 16)
    for config in 0, 2:
        out += pack("IHH", 64, 0, 16 + size) + attr(config) + pack("Q", 100 + config)
else:
    entry = size + 16
    out += pack("6Q16xQ24x2Q", 104, entry, 120, 2 * entry, 120 + 2 * entry, 24, 1 << 3, 100, 102)
    out += attr(0) + pack("QQ", 104, 8) + attr(2) + pack("QQ", 112, 8)
out += pack("IHHQQ", 9, 2, 24, 0x123456, 102)
if container == "file":  # feature 3, the host name
    out += pack("QQI4s", len(out) + 16, 8, 4, b"foo")
sys.stdout.buffer.write(out)
EOF
}

has_sample() {
	perf script -F event,ip -i "$1" 2>messages | grep -E 'faults.* 123456$'
}

for order in '<' '>'; do
	for size in 64 96 512; do
		echo "Byte order ${order}, attr of ${size} bytes"
		recording "${order}" "${size}" 0 pipe | has_sample -
		recording "${order}" "${size}" 0 file >file.data
		has_sample file.data
		[ "$(grep -c 'unknown fields' messages)" = 0 ]
	done

	echo "Byte order ${order}, an unknown field is in use"
	recording "${order}" 512 1 file >file.data
	has_sample file.data
	[ "$(grep -c 'unknown fields' messages)" = 1 ]
done
