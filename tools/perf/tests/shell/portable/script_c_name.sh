#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A C function's name is not demangled as a type

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc perf:libelf

program w
fixture 'rec.file()' <<'EOF'
rec.event()
cover("prog")
EOF
has ' w ' perf script -F ip,sym
lacks wchar_t
