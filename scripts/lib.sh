# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What every script here shares: the places, messages and scratch space.

set -euo pipefail
shopt -s inherit_errexit

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
BUILD=$(realpath -m "${BUILD:-$ROOT/build}")
TREE=$BUILD/linux
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/perf-series
export BUILD DEBUGINFOD_URLS='' PYTHONDONTWRITEBYTECODE=1

# The calling make's variables (PREFIX, DESTDIR, DEBUG...) mean other things to perf's.
unset MAKEFLAGS MFLAGS MAKELEVEL

SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT

say() {
	printf '%s: %s\n' "${0##*/}" "$*" >&2
}

die() {
	say "$@"
	exit 1
}

# A script's usage is the comment below its licence line.
usage() {
	sed -n '3,/^$/s/^# \?//p' "$0" >&2
	exit 2
}

# Reads a kernel's top Makefile; prints, say, 7.3.8.
makefile_version() {
	awk '/^(VERSION|PATCHLEVEL|SUBLEVEL) = / { v = v sep $3; sep = "." } END { print v }'
}

# tree_version TREE: the kernel version that a work tree's series sits on.
tree_version() {
	git -C "$1" show base:Makefile | makefile_version
}

# series_files [A]: the files that the series adds or changes; with A, those that it adds.
series_files() {
	git -C "$TREE" diff --name-only --no-renames --diff-filter="${1:-AM}" base HEAD
}

# Prints the address of the Debian archive that this system's apt uses; fails on other systems.
debian_mirror() {
	grep -qsx ID=debian /etc/os-release || return 1
	# Going by the sources list alone works before the first `apt-get update` too.
	# shellcheck disable=SC2016
	apt-get indextargets --no-release-info --format '$(RELEASE) $(COMPONENT) $(REPO_URI)' |
		awk -v codename="$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)" '
			$2 == "main" && !found && ($1 == codename || $1 ~ /^((old)*stable|testing|unstable|sid)$/) { found = $3 }
			END { if (found) print found; exit !found }'
}
