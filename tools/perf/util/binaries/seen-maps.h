/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The address ranges that a thread's samples have been in since the mappings last
 * changed. It lets a tool that only wants to know which maps are hit pass over
 * nearly all addresses without a lookup.
 *
 *	ranges = seen_maps__of(seen, sample->pid, sample->tid, machine->user_changes);
 *	if (!seen_ranges__has(ranges, addr))
 *		find the map, deal with it, and call seen_ranges__add()
 *
 * Start from all zeros. The size is fixed, so any range may be forgotten at any time.
 */
#ifndef __PERF_BINARIES_SEEN_MAPS_H
#define __PERF_BINARIES_SEEN_MAPS_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/compiler.h>
#include <linux/hash.h>
#include <linux/types.h>

#include "util/map.h"

#define SEEN_THREADS	256
#define SEEN_RANGES	24
#define SEEN_HINT_BITS	10

struct seen_range {
	u64	start;
	u64	size;
};

struct seen_ranges {
	pid_t			pid;
	pid_t			tid;
	u64			epoch;
	/* Of all that were added. Each new one replaces the oldest. */
	size_t			nr;
	struct seen_range	ranges[SEEN_RANGES];
	/* The range that last had an address nearby. A search for each frame would mispredict. */
	u8			hints[1 << SEEN_HINT_BITS];
};

struct seen_maps {
	struct seen_ranges	threads[SEEN_THREADS];
};

/* Forget @ranges if the maps have changed. @epoch counts their changes. */
static inline void seen_ranges__renew(struct seen_ranges *ranges, u64 epoch)
{
	if (ranges->epoch != epoch)
		ranges->nr = 0;
	ranges->epoch = epoch;
}

/* Return the ranges of a thread. They are valid until the next call on @seen. */
static inline struct seen_ranges *seen_maps__of(struct seen_maps *seen, pid_t pid, pid_t tid,
						u64 epoch)
{
	struct seen_ranges *ranges = &seen->threads[(u32)tid % SEEN_THREADS];

	if (ranges->pid != pid || ranges->tid != tid)
		ranges->nr = 0;
	ranges->pid = pid;
	ranges->tid = tid;
	seen_ranges__renew(ranges, epoch);
	return ranges;
}

static inline bool seen_range__has(const struct seen_range *range, u64 addr)
{
	return addr - range->start < range->size;
}

/* Return whether @addr is in a range that was added. */
static __always_inline bool seen_ranges__has(struct seen_ranges *ranges, u64 addr)
{
	u8 *hint = &ranges->hints[hash_64(addr >> 16, SEEN_HINT_BITS)];

	if (*hint < ranges->nr && seen_range__has(&ranges->ranges[*hint], addr))
		return true;

	for (size_t i = 0; i < ranges->nr && i < SEEN_RANGES; i++) {
		if (seen_range__has(&ranges->ranges[i], addr)) {
			*hint = i;
			return true;
		}
	}
	return false;
}

/* Add the range of @map. */
static inline void seen_ranges__add(struct seen_ranges *ranges, const struct map *map)
{
	ranges->ranges[ranges->nr++ % SEEN_RANGES] =
		(struct seen_range) { map__start(map), map__size(map) };
}

#endif /* __PERF_BINARIES_SEEN_MAPS_H */
