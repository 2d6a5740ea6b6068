#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A JIT map is read as runtimes write it, and reused addresses list their candidates

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

map=/tmp/perf-$$.map
trap 'rm -rf "${HOME}" "${map}"' EXIT

# names OFFSET...: the name at each offset in JIT memory, on one line
names() {
	fixture 'rec.file()' <<-EOF
	rec.event()
	rec.mmap2($$, 0x10000, 0x1000, "//anon")
	[rec.sample(pid=$$, ip=0x10000 + int(at, 16)) for at in "$*".split()]
	EOF
	perf script -F ip,sym 2>warning | sed -E 's/^ *[0-9a-f]+ //' | paste -sd,
}

printf '\xef\xbb\xbf10000 10 f\r\n0x0000000000010010 0x10 int A.b(int)\n\nof a regex\n' >"${map}"
printf '10020\t 10  tab\n10020 0 empty\n10030 ffffffffffffffff wraps\n10030 10 last' >>"${map}"
[ "$(names 4 14 24 34 44)" = 'f,int A.b(int),tab,last,[unknown]' ]
[ ! -s warning ]

cat >"${map}" <<'EOF'
10000 40 old
10020 40 new
10030 8 old
10100 10 again
10100 20 again
10108 10 again
EOF
[ "$(names 104 10c 11c)" = again,again,again ]
[ ! -s warning ]
[ "$(names 4 24 34 3c 44 60)" = \
  'old,[one of: new | old],[one of: old | new],[one of: new | old],new,[unknown]' ]
[ "$(grep -c '^3 samples are at addresses' warning)" = 1 ]
grep -q jitdump warning
