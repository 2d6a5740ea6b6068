// SPDX-License-Identifier: GPL-2.0
#include "hit-marker.h"

#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "build-id.h"
#include "callchain.h"
#include "dso.h"
#include "event.h"
#include "evsel.h"
#include "machine.h"
#include "maps.h"
#include "sample.h"
#include "seen-maps.h"
#include "symbol_conf.h"
#include "thread.h"
#include "tool.h"

struct hit_marker {
	/* First, so that freeing it frees all */
	struct perf_tool	tool;
	/* Both have only maps whose dso is hit. The kernel counts as one thread. */
	struct seen_maps	user;
	struct seen_maps	kernel;
};

static struct hit_marker *to_marker(const struct perf_tool *tool)
{
	return container_of(tool, struct hit_marker, tool);
}

/* In old recordings, the kernel's map may reach over its modules. */
static bool overlaps_next(struct maps *maps, struct map *map)
{
	struct map *next = maps__find_next_entry(maps, map);
	bool overlaps = next && map__start(next) < map__end(map);

	map__put(next);
	return overlaps;
}

/* If the recording does not say where the kernel ends, its symbols do. */
static bool knows_kernel_end(struct machine *machine)
{
	struct map *kernel = machine__kernel_map(machine);

	return kernel && map__end(kernel) != ~0ULL &&
	       !overlaps_next(machine__kernel_maps(machine), kernel);
}

static bool look_up(struct seen_ranges *seen, struct machine *machine,
		    const struct perf_sample *sample, bool in_kernel, u64 addr)
{
	struct thread *thread = machine__findnew_thread(machine, sample->pid, sample->tid);
	struct maps *maps;
	struct map *map;
	bool is_new;

	if (!thread)
		return true;

	maps = in_kernel ? machine__kernel_maps(machine) : thread__maps(thread);
	map = maps__find(maps, addr);
	is_new = map && !dso__hit(map__dso(map));
	if (map && !is_new && !(in_kernel && overlaps_next(maps, map)))
		seen_ranges__add(seen, map);

	map__put(map);
	thread__put(thread);
	return is_new;
}

static __always_inline bool is_new(struct seen_ranges *seen, struct machine *machine,
				   const struct perf_sample *sample, bool in_kernel, u64 addr)
{
	return !seen_ranges__has(seen, addr) && look_up(seen, machine, sample, in_kernel, addr);
}

/* Return false if it is certain that @sample hits nothing new. */
static bool may_hit_more(struct hit_marker *marker, const struct perf_sample *sample,
			 struct machine *machine)
{
	struct seen_ranges *user = seen_maps__of(&marker->user, sample->pid, sample->tid);
	struct seen_ranges *kernel = seen_maps__of(&marker->kernel, 0, 0);
	bool in_kernel = sample->cpumode == PERF_RECORD_MISC_KERNEL;
	const struct ip_callchain *chain = sample->callchain;

	/* These have frames that are not in the callchain. */
	if (sample->user_stack.size || evsel__has_branch_callstack(sample->evsel) ||
	    (sample->user_regs && callchain_param.record_mode == CALLCHAIN_FP))
		return true;
	if (!in_kernel && sample->cpumode != PERF_RECORD_MISC_USER)
		return true;
	/* A thread holds on to its process's maps, even if it has only been in the kernel. */
	if (!user->nr)
		thread__put(machine__findnew_thread(machine, sample->pid, sample->tid));
	if (is_new(in_kernel ? kernel : user, machine, sample, in_kernel, sample->ip))
		return true;

	in_kernel = false;
	for (u64 i = 0; chain && i < chain->nr; i++) {
		u64 addr = chain->ips[i];

		if (addr == PERF_CONTEXT_KERNEL || addr == PERF_CONTEXT_USER ||
		    addr == PERF_CONTEXT_USER_DEFERRED)
			in_kernel = addr == PERF_CONTEXT_KERNEL;
		else if (addr >= PERF_CONTEXT_MAX ||
			 is_new(in_kernel ? kernel : user, machine, sample, in_kernel, addr))
			return true;
	}
	return false;
}

static int hit_marker__sample(const struct perf_tool *tool, union perf_event *event,
			      struct perf_sample *sample, struct machine *machine)
{
	struct hit_marker *marker = to_marker(tool);
	int err;

	if (!may_hit_more(marker, sample, machine))
		return 0;

	/* The first lookup in a kernel map loads its symbols, which may change the maps. */
	seen_maps__forget(&marker->kernel);
	symbol_conf.needs_only_kernel_maps = knows_kernel_end(machine);
	err = build_id__mark_dso_hit(tool, event, sample, machine);
	symbol_conf.needs_only_kernel_maps = false;
	return err;
}

static int hit_marker__change(const struct perf_tool *tool, union perf_event *event,
			      struct perf_sample *sample, struct machine *machine)
{
	seen_maps__forget(&to_marker(tool)->user);
	seen_maps__forget(&to_marker(tool)->kernel);

	if (event->header.type == PERF_RECORD_EXIT)
		return perf_event__exit_del_thread(tool, event, sample, machine);
	return machine__process_event(machine, event, sample);
}

struct perf_tool *hit_marker__new(void)
{
	struct hit_marker *marker = zalloc(sizeof(*marker));

	if (!marker)
		return NULL;

	perf_tool__init(&marker->tool, /*ordered_events=*/true);
	marker->tool.sample	= hit_marker__sample;
	marker->tool.mmap	= hit_marker__change;
	marker->tool.mmap2	= hit_marker__change;
	marker->tool.fork	= hit_marker__change;
	marker->tool.exit	= hit_marker__change;
	marker->tool.ksymbol	= hit_marker__change;
	return &marker->tool;
}
