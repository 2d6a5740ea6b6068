// SPDX-License-Identifier: GPL-2.0
/*
 * The tree is built from the top by a multikey quicksort: the tails are grouped by their
 * next frame, and a group that is too light to be shown is not looked at again.
 */
#include "call-tree.h"

#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>

#include "util/callchain.h"
#include "util/shortage.h"

/* What is left of a tail below the node that is being built */
struct rest {
	struct callchain_cursor_node	**frames;
	u64				period;
	u32				nr_frames;
	u32				count;
	/* A node is labelled by the first tail that passes through it. */
	u32				order;
};

struct builder {
	struct callchain_cursor	cursor;
	u64			min_hit;
};

static void append_tails(struct callchain_root *root, struct call_tail *first,
			 struct call_tail *last)
{
	if (root->last_tail)
		root->last_tail->next = first;
	else
		root->first_tail = first;
	root->last_tail = last;
}

void call_tree__add_tail(struct callchain_root *root, struct call_tail *tail)
{
	tail->next = NULL;
	append_tails(root, tail, tail);
	root->max_depth = max_t(u64, root->max_depth, tail->stack->nr_frames - tail->first_frame);
}

void call_tree__merge(struct callchain_root *dst, struct callchain_root *src)
{
	if (!src->first_tail)
		return;

	append_tails(dst, src->first_tail, src->last_tail);
	dst->node.children_hit += src->node.children_hit;
	dst->node.children_count += src->node.children_count;
	src->first_tail = src->last_tail = NULL;
}

static int frame_cmp(struct callchain_cursor_node *a, struct callchain_cursor_node *b)
{
	return a == b ? 0 : callchain_cursor_node__cmp(a, b);
}

static void swap_rests(struct rest *a, struct rest *b)
{
	struct rest kept = *a;

	*a = *b;
	*b = kept;
}

/* Return how many frames all of @rests have in common with @first. The first is known to be. */
static u32 nr_common_frames(const struct rest *first, const struct rest *rests, size_t nr)
{
	u32 common = first->nr_frames;

	for (size_t i = 0; i < nr && common > 1; i++) {
		u32 limit = min(common, rests[i].nr_frames);

		for (common = 1; common < limit; common++) {
			if (frame_cmp(rests[i].frames[common], first->frames[common]))
				break;
		}
	}
	return common;
}

static struct callchain_node *new_node(struct builder *builder, struct callchain_node *parent,
				       struct callchain_cursor_node **frames, u32 nr_frames)
{
	callchain_cursor_reset(&builder->cursor);
	for (u32 i = 0; i < nr_frames; i++) {
		if (callchain_cursor_append(&builder->cursor, frames[i]->ip, &frames[i]->ms,
					    false, NULL, 0, 0, 0, frames[i]->srcline))
			return NULL;
	}
	callchain_cursor_commit(&builder->cursor);
	return callchain_node__add_last_child(parent, &builder->cursor);
}

static int add_children(struct builder *builder, struct callchain_node *parent,
			struct rest *rests, size_t nr, u64 period);

/* Add the child of @parent for @rests, which all start with the same frame. */
static int add_child(struct builder *builder, struct callchain_node *parent,
		     struct rest *rests, size_t nr)
{
	const struct rest *first = rests;
	struct callchain_node *node;
	size_t nr_longer = 0;
	u32 common;

	for (size_t i = 1; i < nr; i++) {
		if (rests[i].order < first->order)
			first = &rests[i];
	}
	common = nr_common_frames(first, rests, nr);
	node = new_node(builder, parent, first->frames, common);
	if (!node)
		return -ENOMEM;

	for (size_t i = 0; i < nr; i++) {
		struct rest rest = rests[i];

		if (rest.nr_frames == common) {
			node->hit += rest.period;
			node->count += rest.count;
			continue;
		}
		node->children_hit += rest.period;
		node->children_count += rest.count;
		rest.frames += common;
		rest.nr_frames -= common;
		rests[nr_longer++] = rest;
	}
	return add_children(builder, node, rests, nr_longer, node->children_hit);
}

static u64 min_child_hit(const struct builder *builder, const struct callchain_node *parent)
{
	if (callchain_param.mode == CHAIN_GRAPH_REL)
		return parent->children_hit * (callchain_param.min_percent / 100);
	return builder->min_hit;
}

/* Add children to @parent for @rests, whose periods add up to @period. */
static int add_children(struct builder *builder, struct callchain_node *parent,
			struct rest *rests, size_t nr, u64 period)
{
	u64 min_hit = min_child_hit(builder, parent);
	int err = 0;

	while (!err && nr && period >= min_hit) {
		struct callchain_cursor_node *pivot = rests[nr / 2].frames[0];
		size_t equal = 0, after = nr;
		u64 period_before = 0, period_equal = 0;

		for (size_t i = 0; i < after;) {
			int cmp = frame_cmp(rests[i].frames[0], pivot);

			if (cmp < 0) {
				period_before += rests[i].period;
				swap_rests(&rests[i++], &rests[equal++]);
			} else if (cmp > 0) {
				swap_rests(&rests[i], &rests[--after]);
			} else {
				period_equal += rests[i++].period;
			}
		}

		err = add_children(builder, parent, rests, equal, period_before);
		if (!err && period_equal >= min_hit)
			err = add_child(builder, parent, rests + equal, after - equal);
		rests += after;
		nr -= after;
		period -= period_before + period_equal;
	}
	return err;
}

static int build(struct builder *builder, struct callchain_root *root)
{
	const struct call_tail *tail;
	struct rest *rests;
	size_t nr = 0;
	int err;

	for (tail = root->first_tail; tail; tail = tail->next)
		nr++;
	rests = calloc(nr, sizeof(*rests));
	if (!rests)
		return -ENOMEM;

	for (tail = root->first_tail, nr = 0; tail; tail = tail->next, nr++) {
		rests[nr] = (struct rest) {
			.frames		= tail->stack->frames + tail->first_frame,
			.nr_frames	= tail->stack->nr_frames - tail->first_frame,
			.period		= tail->stack->period,
			.count		= tail->stack->count,
			.order		= nr,
		};
	}
	err = add_children(builder, &root->node, rests, nr, root->node.children_hit);
	free(rests);
	return err;
}

void call_tree__build(struct callchain_root *root, u64 min_hit)
{
	struct builder builder = { .min_hit = min_hit };

	if (!root->first_tail)
		return;

	free_callchain(root);
	if (root->node.children_hit < min_child_hit(&builder, &root->node))
		return;

	shortage__note(build(&builder, root), "a call graph");
	callchain_cursor_cleanup(&builder.cursor);
}
