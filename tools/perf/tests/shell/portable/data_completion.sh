#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# perf data lists its commands, and bash completes their options

# In the source tree, or where perf's own install or a distribution puts it.
prefix=$(dirname "$(realpath "$(command -v perf)")")/..
for script in "$(realpath "$(dirname "$0")")"/../../../perf-completion.sh \
	      {"$prefix",}/etc/bash_completion.d/perf \
	      {"$prefix",/usr}/share/bash-completion/completions/perf; do
	[ ! -f "$script" ] || break
done
if [ ! -f "$script" ]; then
	echo "perf's completion script is not installed"
	exit 2
fi
# shellcheck source=/dev/null
. "$script"

err=0

fail() {
	echo "$*"
	err=1
}

# What bash offers for the last word of a line, sorted.
offers() {
	local COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMPREPLY

	_perf
	printf '%s\n' "${COMPREPLY[@]}" | sort | xargs
}

# expect OFFERS WORD...
expect() {
	local got

	got=$(offers "${@:2}")
	[ "$got" = "$1" ] || fail "'${*:2}' offers '$got', not '$1'"
}

commands=$(perf data --list-cmds)
for command in $commands; do
	perf data 2>&1 | grep -Eq "^ +$command +[a-z]+ " ||
		fail "perf data has no line for $command"

	options=$(perf data "$command" -h 2>&1 |
		sed -nE 's/^ {4}(-., | {4})(--[a-z-]+).*/\2/p' | sort | xargs)
	[ -n "$options" ] || fail "perf data $command -h lists no options"
	expect "$options" perf data "$command" --
	# With no offer, bash completes file names.
	expect "" perf data "$command" -i ""
done
perf data 2>/dev/null
[ $? = 129 ] || fail "perf data with no command must fail with the status of a usage message"

expect "check convert" perf data c
expect --symbols perf data check --symb
expect --json perf --no-pager data -f check --j
expect --like perf data repair -i report -o dump --l
# Other commands are as they were.
expect --quiet perf check feature --q
exit $err
