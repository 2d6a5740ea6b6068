// SPDX-License-Identifier: GPL-2.0
#include "recorded.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <linux/kernel.h>

#include "cache.h"
#include "finder.h"
#include "provenance.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/machine.h"
#include "util/path.h"
#include "util/util.h"

static int identify_dso(struct dso *dso, struct machine *machine __maybe_unused, void *any)
{
	if (dso__hit(dso) && dso__identify(dso) && dso__known(dso)->mapped.identity.inode)
		*(bool *)any = true;
	return 0;
}

bool machine__identify_hits(struct machine *machine)
{
	bool any = false;

	machine__for_each_dso(machine, identify_dso, &any);
	return any;
}

/* An empty copy tells a later reader not to take the map of an earlier process. */
static int copy_jit_map(const struct binary_files *files, char path[PATH_MAX])
{
	const struct binary_file *map = files->program;
	char *slash = strrchr(path, '/');
	int fd, err = 0;

	*slash = '\0';
	mkdir_p(path, 0700);
	*slash = '/';
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return -1;

	if (!files->is_unverified) {
		const struct timespec dates[2] = { map->st.st_atim, map->st.st_mtim };

		err = binary_file__copy_jit_map(map, fd) ?: futimens(fd, dates);
	}
	if (!close(fd) && !err)
		return 0;
	unlink(path);
	return -1;
}

static int keep_jit_map(const struct binary_finder *finder, const struct binary *binary)
{
	char path[PATH_MAX], earlier[PATH_MAX + sizeof(".old")];
	struct binary_files files = {};
	bool has_earlier;
	int err = -1;

	if (!kept_jit_map__path(finder->provenance, binary->place.pid, path))
		return 0;

	/* An earlier file of --switch-output may have kept a shorter one, or the only one left. */
	scnprintf(earlier, sizeof(earlier), "%s.old", path);
	has_earlier = !rename(path, earlier);
	binary_finder__find_program(finder, binary, &files);
	if (files.is_unverified ? !has_earlier : !!files.program)
		err = copy_jit_map(&files, path);
	binary_files__exit(&files);

	if (has_earlier)
		return err ? rename(earlier, path) : unlink(earlier);
	return err;
}

static int cache_kallsyms(const struct binary *kernel)
{
	char path[PATH_MAX];

	/* Only a guest whose root folder is known shows its symbols. */
	if (kernel->guest_root && !*kernel->guest_root)
		return 0;
	path__join(path, sizeof(path), kernel->guest_root ?: "", "/proc/kallsyms");
	if (!build_id__is_kernel_at(&kernel->identity.id, kernel->guest_root))
		return -1;
	return binary_cache__store_kallsyms(buildid_dir, &kernel->identity.id, path);
}

static int cache_binary(const struct binary_finder *finder, const struct binary *binary)
{
	struct binary_files files = {};
	int err = -1;

	binary_finder__find_program(finder, binary, &files);
	if (files.program)
		err = binary_cache__add(finder, binary, &files, /*flags=*/0);
	else if (binary->kind == BINARY_KIND__KERNEL)
		err = cache_kallsyms(binary);
	binary_files__exit(&files);
	return err;
}

int dso__cache_if_hit(struct dso *dso, struct machine *machine, void *unused __maybe_unused)
{
	struct binary_finder finder = *machine__finder(machine);
	struct binary binary = dso__binary(dso);
	int err = 0;

	if (!dso__hit(dso))
		return 0;

	/* Unless it was given --debuginfod, perf record has emptied the list of servers. */
	finder.asks_servers = true;
	if (binary.kind == BINARY_KIND__JIT_MAP) {
		struct dso *parent = dso__known(dso)->inherited;

		err = keep_jit_map(&finder, &binary);
		if (parent && !dso__hit(parent)) {
			dso__set_hit(parent);
			dso__cache_if_hit(parent, machine, /*unused=*/NULL);
		}
	} else if (dso__has_build_id(dso)) {
		binary.identity.id = *dso__bid(dso);
		finder.asks_servers = binary.kind != BINARY_KIND__KERNEL;
		err = cache_binary(&finder, &binary);
	}

	/* One file that can't be cached is no reason to leave out the rest. */
	if (err)
		pr_debug("Not caching %s\n", binary.place.path);
	return 0;
}
