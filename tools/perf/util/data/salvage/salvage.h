/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A source that sorts a recording's data into intact records and damage. Where
 * the reader stops, this searches for the next real record, and goes on.
 *
 * It makes one pass, with the evidence that it is given. survey.h gathers that
 * evidence, and is what a command uses.
 */
#ifndef __PERF_DATA_SALVAGE_SALVAGE_H
#define __PERF_DATA_SALVAGE_SALVAGE_H

#include "evidence.h"
#include "util/data/io/reader.h"
#include "util/data/io/source.h"

/* Is told of each range that is dropped. A record from among compressed ones has a @size of 0. */
typedef void (*data_drop_fn)(void *arg, const char *path, u64 offset, u64 size, const char *cause);

struct data_salvage_options {
	/* Its input is seekable, and is the first file. The others are read whole. */
	struct data_reader	*reader;
	struct data_evidence	*evidence;
	/* The data of the first file */
	u64			start;
	u64			end;
	/* Where the header has the data end; short of @end if that is in doubt */
	u64			stated_end;
	/* Take over the reader's zstd stream, and what it has left of a record. */
	bool			resumes_zstd;
	/* May be NULL */
	data_drop_fn		drop;
	void			*arg;
};

/* Return a source of the intact records, in the recording's byte order, or NULL. */
struct data_source *data_salvage__new(const struct data_salvage_options *options);

#endif /* __PERF_DATA_SALVAGE_SALVAGE_H */
