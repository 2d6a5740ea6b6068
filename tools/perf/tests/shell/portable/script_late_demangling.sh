#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf script: a name is demangled when it is hit, and aliases are chosen by that name

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc perf:libelf

# The first alias has the longer mangled name, and the second the longer real one.
cat >lib.s <<'EOF'
.text
.type _ZN1a17h0123456789abcdefE, %function; _ZN1a17h0123456789abcdefE:
.type _RNvC5crate6longer, %function; _RNvC5crate6longer: .zero 16
.size _ZN1a17h0123456789abcdefE, 16; .size _RNvC5crate6longer, 16
.type _RNvC5crate6unseen, %function; _RNvC5crate6unseen: .zero 16
.type _Z_not_mangled, %function; _Z_not_mangled: .zero 16
EOF
cc -shared -nostdlib lib.s -o lib.so

fixture 'rec.file()' <<'EOF'
rec.event()
cover("lib.so")
EOF

has ' crate::longer .* crate::unseen .* _Z_not_mangled ' perf script -F ip,sym
lacks '_RNv|_ZN'
has ' _ZN1a17h0123456789abcdefE .* _RNvC5crate6unseen ' perf script -F ip,sym --no-demangle
has ' crate::unseen' perf report --stdio --symbols crate::unseen
