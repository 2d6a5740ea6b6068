#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf diff pairs functions whose names differ only in the hash of a build

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc objcopy perf:libelf

record() {
	program hot -Wl,--build-id=0x"$2"
	objcopy --redefine-sym hot="$1" prog
	mkdir "$2"
	mv prog "$2"
	fixture 'rec.file()' <<-EOF
	rec.event()
	cover("$2/prog", build_id="$2")
	EOF
	mv perf.data "$2".data
}

rows() {
	local one=11${id} two=22${id}

	rm -rf "${one}" "${two}"
	record "$1" "${one}"
	record "$2" "${two}"
	perf diff "${one}".data "${two}".data | grep -c '\] .*hot'
}

id=$(printf '%038d' 7)
[ "$(rows hot.llvm.123 hot.llvm.4567)" = 1 ]
[ "$(rows hot.llvm.4567 hot)" = 1 ]
[ "$(rows a::hot::h0123456789abcdef a::hot::hfedcba9876543210.llvm.1)" = 1 ]
[ "$(rows _ZN1a3hot17h0123456789abcdefE _ZN1a3hot17hfedcba9876543210E.llvm.1)" = 1 ]
[ "$(rows hot.llvm.123 hotter.llvm.123)" = 2 ]
