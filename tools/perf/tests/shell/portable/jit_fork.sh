#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A forked child's JIT code is named from its own map, and what it inherits from its parent's

# shellcheck source=lib/fixture.sh
. "$(dirname "$0")"/lib/fixture.sh

needs cc perf:libarchive
[ "$(uname -m)" = x86_64 ] || exit 2

cat >prog.c <<'EOF'
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void compile(char *at, const char *name)
{
	char path[64];
	FILE *map;

	/* dec %rdi; jnz back; ret */
	memcpy(at, "\x48\xff\xcf\x75\xfb\xc3", 6);
	sprintf(path, "/tmp/perf-%d.map", getpid());
	map = fopen(path, "a");
	fprintf(map, "%lx 6 %s\n", (long)at, name);
	fclose(map);
	dprintf(1, "%s\n", path);
}

static void run(char *at, const char *name)
{
	prctl(PR_SET_NAME, name);
	((void (*)(long))at)(60000000);
}

int main(void)
{
	char *code = mmap(NULL, 4096, 7, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	compile(code, "before");
	if (!fork()) {
		compile(code + 64, "child");
		run(code, "before");
		run(code + 64, "child");
		return 0;
	}
	wait(NULL);
	/* This child has no map, and the parent has no samples. */
	compile(code + 64, "after");
	if (!fork())
		run(code + 64, "after");
	wait(NULL);
}
EOF
cc prog.c -o prog
perf record -q -e cpu-clock:u -o perf.data ./prog >maps || exit 2

names() {
	perf script -i "$1" -F comm,ip,sym,dso | awk '/perf-.*map/ { print $1 "=" $3 }' | uniq
}

expected='before=before child=child after=after'
shows "${expected}" names perf.data
xargs rm -f <maps
shows "${expected}" names perf.data
perf data check --symbols -i perf.data
perf data pack -i perf.data -o bundle.tar
rm -r .debug
shows "${expected}" names bundle.tar

# Merge it after a run that has the pid of the parent, and one that has that of its first child.
perf record -q -e cpu-clock:u -o jit.data ./prog >maps
trap 'xargs rm -f <maps; rm -rf "${HOME}"' EXIT
for line in 1 2; do
	pid=$(sed -n "${line}s/[^0-9]//gp" maps)
	fixture 'rec.file()' <<<"rec.event(); rec.sample(pid=${pid})"
	has "${pid} to " perf data pack -i perf.data -i jit.data -o "both${line}.tar"
	shows "${expected}" names "both${line}.tar"
done
