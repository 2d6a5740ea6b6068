/* SPDX-License-Identifier: GPL-2.0 */
/* What a command asks of pack.h. Besides pack itself, that is any whose output is a bundle. */
#ifndef __PERF_DATA_CMD_PACK_OPTIONS_H
#define __PERF_DATA_CMD_PACK_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

#include "util/data/cut/selection.h"

struct data_files;
struct inject_job;

struct data_pack_options {
	/* At least one. Several are merged. */
	const char		**inputs;
	size_t			nr_inputs;
	const char		*output;
	bool			force;
	bool			names_only;
	bool			with_sources;
	struct data_selection	selection;
	/* perf_inject__run(), which is with the commands and not in this library */
	int			(*inject)(struct inject_job *job);

	/* Another command than pack asks, and only such a one sets the rest. */
	bool			is_a_rewrite;
	/* The version of the perf to write for, or NULL */
	const char		*compat;
	/* The input is to be repaired, by the recording @like unless that is NULL. */
	bool			repairs;
	const char		*like;
	/* The only input was made from these, which have its date and its binaries. */
	const struct data_files	*original;
};

#endif /* __PERF_DATA_CMD_PACK_OPTIONS_H */
