// SPDX-License-Identifier: GPL-2.0
#include "inbox.h"

#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "stage.h"
#include "util/data/format/describe.h"

struct data_inbox {
	struct data_source	source;
	struct data_recording	recording;
	struct data_span	span;
	struct data_sample	sample;
	bool			is_full;
	bool			has_ended;
	int			end;
};

static struct data_inbox *to_inbox(struct data_source *source)
{
	return container_of(source, struct data_inbox, source);
}

static int inbox__next(struct data_source *source, struct data_span *span)
{
	struct data_inbox *inbox = to_inbox(source);

	if (!inbox->is_full && inbox->has_ended)
		return inbox->end;

	*span = inbox->is_full ? inbox->span : (struct data_span) { .kind = DATA_SPAN_PAUSE };
	inbox->is_full = false;
	return 1;
}

static void inbox__delete(struct data_source *source)
{
	data_recording__exit(source->recording);
	free(to_inbox(source));
}

struct data_source *data_inbox__new(const struct data_source *like)
{
	struct data_inbox *inbox = zalloc(sizeof(*inbox));

	if (!inbox) {
		data_no_memory();
		return NULL;
	}

	inbox->source = (struct data_source) {
		.next		= inbox__next,
		.delete		= inbox__delete,
		.recording	= &inbox->recording,
		.name		= like->name,
	};
	data_recording__init(&inbox->recording);
	inbox->recording.is_pipe = like->recording->is_pipe;
	if (!inbox->recording.is_pipe && data_recording__copy(&inbox->recording, like->recording)) {
		data_no_memory();
		inbox__delete(&inbox->source);
		return NULL;
	}
	return &inbox->source;
}

int data_inbox__put(struct data_source *source, const void *bytes)
{
	struct data_record record = { data_header__read(bytes, /*foreign=*/false), bytes, 0, 0 };
	struct data_inbox *inbox = to_inbox(source);

	record.payload_size = data_record__payload_size(&record, source->recording);
	inbox->span = data_span__of(&record, source->name);
	inbox->is_full = true;
	if (record.header.type == PERF_RECORD_SAMPLE && source->recording->nr_events)
		data_span__make_run(&inbox->span, source->recording, &inbox->sample);
	return data_span__teach(&inbox->span, source->recording);
}

int data_inbox__put_payload(struct data_source *source, const void *bytes, size_t size)
{
	struct data_inbox *inbox = to_inbox(source);

	inbox->span.kind = DATA_SPAN_PAYLOAD;
	inbox->span.bytes = bytes;
	inbox->span.size = size;
	inbox->is_full = true;
	return data_span__teach(&inbox->span, source->recording);
}

void data_inbox__end(struct data_source *source, int err)
{
	struct data_inbox *inbox = to_inbox(source);

	inbox->has_ended = true;
	inbox->end = err;
}
