/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An address space, as far as it maps binaries that no sample has hit yet.
 * That is soon very little, so most addresses are dismissed at once. Each range
 * knows when it was mapped and replaced, so samples may come in any order.
 */
#ifndef __PERF_INJECT_SPACE_H
#define __PERF_INJECT_SPACE_H

#include <linux/compiler.h>
#include <linux/list.h>
#include <linux/rbtree.h>
#include <linux/types.h>

struct inject_binary;
struct inject_ids;

/* A place in the order in which perf delivers records, most significant first. */
struct inject_moment {
	u64	flush;
	u64	time;
	/* How many changes to mappings were stored up to here */
	u64	change;
};

struct inject_space {
	/* What is mapped after the last change, and what earlier changes replaced */
	struct rb_root_cached	live;
	struct rb_root_cached	replaced;
	/* The last span that was found to hold no range; empty if the size is 0 */
	u64			gap_start;
	u64			gap_size;
};

/* These return 0 or -ENOMEM. A NULL @binary maps nothing. */
int inject_space__add(struct inject_space *space, u64 start, u64 last,
		      struct inject_binary *binary, const struct inject_moment *when);
int inject_space__remove(struct inject_space *space, u64 start, u64 last,
			 const struct inject_moment *when);
int inject_space__inherit(struct inject_space *space, const struct inject_space *parent,
			  const struct inject_moment *when);

/* Once no sample can be older than the last change. */
void inject_space__forget_replaced(struct inject_space *space);
void inject_space__exit(struct inject_space *space);

void __inject_space__touch(struct inject_space *space, struct inject_ids *ids, u64 addr,
			   const struct inject_moment *when);

/* Hit what was mapped at @addr at that moment. */
static inline void inject_space__touch(struct inject_space *space, struct inject_ids *ids,
				       u64 addr, const struct inject_moment *when)
{
	if (unlikely(addr - space->gap_start >= space->gap_size))
		__inject_space__touch(space, ids, addr, when);
}

static inline bool inject_space__is_empty(const struct inject_space *space)
{
	return RB_EMPTY_ROOT(&space->live.rb_root) && RB_EMPTY_ROOT(&space->replaced.rb_root);
}

#endif /* __PERF_INJECT_SPACE_H */
