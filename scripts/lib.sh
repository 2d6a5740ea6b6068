# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What every script here shares: the places, messages, counting of tests and building of perf.

set -euo pipefail
shopt -s inherit_errexit

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
BUILD=$(realpath -m "${BUILD:-$ROOT/build}")
TREE=$BUILD/linux
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/perf-series
PEERS=$CACHE/peers
export OLD_PERF=${OLD_PERF:-/usr/bin/perf}
export BUILD DEBUGINFOD_URLS='' PYTHONDONTWRITEBYTECODE=1

# perf links the distribution's libpython, whichever python3 comes first on PATH.
SYSTEM_PYTHON=${PYTHON:-/usr/bin/python3}

# The calling make's variables (PREFIX, DESTDIR, DEBUG...) mean other things to perf's.
unset MAKEFLAGS MFLAGS MAKELEVEL
export -n DESTDIR PREFIX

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

# series_files FILTER: the files that the series adds (A), or adds or changes (AM).
series_files() {
	git -C "$TREE" diff --name-only --no-renames --diff-filter="$1" base HEAD
}

debian_codename() {
	sed -n 's/^VERSION_CODENAME=//p' /etc/os-release
}

# Prints the address of the Debian archive that this system's apt uses; fails on other systems.
debian_mirror() {
	grep -qsx ID=debian /etc/os-release || return 1
	# Going by the sources list alone works before the first `apt-get update` too.
	# shellcheck disable=SC2016
	apt-get indextargets --no-release-info --format '$(RELEASE) $(COMPONENT) $(REPO_URI)' |
		awk -v codename="$(debian_codename)" '
			$2 == "main" && !found && ($1 == codename || $1 ~ /^((old)*stable|testing|unstable|sid)$/) { found = $3 }
			END { if (found) print found; exit !found }'
}

# private_apt PROGRAM ARGUMENT...: apt on a sources list and state of our own, with nothing installed.
private_apt() {
	local state=$SCRATCH/apt

	"$1" -o Dir::Etc::sourcelist="$state/sources.list" -o Dir::Etc::sourceparts=- \
		-o Dir::State::lists="$state/lists" -o Dir::State::status="$state/status" -o Dir::Cache="$state/cache" \
		-o APT::Sandbox::User="$(id -un)" -c "$state/no-hooks.conf" "${@:2}"
}

# private_apt_update SUITE: start private_apt afresh on a suite of Debian; fails on other systems.
private_apt_update() {
	local state=$SCRATCH/apt keyring=/usr/share/keyrings/debian-archive-keyring.gpg mirror

	mirror=$(debian_mirror) && [ -f $keyring ] || return 1
	rm -rf "$state"
	mkdir -p "$state"/{lists/partial,cache/archives/partial}
	touch "$state/status"
	echo "deb [signed-by=$keyring target=Packages] $mirror $1 main" >"$state/sources.list"
	printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$state/no-hooks.conf"
	private_apt apt-get -qq update >&2
}

# unpack_packages DIR ARCHITECTURE SUITE PACKAGE...: make DIR hold these packages of Debian and all that they depend on,
# unless it does already. DIR/.packages has the control file and the list of files of each.
unpack_packages() {
	local -x APT_CONFIG=$SCRATCH/architecture.conf
	local root=$SCRATCH/unpacked deb name link

	! grep -qsxF "${*:2}" "$1/.packages/wanted" || return 0
	# With package lists of its own, so that the system gains no second architecture.
	printf 'APT::Architecture "%s";\nAPT::Architectures { "%s"; };\n' "$2" "$2" >"$APT_CONFIG"
	private_apt_update "$3" || die "this needs Debian, for its $2 packages of $3"
	private_apt apt-get -qq install -y --download-only --no-install-recommends "${@:4}" >&2
	mkdir -p "$root/.packages" "${1%/*}"
	for deb in "$SCRATCH"/apt/cache/archives/*.deb; do
		name=$root/.packages/$(dpkg-deb -f "$deb" Package)
		dpkg-deb -f "$deb" >"$name.control"
		dpkg-deb -X "$deb" "$root" >"$name.list"
	done
	# An absolute link would lead to this machine's file.
	find "$root" -lname '/*' | while read -r link; do
		ln -sfnr "$root$(readlink "$link")" "$link"
	done
	echo "${*:2}" >"$root/.packages/wanted"
	rm -rf "$1"
	mv "$root" "$1"
}

# provide NAME SUITE PATTERN: make $SCRATCH/bin/NAME, which runs a program that test-peers has unpacked
# on its own suite's libraries.
provide() {
	local root=$PEERS/$2 triplet loader program

	triplet=$(cc -print-multiarch)
	loader=$(find "$root" -path "*/lib/$triplet/ld-linux*.so.?" -print -quit)
	program=$(find "$root" -type f -path "$root/$3" -print -quit)
	[[ $loader && $program ]] || die "$root has no $3, or no loader for it"
	printf '#!/bin/bash\nexec %q --library-path %q %q "$@"\n' \
		"$loader" "$root/lib/$triplet:$root/usr/lib/$triplet" "$program" >"$SCRATCH/bin/$1"
	chmod +x "$SCRATCH/bin/$1"
}

# The same for samply and hotspot's perfparser.
provide_profilers() {
	provide samply sid usr/bin/samply
	provide hotspot-perfparser bookworm '*/libexec/hotspot-perfparser'
}

# check_out_base DIR: replace DIR with the pristine source, as one of perf's own tarballs has it.
check_out_base() {
	rm -rf "$1"
	mkdir -p "$1"
	git -C "$TREE" archive base | tar -xmC "$1"
	echo "#define PERF_VERSION \"$(tree_version "$TREE")\"" >"$1/PERF-VERSION-FILE"
}

# The names by which `perf test` knows the suites that the series adds or changes.
series_suites() {
	series_files AM | (cd "$TREE" && xargs -r "$ROOT/scripts/perf-suites" names)
}

# verdict NAME COMMAND...: print "ok NAME", or "not ok NAME" and what the command printed.
verdict() {
	if "${@:2}" &>"$SCRATCH/output"; then
		echo "ok $1"
	else
		echo "not ok $1"
		sed 's/^/    /' "$SCRATCH/output"
	fi
}

# Copies lines, counts the verdicts among them, and fails if one is bad or none is good.
tally() {
	local line passed=0 failed=0 skipped=0

	while IFS= read -r line; do
		printf '%s\n' "$line"
		case $line in
		'ok '*) ((++passed)) ;;
		'not ok '*) ((++failed)) ;;
		'skip '*) ((++skipped)) ;;
		esac
	done
	echo "$passed passed, $failed failed, $skipped skipped"
	((passed && !failed))
}

# Leaves $TREE ready to build.
prepare_tree() {
	"$ROOT/scripts/deps" source build
	"$ROOT/scripts/series" update
}

# perf_make SOURCE OUT [VARIABLE=VALUE | TARGET]...: run perf's make, with the project's settings.
perf_make() {
	local source=$1 out=$2 extra path=$PATH dir

	[[ $source$out != *[[:space:]]* ]] || die "perf can't be built in a path with spaces: set BUILD to another"
	read -ra extra <<<"${PERF_FLAGS:-}"
	for dir in /usr/lib{,64}/ccache{,/bin}; do
		[ ! -e "$dir/cc" ] || path=$dir:$PATH
	done
	mkdir -p "$out"
	# -MT names the object by its full path, which would keep trees from sharing the cache.
	PATH=$path CCACHE_BASEDIR=$source CCACHE_NOHASHDIR=1 CCACHE_IGNOREOPTIONS='-Wp,-MT,*' \
		make --no-print-directory -C "$source/tools/perf" -f Makefile.perf -j"${JOBS:-$(nproc)}" O="$out" \
		prefix="$out" PYTHON="$SYSTEM_PYTHON" NO_BABELTRACE2=1 NO_JVMTI=1 NO_LIBLLVM=1 NO_RUST=1 \
		NO_SHELLCHECK=1 "${extra[@]}" "${@:3}"
}

# name_host HOST: set $arch and $cpu to what the kernel and the compiler call a host that Debian calls HOST.
name_host() {
	case $1 in
	s390x) arch=s390 cpu=s390x ;;
	i386) arch=i386 cpu=i686 ;;
	arm64) arch=arm64 cpu=aarch64 ;;
	*) return 1 ;;
	esac
}

# cross_make SYSROOT SOURCE OUT [VARIABLE=VALUE | TARGET]...: perf_make for the host of name_host, on the libraries
# in SYSROOT. It adds to $EXTRA_CFLAGS and $LDFLAGS.
cross_make() {
	local libraries

	libraries=$(echo "$1"/usr/lib/*-linux-gnu)
	PKG_CONFIG_LIBDIR=$libraries/pkgconfig PKG_CONFIG_SYSROOT_DIR=$1 LDFLAGS="--sysroot=$1 -L$libraries ${LDFLAGS:-}" \
		perf_make "$2" "$3" ARCH="$arch" CROSS_COMPILE="$cpu-linux-gnu-" PKG_CONFIG=pkg-config \
		EXTRA_CFLAGS="--sysroot=$1 ${EXTRA_CFLAGS:-}" "${@:4}"
}

# Prints the folder of the JDK that $JAVA_HOME or javac belongs to; fails if there is none.
find_jdk() {
	local javac jdk

	javac=$(realpath -eq "$(command -v javac)") || true
	for jdk in "${JAVA_HOME:-}" "${javac%/bin/javac}"; do
		[[ ! -f $jdk/include/jvmti.h || $jdk == *[[:space:]]* ]] || { echo "$jdk" && return; }
	done
	return 1
}

# release_make SOURCE [VARIABLE=VALUE | TARGET]...: the same for the perf that users get, in SOURCE/.out.
release_make() {
	local coresight=() jvmti=() jdk

	# perf doesn't look for this library unless it is told to, and then insists on it.
	! cc -fsyntax-only "$1/tools/build/feature/test-libopencsd.c" 2>/dev/null || coresight=(CORESIGHT=1)
	! jdk=$(find_jdk) || jvmti=(NO_JVMTI= JDIR="$jdk")
	PERF_FLAGS="${jvmti[*]} ${PERF_FLAGS:-}" perf_make "$1" "$1/.out" -s "${coresight[@]}" "${@:2}"
}

# build_perf OUT [VARIABLE=VALUE]...: build OUT/perf from the work tree, with those make variables.
build_perf() {
	local out

	out=$(realpath -m "$1")
	prepare_tree
	perf_make "$TREE" "$out" -s "${@:2}" "$out/perf"
}
