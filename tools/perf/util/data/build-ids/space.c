// SPDX-License-Identifier: GPL-2.0
#include "space.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <linux/interval_tree_generic.h>
#include <linux/kernel.h>

#include "ids.h"

struct range {
	struct rb_node		node;
	u64			start;
	u64			last;
	u64			subtree_last;
	struct inject_binary	*binary;
	struct inject_moment	from;
};

#define RANGE_START(range)	((range)->start)
#define RANGE_LAST(range)	((range)->last)
INTERVAL_TREE_DEFINE(struct range, node, u64, subtree_last, RANGE_START, RANGE_LAST,
		     static inline, ranges)

int inject_space__add(struct inject_space *space, u64 start, u64 last,
		      struct inject_binary *binary, const struct inject_moment *when)
{
	struct range *range;

	if (!binary || binary->hit || last < start)
		return 0;

	range = malloc(sizeof(*range));
	if (!range)
		return -ENOMEM;
	*range = (struct range) { .start = start, .last = last, .binary = binary, .from = *when };
	ranges_insert(range, &space->ranges);
	space->gap_size = 0;
	return 0;
}

void inject_space__exit(struct inject_space *space)
{
	struct range *range, *next;

	rbtree_postorder_for_each_entry_safe(range, next, &space->ranges.rb_root, node)
		free(range);
	space->ranges = RB_ROOT_CACHED;
}

/* Shrink [*@start, *@last] to the gap around @addr. Returns false if a range covers @addr. */
static bool find_gap(const struct rb_root_cached *tree, u64 addr, u64 *start, u64 *last)
{
	const struct rb_node *node = tree->rb_root.rb_node;

	while (node) {
		const struct range *range = rb_entry(node, struct range, node);
		u64 end = range->last;

		if (addr < range->start) {
			*last = min(*last, range->start - 1);
			node = node->rb_left;
			continue;
		}

		if (node->rb_left)
			end = max(end, rb_entry(node->rb_left, struct range, node)->subtree_last);
		if (end >= addr)
			return false;
		*start = max(*start, end + 1);
		node = node->rb_right;
	}
	return true;
}

void __inject_space__touch(struct inject_space *space, struct inject_ids *ids, u64 addr,
			   const struct inject_moment *when)
{
	u64 start = 0, last = UINT64_MAX - 1;
	struct range *range, *next;

	if (find_gap(&space->ranges, addr, &start, &last)) {
		space->gap_start = start;
		space->gap_size = last - start + 1;
		return;
	}

	for (range = ranges_iter_first(&space->ranges, addr, addr); range; range = next) {
		next = ranges_iter_next(range, addr, addr);
		if (!inject_moment__is_before(when, &range->from))
			inject_ids__hit(ids, range->binary);

		if (range->binary->hit) {
			ranges_remove(range, &space->ranges);
			free(range);
		}
	}
}
