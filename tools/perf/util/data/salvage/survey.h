/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The source for a damaged recording. It gives every record that is intact.
 *
 * The data is read at least twice. The first pass is the survey. It finds out
 * which events the records belong to, and what is usual for them. The source then
 * salvages the data with that evidence.
 */
#ifndef __PERF_DATA_SALVAGE_SURVEY_H
#define __PERF_DATA_SALVAGE_SURVEY_H

#include "salvage.h"

/* What a survey has found */
struct data_findings {
	u64		nr_samples;
	/* The records that have a body, and don't tell of events or features */
	u64		nr_records;
	bool		has_mmap_build_ids;
	bool		has_id_index;
	bool		has_aux;
	/* Where the events are from, if not from the attrs */
	const char	*events_source;
};

struct data_survey_options {
	/* A sound recording of the same command, in host order, or NULL */
	const struct data_recording	*like;
	/* It was in the other byte order. */
	bool				like_is_foreign;
	/* Is called while the source is pulled, and may be NULL */
	data_drop_fn			drop;
	void				*arg;
};

/*
 * Survey @files, which can be read again, and fill @findings. Returns a source in
 * the recording's byte order, or NULL. It has its description up front, even if
 * the input is a stream, and has no events if those are lost.
 */
struct data_source *data_survey__new(struct data_files *files, struct data_problems *problems,
				     const struct data_survey_options *options,
				     struct data_findings *findings);

/*
 * Return a source for the rest of the stream that @reader has failed on at
 * @offset, or NULL. It goes on with the reader's recording, and gives its records
 * only once the stream has ended.
 */
struct data_source *data_survey__resume(struct data_reader *reader, u64 offset);

#endif /* __PERF_DATA_SALVAGE_SURVEY_H */
