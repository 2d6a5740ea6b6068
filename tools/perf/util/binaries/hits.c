// SPDX-License-Identifier: GPL-2.0
#include "hits.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <linux/zalloc.h>

#include "stack-scan.h"
#include "util/build-id.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/machine.h"
#include "util/maps.h"
#include "util/sample.h"
#include "util/thread.h"
#include "util/unwind.h"

/* More than readers show by default, since --max-stack can ask for them */
#define MAX_FRAMES 1024

struct map_hits *map_hits__new(void)
{
	struct map_hits *hits = zalloc(sizeof(*hits));

	if (hits)
		hits->scan = stack_scan__new();
	if (hits && !hits->scan)
		zfree(&hits);
	return hits;
}

void map_hits__delete(struct map_hits *hits)
{
	if (hits)
		stack_scan__delete(hits->scan);
	free(hits);
}

/* In old recordings, the kernel's map reaches over its modules until its symbols are loaded. */
static bool overlaps_next(struct maps *maps, struct map *map)
{
	struct map *next = maps__find_next_entry(maps, map);
	bool overlaps = next && map__start(next) < map__end(map);

	map__put(next);
	return overlaps;
}

struct map_search {
	u64		address;
	struct map	*found;
};

/* The maps come in the order of their starts, so the innermost one is the last. */
static int find_innermost(struct map *map, void *arg)
{
	struct map_search *search = arg;

	if (map__start(map) <= search->address && search->address < map__end(map))
		search->found = map;
	return 0;
}

struct map *machine__kernel_map_at(struct machine *machine, u64 address)
{
	struct map_search search = { address, machine__kernel_map(machine) };
	struct maps *maps = machine__kernel_maps(machine);
	struct map *map = maps__find(maps, address);

	if (map && !overlaps_next(maps, map))
		return map;
	map__put(map);
	maps__for_each_map(maps, find_innermost, &search);
	return map__get(search.found);
}

static void hit_map(struct map_hits *hits, struct map *map, enum address_use use)
{
	struct dso *dso = map ? map__dso(map) : NULL;

	if (!dso)
		return;
	/* Most data is in memory that no binary backs. */
	if (use != ADDRESS_USE__DATA || dso__has_build_id(dso))
		dso__set_hit(dso);
	if (hits->on_map)
		hits->on_map(hits, map, use);
}

/* Most samples lie in maps that have been seen, and need no thread. */
static struct thread *find_thread(struct map_hits *hits)
{
	if (!hits->thread)
		hits->thread = machine__findnew_thread(hits->machine, hits->sample->pid,
						       hits->sample->tid);
	if (!hits->thread)
		hits->err = -ENOMEM;
	return hits->thread;
}

static noinline void look_up(struct map_hits *hits, bool in_kernel, u64 address,
			     enum address_use use)
{
	struct map *map = NULL;

	if (in_kernel)
		map = machine__kernel_map_at(hits->machine, address);
	else if (find_thread(hits))
		map = maps__find(thread__maps(hits->thread), address);
	hit_map(hits, map, use);

	/* Skip this map from now on, unless it was hit as data and may yet be hit as code. */
	if (map && !hits->tells_all &&
	    (use != ADDRESS_USE__DATA || !(in_kernel || (map__prot(map) & PROT_EXEC))) &&
	    !(in_kernel && overlaps_next(machine__kernel_maps(hits->machine), map)))
		seen_ranges__add(in_kernel ? &hits->kernel : hits->ranges, map);
	map__put(map);
}

static __always_inline void touch(void *arg, bool in_kernel, u64 address, enum address_use use)
{
	struct map_hits *hits = arg;

	if (in_kernel && hits->on_kernel_address)
		hits->on_kernel_address(hits, address);
	else if (!seen_ranges__has(in_kernel ? &hits->kernel : hits->ranges, address))
		look_up(hits, in_kernel, address, use);
}

static int touch_unwound(struct unwind_entry *frame, void *hits)
{
	if (frame->ms.map && map__dso(frame->ms.map) && !dso__kernel(map__dso(frame->ms.map)))
		hit_map(hits, frame->ms.map, ADDRESS_USE__FRAME);
	return 0;
}

static bool is_worth_unwinding(struct map_hits *hits, struct perf_sample *sample)
{
	if (!sample->user_regs || !sample->user_regs->regs || !sample->user_stack.size ||
	    !find_thread(hits))
		return false;
	return hits->unwinds_all || hits->tells_all ||
	       stack_scan__has_news(hits->scan, hits->thread, sample, hits->machine->user_changes);
}

int map_hits__sample(struct map_hits *hits, union perf_event *event, struct perf_sample *sample,
		     struct machine *machine)
{
	const struct sample_addresses addresses = sample_addresses__of(sample, event->header.type);

	/* The iterator leaves out the addresses of a guest. */
	if (!machine__is_host(machine))
		return hits->on_map ? 0 : build_id__mark_dso_hit(NULL, event, sample, machine);

	hits->sample = sample;
	hits->machine = machine;
	hits->ranges = seen_maps__of(&hits->seen, sample->pid, sample->tid, machine->user_changes);
	seen_ranges__renew(&hits->kernel, machine->kernel_changes);
	/* A new thread takes the maps of its process now, since its leader may end first. */
	if (!hits->ranges->nr)
		find_thread(hits);
	sample_addresses__for_each(&addresses, touch, hits);
	if (is_worth_unwinding(hits, sample))
		unwind__get_entries(touch_unwound, hits, hits->thread, sample, MAX_FRAMES,
				    /*best_effort=*/true);
	thread__zput(hits->thread);
	return hits->err;
}
