/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Finding a file by its build ID. The cache, .build-id directories and
 * debuginfod all go by the ID's text, and IDs that are equal but differently
 * padded have different texts.
 */
#ifndef __PERF_BINARIES_LOOKUP_H
#define __PERF_BINARIES_LOOKUP_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

#include "util/build-id.h"

struct build_id_names {
	int	nr;
	char	name[5][SBUILD_ID_SIZE];
};

/* The texts to try for @bid. The first is @bid as it is. */
void build_id__names(const struct build_id *bid, struct build_id_names *names);

/* Whether @path has a build ID, and it equals @bid. */
bool filename__has_build_id(const char *path, const struct build_id *bid);

/*
 * Whether the cache has an entry for @bid that holds @file, or any entry if
 * @file is NULL. @sbuild_id gets the entry's name, or else @bid as it is.
 */
bool build_id_cache__find(const struct build_id *bid, const char *file,
			  char sbuild_id[SBUILD_ID_SIZE]);

/* Write to @path the @file of the entry of @bid in the cache at @root, or return false. */
bool build_id__cached_path(const struct build_id *bid, const char *root, const char *file,
			   char path[PATH_MAX]);

/*
 * Only a legacy file can hold a junk-padded ID. Before one is written to a
 * current file, cut it to the size that the ID of the binary @path had.
 */
void build_id__drop_junk(struct build_id *bid, const char *path);

#endif /* __PERF_BINARIES_LOOKUP_H */
