/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The parts of a recording's tracing data, which has the formats of its tracepoints.
 *
 * Take it apart with data_tracing__parse(), change the parts if need be, and put
 * them together with data_tracing__store(). The parts point into the feature.
 */
#ifndef __PERF_DATA_FORMAT_TRACING_H
#define __PERF_DATA_FORMAT_TRACING_H

#include "recording.h"

/* Text with no NUL at its end */
struct data_text {
	const char	*start;
	size_t		size;
};

struct data_tracepoint {
	const char		*system;
	struct data_text	format;
	/* These two are from the format. */
	struct data_text	name;
	u64			id;
};

struct data_tracing {
	/* All in front of the formats; empty if there is no tracing data */
	struct data_text	head;
	/* Of the raw data in the samples */
	bool			is_big_endian;
	u8			long_size;
	struct data_tracepoint	*tracepoints;
	size_t			nr_tracepoints;
	struct data_text	kallsyms;
	struct data_text	printk_formats;
	/* Lines of a pid and a name. @start is NULL in a version that has none. */
	struct data_text	comms;
};

/* Fill @tracing from @feature, which is valid or empty. Returns 0 or -ENOMEM. */
int data_tracing__parse(struct data_tracing *tracing, const struct data_blob *feature);

/* Free what @tracing holds, after it was parsed with any result. */
void data_tracing__exit(struct data_tracing *tracing);

/* Return the tracepoint that has @id, or NULL. */
const struct data_tracepoint *data_tracing__find(const struct data_tracing *tracing, u64 id);

/* Append a copy of @tracepoint, which shares its text. Returns 0 or -ENOMEM. */
int data_tracing__add(struct data_tracing *tracing, const struct data_tracepoint *tracepoint);

/* Make @tracing the feature of @recording, with each format under its @id. Returns 0 or -ENOMEM. */
int data_tracing__store(const struct data_tracing *tracing, struct data_recording *recording);

/* Return the first line of @text with its newline, and take it off @text. */
struct data_text data_text__next_line(struct data_text *text);

/* Return the part of @tracepoint's format that follows its name and ID. */
struct data_text data_tracepoint__fields(const struct data_tracepoint *tracepoint);

#endif /* __PERF_DATA_FORMAT_TRACING_H */
