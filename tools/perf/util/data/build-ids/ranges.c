// SPDX-License-Identifier: GPL-2.0
/*
 * The ranges do not overlap, and form a treap: a search tree by address that is
 * also a heap by a random priority, which keeps it shallow. Unlike an rbtree it
 * needs no pointers to parents, so that many trees can share a subtree.
 */
#include "ranges.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "ids.h"

struct inject_range {
	struct inject_range	*left;
	struct inject_range	*right;
	u64			start;
	u64			last;
	struct inject_binary	*binary;
	u32			nr_refs;
	u32			priority:31;
	/* Every binary in this subtree is known to be hit, so searches skip it. */
	u32			all_hit:1;
};

static struct inject_range *get(struct inject_range *tree)
{
	if (tree)
		tree->nr_refs++;
	return tree;
}

static void put(struct inject_range *tree)
{
	if (!tree || --tree->nr_refs)
		return;
	put(tree->left);
	put(tree->right);
	free(tree);
}

/* Make *@link safe to change, by copying it if another tree has it too. */
static int unshare_range(struct inject_range **link)
{
	struct inject_range *range = *link;

	if (range->nr_refs > 1) {
		range = memdup(range, sizeof(*range));
		if (!range)
			return -ENOMEM;
		range->nr_refs = 1;
		get(range->left);
		get(range->right);
		put(*link);
		*link = range;
	}
	range->all_hit = false;
	return 0;
}

/* Move the ranges that start after @addr from *@tree to the new tree *@above. */
static int split(struct inject_range **tree, u64 addr, struct inject_range **above)
{
	struct inject_range *rest = *tree, **below = tree;
	int err = 0;

	while (rest) {
		err = unshare_range(&rest);
		if (err)
			break;

		if (rest->start <= addr) {
			*below = rest;
			below = &rest->right;
			rest = rest->right;
		} else {
			*above = rest;
			above = &rest->left;
			rest = rest->left;
		}
	}
	put(rest);
	*below = NULL;
	*above = NULL;
	return err;
}

/* Add @above, all of which lies after *@tree. This takes over the reference, even if it fails. */
static int join(struct inject_range **tree, struct inject_range *above)
{
	while (*tree && above) {
		bool stays_on_top = (*tree)->priority >= above->priority;
		int err = unshare_range(stays_on_top ? tree : &above);
		struct inject_range *below = *tree;

		if (err) {
			put(above);
			return err;
		}

		if (stays_on_top) {
			tree = &below->right;
		} else {
			*tree = above;
			tree = &above->left;
			above = above->left;
			*tree = below;
		}
	}
	if (above)
		*tree = above;
	return 0;
}

static bool can_be_hit(const struct inject_binary *binary)
{
	return binary && !binary->hit;
}

/* Add a range that lies after all of *@tree, unless it has nothing to hit. */
static int append(struct inject_range **tree, u64 start, u64 last, struct inject_binary *binary)
{
	struct inject_range *range;

	if (!can_be_hit(binary))
		return 0;

	range = malloc(sizeof(*range));
	if (!range)
		return -ENOMEM;
	*range = (struct inject_range) {
		.start		= start,
		.last		= last,
		.binary		= binary,
		.nr_refs	= 1,
		.priority	= random(),
	};
	return join(tree, range);
}

static const struct inject_range *find(const struct inject_range *tree, u64 addr)
{
	while (tree && (addr < tree->start || addr > tree->last))
		tree = addr < tree->start ? tree->left : tree->right;
	return tree;
}

static bool is_all_hit(const struct inject_range *tree)
{
	return !tree || tree->all_hit;
}

/* A hit is never taken back, so this holds for every tree that shares @tree. */
static void update_all_hit(struct inject_range *tree)
{
	tree->all_hit = tree->binary->hit && is_all_hit(tree->left) && is_all_hit(tree->right);
}

/* Find the first range that is not hit and that ends at or after @addr. */
static const struct inject_range *next_unhit(struct inject_range *tree, u64 addr)
{
	const struct inject_range *found = NULL;

	if (is_all_hit(tree))
		return NULL;

	if (tree->last >= addr) {
		found = next_unhit(tree->left, addr);
		if (!found && !tree->binary->hit)
			found = tree;
	}
	if (!found)
		found = next_unhit(tree->right, addr);
	update_all_hit(tree);
	return found;
}

/* Find the last range that is not hit and that starts at or before @addr. */
static const struct inject_range *previous_unhit(struct inject_range *tree, u64 addr)
{
	const struct inject_range *found = NULL;

	if (is_all_hit(tree))
		return NULL;

	if (tree->start <= addr) {
		found = previous_unhit(tree->right, addr);
		if (!found && !tree->binary->hit)
			found = tree;
	}
	if (!found)
		found = previous_unhit(tree->left, addr);
	update_all_hit(tree);
	return found;
}

/* Put @binary between @start and @last, and keep the ends of the ranges that reach beyond. */
static int replace(struct inject_range **tree, u64 start, u64 last, struct inject_binary *binary)
{
	struct inject_range head = { .start = start }, tail = {}, *inside = NULL, *above;
	const struct inject_range *old;
	int err;

	old = find(*tree, start);
	if (old && old->start < start)
		head = *old;
	old = find(*tree, last);
	if (old && old->last > last)
		tail = *old;

	err = split(tree, last, &above);
	if (err)
		goto out;

	if (head.start) {
		err = split(tree, head.start - 1, &inside);
	} else {
		inside = *tree;
		*tree = NULL;
	}
	put(inside);

	if (!err)
		err = append(tree, head.start, start - 1, head.binary);
	if (!err)
		err = append(tree, start, last, binary);
	if (!err)
		err = append(tree, last + 1, tail.last, tail.binary);
	if (!err)
		return join(tree, above);
out:
	put(above);
	return err;
}

int inject_ranges__map(struct inject_ranges *ranges, u64 start, u64 last,
		       struct inject_binary *binary)
{
	if (last < start)
		return 0;

	/* Most mappings neither add nor hide anything to hit, and the tree can stay shared. */
	if (!can_be_hit(binary)) {
		const struct inject_range *next = next_unhit(ranges->root, start);

		if (!next || next->start > last)
			return 0;
	}

	ranges->gap_size = 0;
	return replace(&ranges->root, start, last, binary);
}

static int map_tree(struct inject_ranges *ranges, const struct inject_range *tree)
{
	int err;

	if (!tree)
		return 0;

	err = map_tree(ranges, tree->left);
	if (err)
		return err;
	err = inject_ranges__map(ranges, tree->start, tree->last, tree->binary);
	if (err)
		return err;
	return map_tree(ranges, tree->right);
}

int inject_ranges__map_all(struct inject_ranges *ranges, const struct inject_ranges *other)
{
	if (!inject_ranges__is_empty(ranges))
		return map_tree(ranges, other->root);

	*ranges = inject_ranges__copy(other);
	return 0;
}

struct inject_ranges inject_ranges__copy(const struct inject_ranges *ranges)
{
	get(ranges->root);
	return *ranges;
}

void inject_ranges__clear(struct inject_ranges *ranges)
{
	put(ranges->root);
	*ranges = (struct inject_ranges) {};
}

void __inject_ranges__touch(struct inject_ranges *ranges, struct inject_ids *ids, u64 addr)
{
	const struct inject_range *next = next_unhit(ranges->root, addr), *previous;

	if (next && next->start <= addr) {
		inject_ids__hit(ids, next->binary);
		return;
	}

	previous = previous_unhit(ranges->root, addr);
	if (!previous && !next)
		inject_ranges__clear(ranges);

	ranges->gap_start = previous ? previous->last + 1 : 0;
	ranges->gap_size = (next ? next->start : UINT64_MAX) - ranges->gap_start;
}
