/* SPDX-License-Identifier: GPL-2.0 */
/* perf data pack: recordings and all that their samples need, as one file. */
#ifndef __PERF_DATA_CMD_PACK_H
#define __PERF_DATA_CMD_PACK_H

#include <stdbool.h>

#include "pack-options.h"

#ifdef HAVE_LIBARCHIVE_SUPPORT
/*
 * Write the bundle, and return the exit status: 0 if it is complete, 1 if it lacks
 * names or an input was damaged, which has been said, and 2 if it was not written.
 */
int data_pack(const struct data_pack_options *options);

/* Return whether the suffix of @output names an archive, and so asks for a bundle. */
bool data_pack__is_asked_for(const char *output);
#else
#include "util/debug.h"

static inline int data_pack(const struct data_pack_options *options __maybe_unused)
{
	pr_err("This perf was built without libarchive, which 'perf data pack' needs.\n");
	return 2;
}

static inline bool data_pack__is_asked_for(const char *output __maybe_unused)
{
	return false;
}
#endif

#endif /* __PERF_DATA_CMD_PACK_H */
