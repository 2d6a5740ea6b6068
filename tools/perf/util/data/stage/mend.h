/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stage that makes a repaired recording fit for any perf. Older versions refuse
 * a whole recording for one feature that is odd or missing, and stop at a record
 * that is unaligned. This takes such features away, supplies what it can, and says
 * on stderr what it changes.
 */
#ifndef __PERF_DATA_STAGE_MEND_H
#define __PERF_DATA_STAGE_MEND_H

#include "util/data/io/source.h"

struct data_mend_options {
	/* A recording with the same events, whose features may be borrowed, or NULL */
	const struct data_recording	*like;
	const char			*like_name;
	/* The input was in the other byte order, as its tracepoints' raw data still is. */
	bool				was_foreign;
};

/* What has passed the stage */
struct data_mend_counts {
	u64	nr_records;
	u64	nr_samples;
	/* One of the records is more than a marker or a part of the description. */
	bool	has_content;
};

/* Return the stage on @input, or NULL. @options and @counts must outlive it. */
struct data_source *data_mend__new(struct data_source *input,
				   const struct data_mend_options *options,
				   struct data_mend_counts *counts);

#endif /* __PERF_DATA_STAGE_MEND_H */
