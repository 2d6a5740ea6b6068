// SPDX-License-Identifier: GPL-2.0
#include "event-names.h"

#include <stdlib.h>
#include <linux/kernel.h>

#include "recording.h"
#include "walk.h"

struct collector {
	struct data_walk	walk;
	char			**names;
	size_t			nr_names;
};

/* EVENT_DESC lists the events in order, and has no text but their names. */
static void collect_name(struct data_walk *walk, const struct data_field *field,
			 const u8 *bytes, size_t size)
{
	struct collector *collector = container_of(walk, struct collector, walk);

	if (field->kind == DATA_TEXT && collector->nr_names < walk->recording->nr_events)
		collector->names[collector->nr_names++] = strndup((const char *)bytes, size);
}

char **data_event_names__new(const struct data_recording *recording)
{
	static const struct data_visitor visitor = { .value = collect_name };
	const struct data_blob *desc = &recording->features[HEADER_EVENT_DESC];
	struct collector collector = { .names = calloc(recording->nr_events + 1, sizeof(char *)) };

	data_walk__init(&collector.walk, recording, recording->foreign, &visitor);
	if (collector.names && desc->bytes)
		data_walk__feature(&collector.walk, HEADER_EVENT_DESC, desc->bytes, desc->size);
	return collector.names;
}

void data_event_names__delete(char **names, const struct data_recording *recording)
{
	for (size_t i = 0; names && i < recording->nr_events; i++)
		free(names[i]);
	free(names);
}
