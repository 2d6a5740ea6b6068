/* SPDX-License-Identifier: GPL-2.0 */
/* perf data pack: a recording and all that its samples need, as one file. */
#ifndef __PERF_DATA_CMD_PACK_H
#define __PERF_DATA_CMD_PACK_H

#include <stdbool.h>

#include "util/data/cut/selection.h"

struct inject_job;

struct data_pack_options {
	const char	*input;
	const char	*output;
	bool		force;
	bool		names_only;
	struct data_selection selection;
	/* perf_inject__run(), which is with the commands and not in this library */
	int		(*inject)(struct inject_job *job);
};

#ifdef HAVE_LIBARCHIVE_SUPPORT
/*
 * Write the bundle, and return the exit status: 0 if it is complete, 1 if it lacks
 * names or the input was damaged, which has been said, and 2 if it was not written.
 */
int data_pack(const struct data_pack_options *options);
#else
#include "util/debug.h"

static inline int data_pack(const struct data_pack_options *options __maybe_unused)
{
	pr_err("This perf was built without libarchive, which 'perf data pack' needs.\n");
	return 2;
}
#endif

#endif /* __PERF_DATA_CMD_PACK_H */
