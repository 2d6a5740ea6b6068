/* SPDX-License-Identifier: GPL-2.0 */
/* 'perf data convert' to a profile: add up the stacks of recordings, and write them out. */
#ifndef __PERF_DATA_CMD_CONVERT_PROFILE_H
#define __PERF_DATA_CMD_CONVERT_PROFILE_H

#include <stdbool.h>
#include <stddef.h>

#include "util/data/cut/selection.h"

enum data_profile_format {
	DATA_PROFILE_FOLDED,
	DATA_PROFILE_PPROF,
	DATA_PROFILE_HTML,
	DATA_PROFILE_NR_FORMATS,
};

struct data_profile_options {
	enum data_profile_format format;
	/* At least one */
	const char	**inputs;
	size_t		nr_inputs;
	/* The last of the inputs, but never all, may be what a page compares the others with. */
	size_t		nr_bases;
	const char	*output;
	bool		force;
	struct data_selection selection;
};

/* Returns 0, or a negative errno after a message. */
int data_convert__to_profile(const struct data_profile_options *options);

#endif /* __PERF_DATA_CMD_CONVERT_PROFILE_H */
