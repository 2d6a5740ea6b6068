// SPDX-License-Identifier: GPL-2.0
#include "inject-space.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <linux/interval_tree_generic.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "inject-ids.h"

struct range {
	struct rb_node		node;
	u64			start;
	u64			last;
	u64			subtree_last;
	struct inject_binary	*binary;
	struct inject_moment	from;
	/* Of one that was replaced */
	struct inject_moment	until;
};

#define RANGE_START(range)	((range)->start)
#define RANGE_LAST(range)	((range)->last)
INTERVAL_TREE_DEFINE(struct range, node, u64, subtree_last, RANGE_START, RANGE_LAST,
		     static inline, ranges)

static bool is_before(const struct inject_moment *a, const struct inject_moment *b)
{
	if (a->flush != b->flush)
		return a->flush < b->flush;
	return a->time != b->time ? a->time < b->time : a->change < b->change;
}

static int add_part(struct rb_root_cached *tree, const struct range *whole, u64 start, u64 last)
{
	struct range *part = memdup(whole, sizeof(*part));

	if (!part)
		return -ENOMEM;
	part->start = start;
	part->last = last;
	ranges_insert(part, tree);
	return 0;
}

int inject_space__add(struct inject_space *space, u64 start, u64 last,
		      struct inject_binary *binary, const struct inject_moment *when)
{
	struct range range = { .binary = binary, .from = *when };

	if (!binary || binary->hit || last < start)
		return 0;
	space->gap_size = 0;
	return add_part(&space->live, &range, start, last);
}

int inject_space__remove(struct inject_space *space, u64 start, u64 last,
			 const struct inject_moment *when)
{
	struct range *old;
	int err = 0;

	while (!err && start <= last && (old = ranges_iter_first(&space->live, start, last))) {
		ranges_remove(old, &space->live);
		old->until = *when;
		if (!old->binary->hit) {
			err = add_part(&space->replaced, old,
				       max(old->start, start), min(old->last, last));
			if (!err && old->start < start)
				err = add_part(&space->live, old, old->start, start - 1);
			if (!err && old->last > last)
				err = add_part(&space->live, old, last + 1, old->last);
		}
		free(old);
	}
	return err;
}

int inject_space__inherit(struct inject_space *space, const struct inject_space *parent,
			  const struct inject_moment *when)
{
	int err = 0;

	for (struct rb_node *node = rb_first_cached(&parent->live); node && !err;
	     node = rb_next(node)) {
		const struct range *range = rb_entry(node, struct range, node);

		err = inject_space__remove(space, range->start, range->last, when) ?:
		      inject_space__add(space, range->start, range->last, range->binary, when);
	}
	return err;
}

static void clear(struct rb_root_cached *tree)
{
	struct range *range, *next;

	rbtree_postorder_for_each_entry_safe(range, next, &tree->rb_root, node)
		free(range);
	*tree = RB_ROOT_CACHED;
}

void inject_space__forget_replaced(struct inject_space *space)
{
	clear(&space->replaced);
}

void inject_space__exit(struct inject_space *space)
{
	clear(&space->live);
	clear(&space->replaced);
}

/* Shrink [*@start, *@last] to what no range covers. False if one covers @addr itself. */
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

static void touch_tree(struct rb_root_cached *tree, bool is_live, struct inject_ids *ids, u64 addr,
		       const struct inject_moment *when)
{
	struct range *range, *next;

	for (range = ranges_iter_first(tree, addr, addr); range; range = next) {
		next = ranges_iter_next(range, addr, addr);
		if (!is_before(when, &range->from) && (is_live || is_before(when, &range->until)))
			inject_ids__hit(ids, range->binary);

		if (range->binary->hit) {
			ranges_remove(range, tree);
			free(range);
		}
	}
}

void __inject_space__touch(struct inject_space *space, struct inject_ids *ids, u64 addr,
			   const struct inject_moment *when)
{
	u64 start = 0, last = UINT64_MAX - 1;

	if (find_gap(&space->live, addr, &start, &last) &&
	    find_gap(&space->replaced, addr, &start, &last)) {
		space->gap_start = start;
		space->gap_size = last - start + 1;
		return;
	}
	touch_tree(&space->live, /*is_live=*/true, ids, addr, when);
	touch_tree(&space->replaced, /*is_live=*/false, ids, addr, when);
}
