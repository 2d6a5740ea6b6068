#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A JIT map names code that runs from a memfd

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

printf '10000 100 from_memfd\n20000 100 from_named\n30000 100 no_jit\n' >/tmp/perf-$$.map
trap 'rm -rf "${HOME}" /tmp/perf-$$.map' EXIT
fixture 'rec.file()' <<EOF
rec.event()
rec.mmap2($$, 0x10000, 0x1000, "/memfd:doublemapper (deleted)", pgoff=0x2000, flags=1)
rec.mmap2($$, 0x20000, 0x1000, "[anon:code]")
rec.mmap2($$, 0x30000, 0x1000, "/memfd:library (deleted)")
for ip in 0x10004, 0x20004, 0x30004:
    rec.sample(pid=$$, ip=ip)
EOF
has '10004 from_memfd 20004 from_named 30004 \[unknown\]' perf script -F ip,sym
