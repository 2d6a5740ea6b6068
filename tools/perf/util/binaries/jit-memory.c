// SPDX-License-Identifier: GPL-2.0
#include "jit-memory.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>

#include "finder.h"
#include "util/data/format/fields.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/thread.h"

struct fork {
	struct machine	*machine;
	pid_t		pid;
	u64		time;
};

bool mapping__is_jit_memory(const union perf_event *event)
{
	const char *path = data_mapping__path(event);

	if (event->header.type == PERF_RECORD_MMAP2)
		return is_jit_memory(path, event->mmap2.prot, event->mmap2.flags);
	return !(event->header.misc & PERF_RECORD_MISC_MMAP_DATA) &&
	       is_jit_memory(path, PROT_EXEC, /*flags=*/0);
}

static int adopt_map(struct map *map, void *arg)
{
	struct dso *child, *parent = map__dso(map);
	struct dso_id id = { .mmap2_valid = true, .mmap2_ino_generation_valid = true };
	const struct fork *fork = arg;
	struct dso_binary *known;
	char name[32];

	if (RC_CHK_ACCESS(map)->mapping_type != MAPPING_TYPE__IDENTITY || !parent ||
	    !is_perf_pid_map_name(dso__long_name(parent)))
		return 0;
	if (dso__id(parent)->min >= JIT_MAX_GENERATIONS)
		parent = dso__known(parent)->inherited ?: parent;

	/*
	 * The ID sets the dso apart from that of the memory which the child maps itself, as
	 * it does after an exec, and from that of another child with this pid.
	 */
	id.min = dso__id(parent)->min + 1;
	id.ino = (uintptr_t)RC_CHK_ACCESS(parent);
	snprintf(name, sizeof(name), "/tmp/perf-%d.map", fork->pid);
	child = machine__findnew_dso_id(fork->machine, name, &id);
	if (!child)
		return -ENOMEM;

	/* Without MMAP2 records, a dso has no ID and so matches any. */
	mutex_lock(dso__lock(child));
	known = dso__known(child);
	if (!known->mapped.place.end) {
		known->mapped.first_mapped = fork->time == UINT64_MAX ? 0 : fork->time;
		known->mapped.place.start = map__start(map);
		known->mapped.place.end = map__end(map);
		known->inherited = dso__get(parent);
	}
	mutex_unlock(dso__lock(child));

	dso__put(map__dso(map));
	map__set_dso(map, child);
	return 0;
}

int machine__fork_jit_memory(struct machine *machine, struct thread *child, u64 time)
{
	struct fork fork = { machine, thread__pid(child), time };

	return maps__for_each_map(thread__maps(child), adopt_map, &fork);
}

struct dso *dso__inherited_jit_map(struct dso *dso)
{
	struct dso *parent = dso__known(dso)->inherited;
	const struct binary_files *files;

	if (!parent)
		return NULL;

	mutex_lock(dso__lock(dso));
	files = dso__files(dso);
	mutex_unlock(dso__lock(dso));
	/* A map that was refused may have had other code at the parent's addresses. */
	return files->program || !files->objection ? parent : NULL;
}
