#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A debuglink is followed to /usr/lib/debug under --symfs

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc objcopy perf:libelf

program hot -Wl,--build-id
fixture 'rec.file()' <<'EOF'
rec.event()
cover("prog")
EOF
mkdir -p "root${PWD}" "root/usr/lib/debug${PWD}"
objcopy --only-keep-debug prog "root/usr/lib/debug${PWD}/names"
objcopy --strip-all --add-gnu-debuglink="root/usr/lib/debug${PWD}/names" prog "root${PWD}/prog"
rm prog
has ' hot ' perf script -F ip,sym --symfs "${PWD}/root"
