/* SPDX-License-Identifier: GPL-2.0 */
/*
 * 'perf data convert --to-perf': write any recording as a native file. On the way it
 * can be merged with others, cut down, compressed, and made fit for an older perf.
 */
#ifndef __PERF_DATA_CMD_CONVERT_H
#define __PERF_DATA_CMD_CONVERT_H

#include <stdbool.h>
#include <linux/types.h>

#include "util/data/cut/selection.h"

struct data_convert_options {
	/* At least one. Several are merged. */
	const char	**inputs;
	size_t		nr_inputs;
	const char	*output;
	/* The version of the perf to write for, or NULL */
	const char	*compat;
	/* Unless it is set, the output is compressed if the input is. 0 is uncompressed. */
	u64		compression_level;
	bool		compression_level_set;
	bool		force;
	struct data_selection selection;
};

/* Returns 0, or a negative errno after a message. */
int data_convert__to_perf(const struct data_convert_options *options);

#endif /* __PERF_DATA_CMD_CONVERT_H */
