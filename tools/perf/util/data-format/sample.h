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
	u16			cpumode;
	u64			ip;
	/* Of u64s and of perf_branch_entries, at any alignment */
	size_t			nr_chain;
	const void		*chain;
	size_t			nr_branches;
	const void		*branches;
	/* One for each bit of sample_regs_user; NULL if there are none */
	const void		*user_regs;
};

/*
 * @record is one of the kernel's, in host order. False if it has no event, or
 * is too short for these fields.
 */
bool data_sample__peek(struct data_sample *sample, const struct data_recording *recording,
		       const void *record);

#define DATA_SAMPLE_RUN_MAX 128

/* Samples that lie side by side, and that this quick look has checked to their last byte. */
struct data_sample_run {
	size_t			nr;
	size_t			size;
	struct data_sample	samples[DATA_SAMPLE_RUN_MAX];
};

/* Take as many as there are at the front of @bytes, which are in host order. */
void data_sample_run__peek(struct data_sample_run *run, const struct data_recording *recording,
			   const void *bytes, size_t size);

#endif /* __PERF_DATA_FORMAT_SAMPLE_H */
