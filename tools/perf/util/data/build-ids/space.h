/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The kernel's address space, as far as it maps binaries that no sample has hit
 * yet. The kernel's own mapping may span its modules, so ranges may overlap and
 * none replaces another. Each knows when it was mapped, so samples may come in
 * any order.
 *
 * Start from all zeros, call inject_space__add() for each mapping and
 * inject_space__touch() for each address, and end with inject_space__exit().
 */
#ifndef __PERF_DATA_BUILD_IDS_SPACE_H
#define __PERF_DATA_BUILD_IDS_SPACE_H

#include <linux/compiler.h>
#include <linux/list.h>
#include <linux/rbtree.h>
#include <linux/types.h>

struct inject_binary;
struct inject_ids;

/* A place in the order in which perf delivers records. The first field counts most. */
struct inject_moment {
	/* How many rounds had ended when the record was delivered */
	u64	flush;
	u64	time;
	/* How many changes the input has up to and including the record. This breaks ties. */
	u64	change;
};

struct inject_space {
	struct rb_root_cached	ranges;
	/* The last span in which there was nothing to hit. A size of 0 means none. */
	u64			gap_start;
	u64			gap_size;
};

/* Return true if perf delivers a record at @a before one at @b. */
static inline bool inject_moment__is_before(const struct inject_moment *a,
					    const struct inject_moment *b)
{
	if (a->flush != b->flush)
		return a->flush < b->flush;
	if (a->time != b->time)
		return a->time < b->time;
	return a->change < b->change;
}

/* Map @binary, unless it is NULL, at @start to @last from @when on. Returns 0 or -ENOMEM. */
int inject_space__add(struct inject_space *space, u64 start, u64 last,
		      struct inject_binary *binary, const struct inject_moment *when);

/* Free all ranges. */
void inject_space__exit(struct inject_space *space);

/* This is the slow part of inject_space__touch(). */
void __inject_space__touch(struct inject_space *space, struct inject_ids *ids, u64 addr,
			   const struct inject_moment *when);

/* Tell @ids that each binary that was mapped at @addr by @when is hit. */
static inline void inject_space__touch(struct inject_space *space, struct inject_ids *ids,
				       u64 addr, const struct inject_moment *when)
{
	if (unlikely(addr - space->gap_start >= space->gap_size))
		__inject_space__touch(space, ids, addr, when);
}

/* Return true if it is known that nothing is left to hit. */
static inline bool inject_space__is_empty(const struct inject_space *space)
{
	return RB_EMPTY_ROOT(&space->ranges.rb_root);
}

#endif /* __PERF_DATA_BUILD_IDS_SPACE_H */
