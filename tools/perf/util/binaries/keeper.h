/* SPDX-License-Identifier: GPL-2.0 */
/*
 * perf record --keep-binaries. A program that is deleted, or whose container is gone, by
 * the end of a recording can't be cached then. So the keeper copies each into the cache as
 * soon as it is mapped, up to a budget, and in the end removes those that have no samples.
 * It holds no file open.
 *
 *	keeper = binary_keeper__start(tracking_evsel, budget);
 *	binary_keeper__note(keeper, event);		for each synthesized record
 *	... record, and then mark the dsos that have samples ...
 *	binary_keeper__settle(keeper, machine);
 *	binary_keeper__delete(keeper);
 *
 * All functions take NULL for a keeper that does nothing.
 */
#ifndef __PERF_BINARIES_KEEPER_H
#define __PERF_BINARIES_KEEPER_H

#include <linux/types.h>

struct binary_keeper;
struct evsel;
struct machine;
union perf_event;

/* Keep what the tasks of the open event @tracking map from now on. NULL after a message. */
struct binary_keeper *binary_keeper__start(const struct evsel *tracking, u64 budget);

/* Keep the program that a process has mapped from before, if it is not at its path here. */
void binary_keeper__note(struct binary_keeper *keeper, const union perf_event *event);

/* Note which copies the hit dsos of @machine need. One with no build ID gets that of its copy. */
void binary_keeper__settle(struct binary_keeper *keeper, struct machine *machine);

/* Remove the copies that were not needed, unless that was never settled, and free @keeper. */
void binary_keeper__delete(struct binary_keeper *keeper);

#endif /* __PERF_BINARIES_KEEPER_H */
