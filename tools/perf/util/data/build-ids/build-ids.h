/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The stage that gives a recording its build IDs, in the table or in its MMAP2
 * records. ids.h decides which ID a mapping gets, and hits.h finds
 * the binaries that samples hit.
 */
#ifndef __PERF_DATA_BUILD_IDS_BUILD_IDS_H
#define __PERF_DATA_BUILD_IDS_BUILD_IDS_H

#include "ids.h"
#include "util/data/io/files.h"
#include "util/data/io/source.h"

struct data_build_ids_options {
	enum build_id_rewrite_style	style;
	/* The user's list, which may be empty */
	struct known_build_ids		*known;
	/* Take what is missing from this machine's files. */
	bool				use_local;
	/* Where to look for those, if not where a reader of @files would. May be NULL. */
	const struct binary_finder	*finder;
	/* The caller tells the user what is unverified, and the user's cache stays as it is. */
	bool				is_quiet;
	/* The output is a stream, so an ID has to precede the samples that need it. */
	bool				to_pipe;
	/* Otherwise the caller reports the hits, as resolve.h does. */
	bool				finds_hits;
	/* If these can be read again, all of their mappings are learned first. May be NULL. */
	struct data_files		*files;
	/*
	 * Save that pass, and guess. If a guess was wrong, the stage ends with -EAGAIN and
	 * no message. Its input must be the native stage on @files.
	 */
	bool				may_guess;
};

/* Return the stage on @input, or NULL. */
struct data_source *data_build_ids__new(struct data_source *input,
					const struct data_build_ids_options *options);

/* After a wrong guess, give all of @files again, rightly. Returns 0 or a reported error. */
int data_build_ids__start_again(struct data_source *source, struct data_files *files);

/* Return whether a sample would come out of @source next, with nothing learned from it. */
bool data_build_ids__passes_samples(const struct data_source *source);

/* Return what decides the IDs in @source, which is this stage. */
struct inject_ids *data_build_ids__ids(struct data_source *source);

#endif /* __PERF_DATA_BUILD_IDS_BUILD_IDS_H */
