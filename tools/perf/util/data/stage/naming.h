/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a recording calls its events, wherever it says so: in HEADER_EVENT_DESC, in
 * the tracing data, or in the records of a stream.
 *
 * Pass perf's own records to data_naming__see(), and then call data_naming__names().
 */
#ifndef __PERF_DATA_STAGE_NAMING_H
#define __PERF_DATA_STAGE_NAMING_H

#include "util/data/io/source.h"
#include "util/strbuf.h"

struct data_naming {
	/* The records that name an event */
	struct strbuf	records;
};

#define DATA_NAMING_INIT { STRBUF_INIT }

/* Return whether @span does nothing but name an event. */
bool data_naming__is_name(const struct data_span *span);

/* Take note of @span if it names an event. Returns 0, or -ENOMEM after a message. */
int data_naming__see(struct data_naming *naming, const struct data_span *span);

/*
 * Return an array with each event's name, or NULL for one that has none. It is freed
 * by data_event_names__delete(). Returns NULL after a message.
 */
char **data_naming__names(const struct data_naming *naming, const struct data_recording *recording);

/* Free what @naming holds. */
void data_naming__exit(struct data_naming *naming);

#endif /* __PERF_DATA_STAGE_NAMING_H */
