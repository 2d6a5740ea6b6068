/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which maps the samples of a session hit. This is one of two ways to find that out. The
 * other, data/build-ids/hits.h, needs no session and sorts no samples, but can't unwind.
 *
 *	struct map_hits *hits = map_hits__new();
 *
 *	map_hits__sample(hits, event, sample, machine);		for each sample
 *	map_hits__delete(hits);
 *
 * Each dso that a sample needs is marked as hit. No symbols are loaded for that.
 */
#ifndef __PERF_BINARIES_HITS_H
#define __PERF_BINARIES_HITS_H

#include "addresses.h"
#include "seen-maps.h"

struct machine;
struct stack_scan;
union perf_event;

struct map_hits {
	/* The caller may set these. */
	/* Told of each map that is hit, at least once */
	void			(*on_map)(struct map_hits *hits, struct map *map,
					  enum address_use use);
	/* Told of each address in the kernel, which is then not looked up */
	void			(*on_kernel_address)(struct map_hits *hits, u64 address);
	void			*arg;
	/* Unwind each user stack, and not only those that may lead to a dso that is not yet hit. */
	bool			unwinds_all;
	/* Tell on_map() of each address of each sample. */
	bool			tells_all;

	/* The sample that the callbacks are told of */
	struct perf_sample	*sample;
	struct machine		*machine;

	struct thread		*thread;
	int			err;
	struct seen_ranges	*ranges;
	struct seen_maps	seen;
	struct seen_ranges	kernel;
	struct stack_scan	*scan;
};

/* Return a new one, or NULL if memory ran out. */
struct map_hits *map_hits__new(void);

/* Free @hits, which may be NULL. */
void map_hits__delete(struct map_hits *hits);

/* Take a sample or a deferred callchain. Returns 0 or -ENOMEM. */
int map_hits__sample(struct map_hits *hits, union perf_event *event, struct perf_sample *sample,
		     struct machine *machine);

/* Return the map of the module or the BPF program at @address, or else that of the kernel. */
struct map *machine__kernel_map_at(struct machine *machine, u64 address);

#endif /* __PERF_BINARIES_HITS_H */
