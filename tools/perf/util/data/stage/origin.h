/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Native records that can be read more than once, for a stage that has to look
 * ahead. Call data_origin__open() for each pass, and delete that source before the
 * next. Only the first pass warns of what is odd about the recording.
 */
#ifndef __PERF_DATA_STAGE_ORIGIN_H
#define __PERF_DATA_STAGE_ORIGIN_H

#include "util/data/io/files.h"
#include "util/data/io/source.h"

/* Do as data_native__open() does, and drop the build IDs that are those of other files. */
struct data_source *data_files__first_pass(struct data_files *files,
					   struct data_problems *problems);

/*
 * Start one more pass over @files, which must not be a pipe. It does not warn of what is
 * odd about the recording, and adds damage to @problems. Returns NULL on failure.
 */
struct data_source *data_files__another_pass(struct data_files *files,
					     struct data_problems *problems);

struct data_origin {
	struct data_source	*(*open)(struct data_origin *origin);
};

/* Return a source that is at the first record, or NULL after a message. */
static inline struct data_source *data_origin__open(struct data_origin *origin)
{
	return origin->open(origin);
}

/* The origin for one recording. A stream in a pipe is copied to $TMPDIR. */
struct data_file_origin {
	struct data_origin	origin;
	const char		*name;
	bool			force;
	/* See data_native__keep_stacks_unwindable(). */
	bool			will_unwind;
	bool			was_read;
	/* NULL while they are closed */
	struct data_files	*files;
	struct data_problems	problems;
};

/* Make @origin that of the recording @name. @force is as for data_files__open(). */
void data_file_origin__init(struct data_file_origin *origin, const char *name, bool force);

/* Close the files between two passes, if they can be opened again. */
void data_file_origin__rest(struct data_file_origin *origin);

/* Close the files of @origin, which may be all zeros. */
void data_file_origin__exit(struct data_file_origin *origin);

#endif /* __PERF_DATA_STAGE_ORIGIN_H */
