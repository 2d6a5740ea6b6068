/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The mappings of a process at one moment, as far as they are of binaries that
 * no sample has hit yet. That is soon very few, so most addresses are dismissed
 * at once.
 *
 * A copy shares its memory with the original until one of them changes. So a
 * fork costs the same however much the parent has mapped.
 *
 * Start from all zeros, call inject_ranges__map() for each mapping and
 * inject_ranges__touch() for each address, and end with inject_ranges__clear().
 */
#ifndef __PERF_DATA_BUILD_IDS_RANGES_H
#define __PERF_DATA_BUILD_IDS_RANGES_H

#include <stdbool.h>
#include <linux/compiler.h>
#include <linux/types.h>

struct inject_binary;
struct inject_ids;
struct inject_range;

struct inject_ranges {
	struct inject_range	*root;
	/* The last span in which there was nothing to hit. A size of 0 means none. */
	u64			gap_start;
	u64			gap_size;
};

/*
 * Map @binary from @start to @last, in place of what was there. A NULL @binary
 * only unmaps. Returns 0, or -ENOMEM, after which mappings may be missing.
 */
int inject_ranges__map(struct inject_ranges *ranges, u64 start, u64 last,
		       struct inject_binary *binary);

/* Map all that @other maps, in place of what was there. Returns 0 or -ENOMEM. */
int inject_ranges__map_all(struct inject_ranges *ranges, const struct inject_ranges *other);

/* Return a copy, which the caller must clear. This takes constant time and can't fail. */
struct inject_ranges inject_ranges__copy(const struct inject_ranges *ranges);

/* Unmap everything, and free what no copy shares. */
void inject_ranges__clear(struct inject_ranges *ranges);

/* This is the slow part of inject_ranges__touch(). */
void __inject_ranges__touch(struct inject_ranges *ranges, struct inject_ids *ids, u64 addr);

/* Tell @ids that the binary at @addr is hit, if there is one. */
static inline void inject_ranges__touch(struct inject_ranges *ranges, struct inject_ids *ids,
					u64 addr)
{
	if (unlikely(addr - ranges->gap_start >= ranges->gap_size))
		__inject_ranges__touch(ranges, ids, addr);
}

/* Return true if it is known that nothing is left to hit. */
static inline bool inject_ranges__is_empty(const struct inject_ranges *ranges)
{
	return !ranges->root;
}

#endif /* __PERF_DATA_BUILD_IDS_RANGES_H */
