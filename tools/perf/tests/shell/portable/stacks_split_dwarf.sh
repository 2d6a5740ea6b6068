#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Split DWARF gives inlined frames, and a form that libdw lacks is named

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh
# shellcheck source=lib/inlined.sh
. "${fixture_lib}"/inlined.sh

says() {
	record
	has "no lines because: .*$1" perf data check --symbols -i perf.data
	has "Warning: .*$1" perf data pack -i perf.data -o bundle.tar
	rm -r build
}

# Which of the two is right depends on the libdw at hand. It is never neither.
whole_or_says() {
	record
	words perf data check --symbols -i perf.data
	if grep -q "libdw can't read" output; then
		says "$1"
	else
		shows_inner_anywhere
	fi
}

for compiler in cc clang; do
	command -v ${compiler} >/dev/null || continue
	for version in 4 5; do
		build ${compiler} -gdwarf-${version} -gsplit-dwarf
		shows_inner_anywhere
	done
	build ${compiler} -gsplit-dwarf -o "${HOME}"/build/prog.o
	shows_inner_anywhere
done

# The .dwo file of another build gives nothing.
build cc -gsplit-dwarf -Dinner=other
mv build/prog.dwo other.dwo
build cc -gsplit-dwarf
mv other.dwo build/prog.dwo
record
has outer perf script -F ip,sym
lacks inlined
says 'in no .dwo or .dwp file'

if command -v dwp >/dev/null; then
	build cc -gdwarf-4 -gsplit-dwarf
	(cd build && dwp -e prog -o prog.dwp && rm prog.dwo)
	whole_or_says "can't read its .dwp"
fi

build cc
if objcopy --compress-debug-sections=zstd build/prog; then
	whole_or_says zstd
fi
