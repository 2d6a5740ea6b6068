/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The temporary folder in which pack puts a bundle together. Each step that changes the
 * recording there writes a next version of it, which then takes its place.
 *
 * The functions return 0, or a negative errno after a message.
 */
#ifndef __PERF_DATA_CMD_PACK_FOLDER_H
#define __PERF_DATA_CMD_PACK_FOLDER_H

#include <limits.h>

#include "inject.h"
#include "output.h"
#include "pack-options.h"
#include "util/data/stage/table.h"

struct data_sandbox;

struct pack_folder {
	/* Set by the caller */
	const struct data_pack_options	*options;
	const struct data_output	*output;

	struct data_sandbox		*sandbox;
	const char			*root;
	char				recording[PATH_MAX], cache[PATH_MAX];
	/* A folder for what is not packed, and the next version of the recording in it */
	char				work[PATH_MAX], next[PATH_MAX];
	/* Which input has each path of a file with no build ID */
	struct data_table		claims;

	bool				has_user_stacks;
	/* Some samples will have no name, which has been said. */
	bool				is_incomplete;
	/* Samples were lost to damage. */
	bool				is_salvaged;
	/* An input is not a bundle, and so may lack files that it never had. */
	bool				has_bare_input;
	/* An input may hold more than a bundle of --names-only does. */
	bool				has_private_input;
};

/* Make the folders of @folder, which is then an empty bundle. */
int pack_folder__make(struct pack_folder *folder);

/* Free what @folder holds. Its files stay until perf ends. */
void pack_folder__exit(struct pack_folder *folder);

/* Report that the folder can't be written because of @err, and return that. */
int pack_folder__fail(int err);

/* Fill @options for a writer of the next version. The caller closes options->fd. */
int pack_folder__open_next(struct pack_folder *folder, struct data_writer_options *options);

/* Make the records of @source, which stays the caller's and may be NULL, the recording. */
int pack_folder__write(struct pack_folder *folder, struct data_source *source);

/* Have a mode of perf inject rewrite the recording. */
int pack_folder__inject(struct pack_folder *folder, struct inject_job job);

/* Create the empty file @name in the bundle. */
int pack_folder__mark(struct pack_folder *folder, const char *name);

#endif /* __PERF_DATA_CMD_PACK_FOLDER_H */
