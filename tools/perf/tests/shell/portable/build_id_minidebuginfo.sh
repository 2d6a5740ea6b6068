#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# MiniDebugInfo is read from the cached binary

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc objcopy xz perf:libelf perf:lzma

id=0123456789abcdef0123456789abcdef01234567
program hot -Wl,--build-id=0x${id}
objcopy --only-keep-debug prog names
xz names
objcopy --strip-all --add-section .gnu_debugdata=names.xz prog
fixture 'rec.file()' <<EOF
rec.event()
cover("prog", build_id="${id}")
EOF
perf buildid-cache -a prog
rm prog
has ' hot ' perf script -F ip,sym
