#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The junk-padded build ID of a legacy file matches its binary

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc perf:libelf

program hot -Wl,--build-id=0x0123456789abcdef0123456789abcdef
fixture 'rec.file()' <<'EOF'
rec = Builder(rec.order, attr_size=72, legacy=True)
rec.event()
cover("prog")
rec.build_id(os.path.abspath("prog"), "0123456789abcdef0123456789abcdef04000000", sized=False)
EOF
has ' hot ' perf script -F ip,sym
