// SPDX-License-Identifier: GPL-2.0
#include "naming.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/kernel.h>

#include "util/data/format/event-names.h"
#include "util/data/format/tracing.h"
#include "util/data/io/problem.h"

bool data_naming__is_name(const struct data_span *span)
{
	const union perf_event *event = span->bytes;

	return span->header.type == PERF_RECORD_HEADER_EVENT_TYPE ||
	       (span->header.type == PERF_RECORD_EVENT_UPDATE &&
		event->event_update.type == PERF_EVENT_UPDATE__NAME);
}

int data_naming__see(struct data_naming *naming, const struct data_span *span)
{
	static const u64 padding;

	if (data_naming__is_name(span) &&
	    (strbuf_add(&naming->records, span->bytes, span->size) ||
	     strbuf_add(&naming->records, &padding, -span->size % sizeof(u64))))
		return data_no_memory();
	return 0;
}

/* Return the name that @record gives to @event, which has at most *@size bytes, or NULL. */
static const char *name_in(const union perf_event *record, const struct data_recording *recording,
			   const struct data_event *event, size_t *size)
{
	const struct perf_trace_event_type *type = &record->event_type.event_type;

	*size = record->header.size;
	if (record->header.type == PERF_RECORD_EVENT_UPDATE) {
		u64 id = record->event_update.id;
		bool is_its = recording->nr_events == 1 ||
			      data_recording__find_event(recording, id) == event;

		return is_its ? record->event_update.name : NULL;
	}

	*size = sizeof(type->name);
	if (event->attr.type != PERF_TYPE_TRACEPOINT || event->attr.config != type->event_id)
		return NULL;
	return type->name;
}

static int name_event(const struct data_naming *naming, const struct data_recording *recording,
		      const struct data_tracing *tracing, const struct data_event *event,
		      char **name)
{
	const struct data_tracepoint *tracepoint = data_tracing__find(tracing, event->attr.config);
	const union perf_event *record;
	size_t size;

	for (size_t at = 0; at < naming->records.len;
	     at += PERF_ALIGN(record->header.size, sizeof(u64))) {
		const char *given;

		record = (const void *)naming->records.buf + at;
		given = name_in(record, recording, event, &size);
		if (!given)
			continue;
		free(*name);
		*name = strndup(given, size);
		if (!*name)
			return -ENOMEM;
	}

	if (*name || event->attr.type != PERF_TYPE_TRACEPOINT || !tracepoint)
		return 0;
	if (asprintf(name, "%s:%.*s", tracepoint->system, (int)tracepoint->name.size,
		     tracepoint->name.start) >= 0)
		return 0;
	*name = NULL;
	return -ENOMEM;
}

char **data_naming__names(const struct data_naming *naming, const struct data_recording *recording)
{
	char **names = data_event_names__new(recording);
	struct data_tracing tracing;
	int err = data_tracing__parse(&tracing, &recording->features[HEADER_TRACING_DATA]);

	for (size_t i = 0; names && !err && i < recording->nr_events; i++)
		err = name_event(naming, recording, &tracing, recording->events[i], &names[i]);
	data_tracing__exit(&tracing);
	if (names && !err)
		return names;

	data_event_names__delete(names, recording);
	data_no_memory();
	return NULL;
}

void data_naming__exit(struct data_naming *naming)
{
	strbuf_release(&naming->records);
}
