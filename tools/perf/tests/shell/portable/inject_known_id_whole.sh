#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf inject --known-build-ids keeps the whole ID

set -e -o pipefail

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "${shelldir}"/../lib/setup_python.sh

dir=$(mktemp -d /tmp/__perf_test.known_id.XXXXX)
trap 'rm -rf "${dir}"' EXIT
cd "${dir}"

# Two programs that are not on this machine, with a sample in each.
"$PYTHON" - >in.data <<'EOF'
import struct, sys

def record(kind, body):
    return struct.pack("=IHH", kind, 2, 8 + len(body)) + body

attr = struct.pack("=IIQQQ", 1, 64, 0, 1000, 3).ljust(80, b"\0")  # samples have IP and TID
data = b""
for start, name in (0x10000, b"/absent/sha1"), (0x20000, b"/absent/md5"):
    data += record(1, struct.pack("=IIQQQ16s", 7, 7, start, 0x1000, 0, name))
    data += record(9, struct.pack("=QII", start + 16, 7, 7))
header = struct.pack("=7Q48x", 0x32454c4946524550, 104, 80, 104, 80, 184, len(data))
sys.stdout.buffer.write(header + attr + data)
EOF

sha1=0123456789abcdef0123456789abcdef01234567
md5=fedcba9876543210fedcba9876543210

perf --buildid-dir "${dir}/cache" inject -b -i in.data -o out.data \
	--known-build-ids "${sha1} /absent/sha1, ${md5} /absent/md5"
perf buildid-list -i out.data | tee list
grep -Eqx "${sha1} +/absent/sha1" list
grep -Eqx "${md5} +/absent/md5" list
