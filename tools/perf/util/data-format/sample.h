/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A quick look at when a record was written, by whom, and at the code that a
 * sample was in, for loops that can't afford a walk over every field.
 */
#ifndef __PERF_DATA_FORMAT_SAMPLE_H
#define __PERF_DATA_FORMAT_SAMPLE_H

#include "recording.h"

struct data_sample {
	const struct data_event	*event;
	/* 0, -1 and 0 where the record has none */
	u64			time;
	pid_t			pid;
	u64			ip;
	/* Of u64s and of perf_branch_entries, at any alignment */
	size_t			nr_chain;
	const void		*chain;
	size_t			nr_branches;
	const void		*branches;
};

/*
 * @record is one of the kernel's, in host order. False if it has no event, or
 * is too short for these fields.
 */
bool data_sample__peek(struct data_sample *sample, const struct data_recording *recording,
		       const void *record);

#endif /* __PERF_DATA_FORMAT_SAMPLE_H */
