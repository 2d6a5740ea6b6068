/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The call graph of a hist entry, built when it is sorted and only as far as it is shown.
 *
 * Until then a struct callchain_root has just a list of tails. A tail is the part of a
 * distinct stack from the entry's frame on, and has the weight of that stack.
 */
#ifndef __PERF_PROFILE_CALL_TREE_H
#define __PERF_PROFILE_CALL_TREE_H

#include <linux/types.h>

struct callchain_cursor_node;
struct callchain_root;

struct call_stack {
	/* The sum of the periods of its samples, and their number */
	u64				period;
	u32				count;
	u32				nr_frames;
	/* In the order of callchain_param.order */
	struct callchain_cursor_node	**frames;
};

struct call_tail {
	struct call_tail	*next;
	const struct call_stack	*stack;
	u32			first_frame;
};

/*
 * Add @tail, which has at least one frame, to @root. It stays the caller's, who also adds
 * the weight of each sample to the children_hit and children_count of the root's node.
 */
void call_tree__add_tail(struct callchain_root *root, struct call_tail *tail);

/* Move the tails of @src to @dst. */
void call_tree__merge(struct callchain_root *dst, struct callchain_root *src);

/*
 * If @root has tails, replace its tree by what callchain_append() would make of them, less
 * the branches that callchain_param.sort() would leave out for @min_hit.
 */
void call_tree__build(struct callchain_root *root, u64 min_hit);

#endif /* __PERF_PROFILE_CALL_TREE_H */
