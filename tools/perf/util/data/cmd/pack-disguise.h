/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What --names-only changes in a recording. A binary's path becomes its base name, and
 * the kernel moves to a fixed address. The stage does that to the records, and drops or
 * blanks all that the profile does not show.
 *
 *	disguise__init(&disguise, shown);
 *	source = disguise__stage(source, &disguise);
 *	... name the files by disguise__path() and disguise__kernel_address() ...
 *	disguise__exit(&disguise);
 */
#ifndef __PERF_DATA_CMD_PACK_DISGUISE_H
#define __PERF_DATA_CMD_PACK_DISGUISE_H

#include "util/data/stage/table.h"

struct data_shown;
struct data_source;
struct moved_region;

struct disguise {
	const struct data_shown	*shown;
	/* By the hash of each path that is shown, the string that it becomes */
	struct data_table	paths;
	struct moved_region	*regions;
	size_t			nr_regions;
};

/* Give a place to all in @shown, which must outlive @disguise. Returns 0, or -ENOMEM. */
int disguise__init(struct disguise *disguise, const struct data_shown *shown);

/* Free what @disguise holds, whatever disguise__init() has returned. */
void disguise__exit(struct disguise *disguise);

/* Return what @path becomes, or NULL if no address is in it. */
const char *disguise__path(const struct disguise *disguise, const char *path);

/* Return what @address becomes. All that are in no part of the kernel become the same. */
u64 disguise__kernel_address(const struct disguise *disguise, u64 address);

/* Return the stage on @input, or NULL. */
struct data_source *disguise__stage(struct data_source *input, const struct disguise *disguise);

#endif /* __PERF_DATA_CMD_PACK_DISGUISE_H */
