#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# For short shell tests on a recording that is built in code. Sourcing this
# makes any failed command fail the test, and moves to a scratch folder, which
# is also the home.
#
#	fixture 'rec.file()' <<'EOF'
#	rec.event()
#	rec.sample(ip=0x1234)
#	EOF
#	shows 1234 perf script -F ip

set -e -o pipefail

fixture_lib=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
# shellcheck source=../../lib/setup_python.sh
. "${fixture_lib}"/../../lib/setup_python.sh

HOME=$(mktemp -d /tmp/__perf_test.fixture.XXXXX)
trap 'rm -rf "${HOME}"' EXIT
cd "${HOME}"
export HOME LC_ALL=C DEBUGINFOD_URLS=
unset PERF_BUILDID_DIR PERF_CONFIG
# perf would take a pipe there for its input.
exec </dev/null

# needs NEED...: skip the test without each of these programs, or perf:FEATUREs.
needs() {
	local need

	for need; do
		case ${need} in
		perf:*)	perf check feature -q "${need#perf:}" ;;
		*)	command -v "${need}" >/dev/null ;;
		esac || { echo "Skip: needs ${need}"; exit 2; }
	done
}

# fixture EXPRESSION: run the Python on standard input, and write EXPRESSION to
# perf.data. The code has all of perfdata_builder.py, an empty Builder in rec,
# the other byte order in FOREIGN, and cover().
fixture() {
	PYTHONPATH=${fixture_lib} "$PYTHON" -B -c '
import os, sys
from perfdata_builder import *

FOREIGN = ">" if sys.byteorder == "little" else "<"
rec = Builder("<" if FOREIGN == ">" else ">")

def cover(path, pid=100, **mapping):
    "Map the file at path, and take samples all over it."
    size = os.path.getsize(path)
    rec.mmap2(pid, 0x100000, size, os.path.abspath(path), **mapping)
    for offset in range(0, size, 4):
        rec.sample(pid=pid, ip=0x100000 + offset)

exec(sys.stdin.read())
data = eval(sys.argv[1])
with open("perf.data", "wb") as out:
    out.write(data)
' "$1"
}

# program NAME [CC_OPTION...]: build ./prog, whose main() calls a function NAME.
program() {
	cat >prog.c <<-EOF
	int $1(int n) { return n * n + 1; }
	int main(int argc, char **argv) { return $1(argc); }
	EOF
	cc prog.c -o prog "${@:2}"
}

# Run a command, and put its words on one line into ./output. Returns its status.
words() {
	local status=0

	"$@" >output.raw 2>&1 || status=$?
	tr -s '[:space:]' ' ' <output.raw | sed 's/^ //; s/ $//' >output
	echo "$* exits with ${status}: $(head -c 2000 output)"
	return ${status}
}

# shows TEXT COMMAND...: it succeeds, and prints no more and no less than these words.
shows() {
	words "${@:2}"
	[ "$(<output)" = "$1" ]
}

# has PATTERN COMMAND...: it succeeds, and its words match.
has() {
	words "${@:2}"
	grep -aqE -- "$1" output
}

# lacks PATTERN: the words of the last command don't match.
lacks() {
	[ "$(grep -acE -- "$1" output)" = 0 ]
}

# fails COMMAND...: it exits with an error, and not by a signal.
fails() {
	local status=0

	words "$@" || status=$?
	((status && (status <= 128 || status > 159)))
}
