/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which samples are worth unwinding, for one who only asks which binaries are on
 * the stacks. Unwinding is slow, and after the first few samples it finds nothing new.
 *
 * A binary can be on a stack only if a word of that stack, or a register, points
 * into its code. Such a word may be stale, so it proves nothing. But if no word
 * points into a binary that is not yet hit, the sample can be skipped.
 */
#ifndef __PERF_BINARIES_STACK_SCAN_H
#define __PERF_BINARIES_STACK_SCAN_H

#include <stdbool.h>
#include <linux/types.h>

struct perf_sample;
struct stack_scan;
struct thread;

/* Return a new scanner, or NULL if memory ran out. */
struct stack_scan *stack_scan__new(void);

/* Free @scan, which may be NULL. */
void stack_scan__delete(struct stack_scan *scan);

/*
 * Return whether the stack of @sample may show a dso that is not yet hit. A word that was
 * offered before, among the same neighbours, does not count again. @epoch counts the
 * changes to the mappings.
 */
bool stack_scan__has_news(struct stack_scan *scan, struct thread *thread,
			  struct perf_sample *sample, u64 epoch);

#endif /* __PERF_BINARIES_STACK_SCAN_H */
