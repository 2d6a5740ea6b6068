// SPDX-License-Identifier: GPL-2.0
#include "resolve.h"

#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "ids.h"
#include "util/binaries/hits.h"
#include "util/data/stage/stage.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/evsel.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/synthetic-events.h"
#include "util/thread.h"

struct held_mapping {
	struct list_head	node;
	struct inject_binary	*binary;
	u64			record[];
};

/* Records come in order here, so there is no history to tell apart. */
static const struct inject_moment now;

void inject_resolver__init(struct inject_resolver *resolver)
{
	*resolver = (struct inject_resolver) {};
	data_table__init(&resolver->binary_by_dso, sizeof(struct inject_binary *));
	INIT_LIST_HEAD(&resolver->held);
}

void inject_resolver__exit(struct inject_resolver *resolver)
{
	struct held_mapping *held, *next;

	list_for_each_entry_safe(held, next, &resolver->held, node)
		free(held);
	data_table__clear(&resolver->binary_by_dso);
	map_hits__delete(resolver->hits);
	inject_space__exit(&resolver->kernel);
}

/*
 * A record that came too late to be sorted is written after newer ones. End the
 * round before it, or else a reader would sort it ahead of them.
 */
int inject_resolver__keep_order(struct inject_resolver *resolver, const struct perf_sample *sample)
{
	struct perf_event_header round = {
		.type = PERF_RECORD_FINISHED_ROUND,
		.size = sizeof(round),
	};
	bool is_late;

	if (!resolver->has_rounds || !sample->time || sample->time == UINT64_MAX)
		return 0;
	is_late = sample->time < resolver->time;
	resolver->time = sample->time;
	return is_late ? data_stage__emit(resolver->ids->stage, &round) : 0;
}

static bool holds_back(const struct inject_resolver *resolver)
{
	return resolver->ids->style == BID_RWS__MMAP2_BUILDID_LAZY;
}

/* perf renames and resizes the kernel's maps, so keep the record itself. */
static int add_kernel_mapping(struct inject_resolver *resolver, const union perf_event *event,
			      const struct inject_mapping *mapping)
{
	struct held_mapping *held;

	if (inject_space__add(&resolver->kernel, mapping->start, mapping->last, mapping->binary,
			      &now))
		return -ENOMEM;
	if (!holds_back(resolver) || !mapping->binary || mapping->binary->hit)
		return 0;

	held = malloc(sizeof(*held) + event->header.size);
	if (!held)
		return -ENOMEM;
	held->binary = mapping->binary;
	memcpy(held->record, event, event->header.size);
	list_add_tail(&held->node, &resolver->held);
	return 1;
}

static void release_kernel_mappings(struct inject_resolver *resolver)
{
	struct inject_ids *ids = resolver->ids;
	struct held_mapping *held, *next;

	list_for_each_entry_safe(held, next, &resolver->held, node) {
		if (!held->binary->hit)
			continue;
		data_stage__emit(ids->stage,
				 inject_ids__rewrite(ids, (void *)held->record, held->binary));
		list_del(&held->node);
		free(held);
	}
}

static int label_dso(struct inject_resolver *resolver, struct machine *machine,
		     const union perf_event *event, struct inject_binary *binary)
{
	struct thread *thread = machine__find_thread(machine, event->mmap.pid, event->mmap.tid);
	struct map *map = thread ? maps__find(thread__maps(thread), event->mmap.start) : NULL;
	struct dso *dso = map && event->mmap.len ? map__dso(map) : NULL;
	const struct build_id *id = inject_binary__given_id(binary);
	struct inject_binary **label = NULL;

	if (dso)
		label = data_table__get(&resolver->binary_by_dso, (uintptr_t)RC_CHK_ACCESS(dso), 0);
	if (label)
		*label = binary;
	/* The unwinder must not go by a newer file of that name. */
	if (dso && id)
		dso__set_build_id(dso, id);
	map__put(map);
	thread__put(thread);
	return dso && !label ? -ENOMEM : 0;
}

int inject_resolver__mapping(struct inject_resolver *resolver, union perf_event *event,
			     struct perf_sample *sample, struct machine *machine)
{
	struct inject_mapping mapping;
	int err = inject_ids__add_mapping(resolver->ids, event, &mapping);

	if (err || mapping.in_guest)
		return err;

	/* The machine tells the binaries at one path apart by their IDs. */
	if (!mapping.in_kernel && mapping.binary && mapping.binary->path->is_shared)
		event = (void *)inject_ids__rewrite(resolver->ids, event, mapping.binary);

	err = event->header.type == PERF_RECORD_MMAP ?
	      machine__process_mmap_event(machine, event, sample) :
	      machine__process_mmap2_event(machine, event, sample);
	if (err)
		return err;

	if (mapping.in_kernel)
		return add_kernel_mapping(resolver, event, &mapping);
	if (mapping.binary)
		err = label_dso(resolver, machine, event, mapping.binary);
	return err ?: holds_back(resolver);
}

static int write_mapping(const struct perf_tool *tool, union perf_event *event,
			 struct perf_sample *sample __maybe_unused,
			 struct machine *machine __maybe_unused)
{
	const struct inject_resolver *resolver = container_of(tool, struct inject_resolver, tool);

	if (event->mmap2.build_id_size)
		return data_stage__emit(resolver->ids->stage, event);

	/* Without an ID, only the inode tells a reader which file it was. */
	event->header.misc &= ~PERF_RECORD_MISC_MMAP_BUILD_ID;
	if (resolver->released) {
		const struct binary_identity *file = &resolver->released->mapped.identity;

		event->mmap2.maj = file->major;
		event->mmap2.min = file->minor;
		event->mmap2.ino = file->inode;
		event->mmap2.ino_generation = file->generation;
	}
	return data_stage__emit(resolver->ids->stage, event);
}

/* Write a mapping that was held back, ahead of the first sample in it and with its time. */
static void release_mapping(struct inject_resolver *resolver, struct map *map,
			    struct inject_binary *binary)
{
	const struct build_id none = { .size = 0, }, *id = NULL;
	struct perf_sample sample = *resolver->hits->sample;

	if (binary)
		id = inject_ids__decide(resolver->ids, binary);
	if (!sample.evsel->core.attr.sample_id_all)
		sample.evsel = NULL;

	resolver->released = binary;
	perf_event__synthesize_mmap2_build_id(&resolver->tool, &sample, resolver->hits->machine,
					      write_mapping, PERF_RECORD_MISC_USER,
					      sample.pid, sample.tid, map__start(map),
					      map__size(map), map__pgoff(map), id ?: &none,
					      map__prot(map), map__flags(map),
					      binary ? binary->path->name :
						       dso__long_name(map__dso(map)));
}

static void hit_map(struct map_hits *hits, struct map *map, enum address_use use __maybe_unused)
{
	struct inject_resolver *resolver = hits->arg;
	struct dso *dso = map__dso(map);
	struct inject_binary **binary;

	if (map__hit(map))
		return;
	map__set_hit(map);

	binary = data_table__find(&resolver->binary_by_dso, (uintptr_t)RC_CHK_ACCESS(dso), 0);
	if (binary)
		inject_ids__hit(resolver->ids, *binary);
	if (holds_back(resolver))
		release_mapping(resolver, map, binary ? *binary : NULL);
}

static void hit_kernel(struct map_hits *hits, u64 address)
{
	struct inject_resolver *resolver = hits->arg;

	inject_space__touch(&resolver->kernel, resolver->ids, address, &now);
}

int inject_resolver__sample(struct inject_resolver *resolver, union perf_event *event,
			    struct perf_sample *sample, struct machine *machine)
{
	u64 nr_hit = resolver->ids->nr_hit;

	if (!resolver->hits) {
		resolver->hits = map_hits__new();
		if (!resolver->hits)
			return data_stage__no_memory(resolver->ids->stage);
		resolver->hits->on_map = hit_map;
		resolver->hits->on_kernel_address = hit_kernel;
		resolver->hits->arg = resolver;
		/* Each process needs its own mapping of a binary. */
		resolver->hits->unwinds_all = holds_back(resolver);
	}

	inject_resolver__keep_order(resolver, sample);
	if (map_hits__sample(resolver->hits, event, sample, machine))
		return data_stage__no_memory(resolver->ids->stage);
	if (nr_hit != resolver->ids->nr_hit)
		release_kernel_mappings(resolver);
	return resolver->ids->stage->err;
}
