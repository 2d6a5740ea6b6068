/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table of distinct stacks. It takes the addresses of a sample as perf script
 * would print them, has perf resolve each address the first time that it is seen,
 * and gives the stack a number.
 *
 * A table serves one session, and must be exited before that is deleted. What it
 * makes of an address is up to its user, who gives it a number in turn. A stack is
 * the list of those numbers, outermost first, so addresses that the user does not
 * tell apart make the same stack.
 */
#ifndef __PERF_PROFILE_STACKS_H
#define __PERF_PROFILE_STACKS_H

#include "set.h"
#include "util/callchain.h"

struct addr_location;
struct perf_sample;
struct stack_table;
struct thread;

/*
 * Return a number for the new address @ip, or a negative errno. @al has its map, if it
 * has one. @frames has what is inlined there, innermost first, and then its function.
 */
typedef int (*stack_table_name_fn)(struct stack_table *table, const struct addr_location *al,
				   u64 ip, struct callchain_cursor *frames);

struct stack_table {
	stack_table_name_fn	name;
	/* Set this if @name tells apart the addresses at which a binary is mapped. */
	bool			keeps_ip;
	struct profile_set	*stacks;
	struct profile_set	addresses;
	/* Some of those again, where they can be found by their ip alone */
	struct recent_address	*recent;

	/* It has no nodes: the sample's addresses are the first cursor.nr of @raw. */
	struct callchain_cursor	cursor;
	struct raw_address	*raw;
	size_t			max_raw;
	u32			*ids;
	size_t			max_ids;
	struct callchain_cursor	frames;
};

/* Make an empty table, which adds to @stacks. That stays the caller's, and may be shared. */
void stack_table__init(struct stack_table *table, struct profile_set *stacks,
		       stack_table_name_fn name);

void stack_table__exit(struct stack_table *table);

/*
 * Return the number of the stack of @sample, or a negative errno. A sample that has
 * no callchain is a stack of one frame.
 */
int stack_table__add(struct stack_table *table, struct thread *thread, struct perf_sample *sample);

/*
 * The same for what thread__resolve_callchain() finds, and no more: the stack may be empty.
 * It is listed in the reverse of callchain_param.order.
 */
int stack_table__add_callchain(struct stack_table *table, struct thread *thread,
			       struct perf_sample *sample, int max_stack);

#endif /* __PERF_PROFILE_STACKS_H */
