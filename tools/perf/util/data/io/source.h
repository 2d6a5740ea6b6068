/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A source gives the records of a recording, one span at a time. The reader,
 * salvage and every stage are sources, and the writer and perf_session pull from one.
 *
 *	while ((ret = data_source__next(source, &span)) > 0)
 *		use(&span);
 *	data_source__delete(source);
 *
 * A function that makes a source returns NULL after it has reported why. One
 * that takes a source as its input owns that from then on, even if it fails, and
 * fails if the input is NULL. So a list of stages needs one check, at its end.
 */
#ifndef __PERF_DATA_IO_SOURCE_H
#define __PERF_DATA_IO_SOURCE_H

#include "util/data/format/record.h"
#include "util/data/format/sample.h"

enum data_span_kind {
	/*
	 * One record. A container is followed by the records that it holds, and
	 * only tells that they were compressed.
	 */
	DATA_SPAN_RECORD,
	/* One or more samples, side by side. After the native stage all samples come so. */
	DATA_SPAN_SAMPLES,
	/* A piece of the last record's payload. Tracing data comes in one piece. */
	DATA_SPAN_PAYLOAD,
	/* No bytes. The next call may wait for input, and takes back all that was lent. */
	DATA_SPAN_PAUSE,
};

/* All that a span points to, except @path, is valid until the next call. */
struct data_span {
	enum data_span_kind		kind;
	/* In the byte order of the source's recording */
	const void			*bytes;
	size_t				size;
	/* In host order. Of samples it has only the type, and of a payload it is the record's. */
	struct perf_event_header	header;
	/* Of a record: how many bytes of payload follow */
	u64				payload_size;
	/* Of samples: a quick look at each */
	const struct data_sample	*samples;
	size_t				nr_samples;
	/* @bytes stay in place until the next pause, so neighbours can be written as one. */
	bool				is_lent;
	/* It came out of a container, and @offset is that of the container. */
	bool				was_packed;
	/* Where it was read; NULL and 0 if a stage made it. A pause has the bytes read so far. */
	const char			*path;
	u64				offset;
};

struct data_source {
	int			(*next)(struct data_source *source, struct data_span *span);
	void			(*delete)(struct data_source *source);
	/*
	 * What the records are laid out for. If recording->is_pipe is set, the
	 * description comes as records too, and this grows as they pass.
	 */
	struct data_recording	*recording;
	/* The input, as messages call it */
	const char		*name;
};

/* Fill @span and return 1. Returns 0 at the end, or an error that has been reported. */
static inline int data_source__next(struct data_source *source, struct data_span *span)
{
	return source->next(source, span);
}

/* Free @source, which may be NULL, and every source that it pulls from. */
static inline void data_source__delete(struct data_source *source)
{
	if (source)
		source->delete(source);
}

/* Return the span for @record, which is in the file @path. */
static inline struct data_span data_span__of(const struct data_record *record, const char *path)
{
	return (struct data_span) {
		.bytes		= record->bytes,
		.size		= record->header.size,
		.header		= record->header,
		.payload_size	= record->payload_size,
		.path		= path,
		.offset		= record->offset,
	};
}

/* Return the record that @span is. */
static inline struct data_record data_span__record(const struct data_span *span)
{
	return (struct data_record) { span->header, span->bytes, span->payload_size, span->offset };
}

/*
 * Add what @span says of events, features or tracing data to @recording, which has
 * its byte order. Returns 0, or a negative errno after a message.
 */
int data_span__teach(const struct data_span *span, struct data_recording *recording);

/* Pull all of @source for its side effects. Returns 0, or an error that has been reported. */
int data_source__drain(struct data_source *source);

#endif /* __PERF_DATA_IO_SOURCE_H */
