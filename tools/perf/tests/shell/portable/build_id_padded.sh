#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A zero-padded build ID equals its short form, and finds its binary

set -e -o pipefail

shelldir=$(dirname "$0")
# shellcheck source=../lib/setup_python.sh
. "${shelldir}"/../lib/setup_python.sh

dir=$(mktemp -d /tmp/__perf_test.padded.XXXXX)
trap 'rm -rf "${dir}"' EXIT
cd "${dir}"

command -v cc >/dev/null && perf check feature -q libelf || exit 2

# recording ID SIZE: samples all over the SIZE bytes of ./prog, whose ID is recorded as ID.
recording() {
	"$PYTHON" - "${dir}/prog" "$@" <<'EOF'
import struct, sys

path, build_id, size = sys.argv[1].encode(), bytes.fromhex(sys.argv[2]), int(sys.argv[3])
pid = 5000000  # above any limit: perf would look into the mounts of a live process

def record(kind, body, misc=2):
    return struct.pack("=IHH", kind, misc, 8 + len(body)) + body

out = struct.pack("=QQ", 0x32454c4946524550, 16)
out += record(64, struct.pack("=IIQQQ32x", 1, 64, 0, 1000, 3))  # samples have IP and TID
out += record(67, struct.pack("=i20sB3x132s", -1, build_id, len(build_id), path), misc=0x8002)
out += record(1, struct.pack("=IIQQQ128s", pid, pid, 0x10000, size, 0, path))
for offset in range(0, size, 8):
    out += record(9, struct.pack("=QII", 0x10000 + offset, pid, pid))
sys.stdout.buffer.write(out)
EOF
}

# build ID
build() {
	echo 'int main(int argc, char **argv) { return argv[argc - 1][0]; }' |
		cc -Wl,--build-id=0x"$1" -o prog -x c -
	size=$(wc -c <prog)
}

# has_names ID OPTION...
has_names() {
	recording "$1" "${size}" >perf.data
	perf --buildid-dir "${dir}/cache" script -F ip,sym "${@:2}" | grep -cw main
}

for short in 0123456789abcdef0123456789abcdef fedcba9876543210; do
	padded=$(printf %-40s "${short}" | tr ' ' 0)

	echo "${short} equals a binary's padded ID"
	build "${padded}"
	has_names "${short}"

	echo "${padded} equals a binary's short ID"
	build "${short}"
	has_names "${padded}"

	echo "It finds the binary in a .build-id directory"
	debug=root/usr/lib/debug/.build-id/${short:0:2}/${short:2}.debug
	install -D prog "${debug}"
	has_names "${padded}" --symfs "${dir}/root"

	echo "It finds the binary in the cache"
	perf --buildid-dir "${dir}/cache" buildid-cache -a prog
	rm prog
	has_names "${padded}"
	[ "$(has_names "${padded%0}1")" = 0 ]
done
