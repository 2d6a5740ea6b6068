#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf annotate --stdio shows the source

set -e
dir=$(mktemp -d)
trap 'rm -rf "$dir"' EXIT
cd "$dir"
export HOME=$dir

cat >a.c <<'END'
int main(void)
{
	for (volatile int i = 0; i < 100000000; i++); /* the hot line */
}
END
command -v objdump >/dev/null && cc -g a.c -o app || exit 2
perf record -q --no-bpf-event -e cpu-clock:u -o perf.data ./app || exit 2

perf annotate --stdio -i perf.data -s main >shown
grep -q 'the hot line' shown

perf config annotate.hide_src_code=true
perf annotate --stdio -i perf.data -s main >shown
grep -q main shown
[ "$(grep -c 'the hot line' shown)" = 0 ]
