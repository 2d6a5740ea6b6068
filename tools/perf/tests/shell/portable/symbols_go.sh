#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A stripped Go program has its names, lines and inlined frames

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs go nm readelf perf:libelf perf:libarchive
go version | grep -qE 'go1\.(1[89]|[2-9][0-9])' || exit 2

cat >prog.go <<'EOF'
package main

var sum, factor uint64

func step() {
	sum += sum*factor + 1
}

//go:noinline
func hot() {
	step()
}

func main() { hot() }
EOF
export CGO_ENABLED=0 GOTOOLCHAIN=local GOFLAGS=

# check GO_OPTION...: sample all of hot(), in a file that is mapped as a whole.
check() {
	go build "$@" -o whole prog.go
	go build "$@" -ldflags='-s -w' -o prog ./prog.go
	nm -S whole | grep ' main.hot$' >symbol
	readelf -lW whole | awk '$1 == "LOAD" { print $3; exit }' >base
	fixture 'rec.file()' <<-'EOF'
	start, size = (int(word, 16) for word in open("symbol").read().split()[:2])
	start += 0x100000 - int(open("base").read(), 16)
	rec.event(sample_type=IP | TID | TIME | CALLCHAIN)
	rec.mmap2(100, 0x100000, os.path.getsize("prog"), os.path.abspath("prog"))
	[rec.sample(ip=ip, callchain=[2**64 - 512, ip]) for ip in range(start, start + size)]
	EOF
	perf data pack -i perf.data -o all.tar
	perf data pack -i perf.data -o names.tar --names-only
	has 'names, .*tables, lines' perf data check --symbols -i perf.data
	for input in perf.data all.tar; do
		has 'main.step prog.go:6 \(inlined\) \S+ main.hot prog.go:11 ' \
			perf script -i ${input} -F ip,sym,srcline
		lacks unknown
		rm -f prog
	done
	has '^(\S+ main.hot ?)+$' perf script -i names.tar -F ip,sym
	[ "$(grep -ac prog.go names.tar)" = 0 ]
}

check
check -buildmode=pie
