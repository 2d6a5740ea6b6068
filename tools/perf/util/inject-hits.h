/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which binaries the samples hit, without sorting the samples.
 *
 * At the end of a round, perf delivers in order of time all records that are no
 * later than the last one of the round before. This does the same to the few
 * records that change mappings, and then tests the samples of that time, in any
 * order, against the history that those leave in each inject_space.
 */
#ifndef __PERF_INJECT_HITS_H
#define __PERF_INJECT_HITS_H

#include "hashmap.h"
#include "inject-backlog.h"
#include "inject-space.h"

struct data_sample_run;
struct inject_change;
struct inject_mapping;

struct inject_hits {
	struct inject_ids	*ids;
	struct inject_space	kernel;
	struct hashmap		processes;
	/* The last one that was looked up, which may have no space */
	pid_t			cached_pid;
	struct inject_space	*cached_space;

	/* What waits for the end of a round */
	struct inject_change	*changes;
	size_t			nr_changes;
	size_t			max_changes;
	struct inject_backlog	this_round;
	struct inject_backlog	last_round;

	u64			nr_flushes;
	u64			nr_changes_ever;
	/* Of the samples in @this_round */
	u64			min_time;
	/* Of all records so far, of those a round ago, and of those two rounds ago */
	u64			max_time;
	u64			flush_time;
	u64			flushed_time;
};

/* Each function that returns an int gives 0, or -errno after a message. */
void inject_hits__init(struct inject_hits *hits, struct inject_ids *ids);
void inject_hits__exit(struct inject_hits *hits);

/* Show it every record before that is written. @mapping is for MMAP and MMAP2. */
int inject_hits__record(struct inject_hits *hits, const void *record,
			const struct inject_mapping *mapping);
/* The same for many samples at once. */
int inject_hits__samples(struct inject_hits *hits, const struct data_sample_run *run);
int inject_hits__finish(struct inject_hits *hits);

#endif /* __PERF_INJECT_HITS_H */
