/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Merge deferred user callchains into their samples, for an older perf. Either may come
 * first, since a task can move to another CPU's buffer between the two.
 *
 * Pass the quick look at each sample to data_deferred__sample(), and that at each
 * CALLCHAIN_DEFERRED record to data_deferred__chain(). End with data_deferred__finish().
 */
#ifndef __PERF_DATA_COMPAT_DEFERRED_H
#define __PERF_DATA_COMPAT_DEFERRED_H

#include <stdbool.h>
#include <linux/types.h>

struct data_deferred;
struct data_sample;
struct data_stage;

/* Return a state that gives its samples through @stage, or NULL if memory ran out. */
struct data_deferred *data_deferred__new(struct data_stage *stage);

/* Free @deferred, which may be NULL. */
void data_deferred__delete(struct data_deferred *deferred);

/* Let the sample pass, complete it, or hold it until its chain comes. Returns as take() does. */
int data_deferred__sample(struct data_deferred *deferred, const struct data_sample *peek);

/* Take the chain, and give the samples that wait for it. Returns as take() does. */
int data_deferred__chain(struct data_deferred *deferred, const struct data_sample *peek);

/*
 * Return whether samples are being held. If so, a FINISHED_ROUND would promise an order
 * that the output does not have.
 */
bool data_deferred__holds_samples(const struct data_deferred *deferred);

/* Write the samples that still wait. Returns 0, or -errno after a message. */
int data_deferred__finish(struct data_deferred *deferred);

/* Return how many samples lack their user callchain, or its end. */
u64 data_deferred__nr_incomplete(const struct data_deferred *deferred);

#endif /* __PERF_DATA_COMPAT_DEFERRED_H */
