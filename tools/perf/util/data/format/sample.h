/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A quick look at a record: when it was written, by whom, and what code a sample was
 * in. This is for loops that can't afford a walk over every field.
 *
 * Call data_sample__peek() for one record, or data_sample_run__peek() for many samples.
 * What they fill in points into the records.
 */
#ifndef __PERF_DATA_FORMAT_SAMPLE_H
#define __PERF_DATA_FORMAT_SAMPLE_H

#include "recording.h"

struct data_sample {
	/* The record, at any alignment, and its header.size */
	const void		*record;
	size_t			size;
	const struct data_event	*event;
	/* These are 0, -1 and 0 if the record lacks the field. */
	u64			time;
	pid_t			pid;
	u16			cpumode;
	u64			ip;
	/* The callchain has u64s and the branch stack perf_branch_entries, at any alignment. */
	size_t			nr_chain;
	const void		*chain;
	size_t			nr_branches;
	const void		*branches;
	/* One for each bit of sample_regs_user; NULL if there are none */
	const void		*user_regs;
};

/*
 * Fill @sample from @record, which is any record of the kernel's, in host order.
 * Returns false if it has no event, or is too short for these fields.
 */
bool data_sample__peek(struct data_sample *sample, const struct data_recording *recording,
		       const void *record);

/* Return whether the kernel had no branch stack for @sample, and so left out its hw_idx too. */
bool data_sample__lacks_hw_idx(const struct data_sample *sample,
			       const struct data_recording *recording);

#define DATA_SAMPLE_RUN_MAX 128

/* Samples that lie side by side, and that this quick look has found to be valid. */
struct data_sample_run {
	size_t			nr;
	size_t			size;
	struct data_sample	samples[DATA_SAMPLE_RUN_MAX];
};

/* Fill @run with the valid samples at the front of @bytes, which are in host order. */
void data_sample_run__peek(struct data_sample_run *run, const struct data_recording *recording,
			   const void *bytes, size_t size);

#endif /* __PERF_DATA_FORMAT_SAMPLE_H */
