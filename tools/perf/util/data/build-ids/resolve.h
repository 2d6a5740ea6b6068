/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tells the build-ID stage of the hits that binaries/hits.h finds in a session. That is
 * slower than hits.h, but it can unwind user stacks, and hold a mapping back until a
 * sample needs it.
 */
#ifndef __PERF_DATA_BUILD_IDS_RESOLVE_H
#define __PERF_DATA_BUILD_IDS_RESOLVE_H

#include <linux/list.h>

#include "space.h"
#include "util/data/stage/table.h"
#include "util/tool.h"

struct machine;
struct map_hits;
struct perf_sample;

struct inject_resolver {
	/* Only to find the resolver from a synthesizer's callback */
	struct perf_tool	tool;
	/* Set by the caller before the first record */
	struct inject_ids	*ids;
	struct data_table	binary_by_dso;
	struct inject_space	kernel;
	struct map_hits		*hits;
	/* The kernel's mappings that no sample has needed yet */
	struct list_head	held;
	/* Whether the session sorts and flushes each round; set by the caller */
	bool			has_rounds;
	/* Of the mapping that is being written, or NULL */
	struct inject_binary	*released;
	/* Of the last record that the session delivered */
	u64			time;
};

void inject_resolver__init(struct inject_resolver *resolver);
void inject_resolver__exit(struct inject_resolver *resolver);

/* Before any record that the session has sorted is written. Returns 0 or -errno. */
int inject_resolver__keep_order(struct inject_resolver *resolver, const struct perf_sample *sample);

/* Add an MMAP or MMAP2 to @machine. Returns 1 if it is held back, 0 or -errno. */
int inject_resolver__mapping(struct inject_resolver *resolver, union perf_event *event,
			     struct perf_sample *sample, struct machine *machine);

/* Before a sample or a deferred callchain is written. Returns 0 or -errno. */
int inject_resolver__sample(struct inject_resolver *resolver, union perf_event *event,
			    struct perf_sample *sample, struct machine *machine);

#endif /* __PERF_DATA_BUILD_IDS_RESOLVE_H */
