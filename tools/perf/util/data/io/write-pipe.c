// SPDX-License-Identifier: GPL-2.0
#include "write-pipe.h"

#include <errno.h>
#include <linux/kernel.h>

#include "problem.h"
#include "util/data/format/build-id-entry.h"
#include "util/data/format/describe.h"
#include "util/data/format/event-names.h"
#include "util/debug.h"

/* perf 6.1 and 6.12 accept no other; later ones take any that follows the last feature. */
#define COMMON_END_MARKER 32

static const u64 zeros[8];

static int write_event(struct data_sink *sink, const struct data_event *event)
{
	size_t attr_size = event->recorded.size, ids_size = event->nr_ids * sizeof(u64);
	struct perf_event_header header = { .type = PERF_RECORD_HEADER_ATTR };
	u8 attr[DATA_MAX_ATTR_SIZE];

	if (sizeof(header) + attr_size + ids_size > UINT16_MAX)
		return data_fail(-E2BIG,
				 "%s: an event has %zu IDs, more than a stream can hold; write a file",
				 data_sink__name(sink), event->nr_ids);

	header.size = sizeof(header) + attr_size + ids_size;
	data_event__format_attr(event, attr, attr_size);
	data_sink__write(sink, &header, sizeof(header));
	data_sink__write(sink, attr, attr_size);
	data_sink__write(sink, event->ids, ids_size);
	return 0;
}

/* 'perf evlist' stops reading before HEADER_EVENT_DESC. */
static void write_name(struct data_sink *sink, const struct data_event *event, const char *name)
{
	struct perf_record_event_update update = { .type = PERF_EVENT_UPDATE__NAME };
	size_t name_at = offsetof(typeof(update), name), len = strlen(name);
	size_t size = PERF_ALIGN(max(name_at + len + 1, sizeof(update)), sizeof(u64));

	if (size > UINT16_MAX)
		return;

	update.header.type = PERF_RECORD_EVENT_UPDATE;
	update.header.size = size;
	update.id = event->nr_ids ? event->ids[0] : 0;
	data_sink__write(sink, &update, name_at);
	data_sink__write(sink, name, len);
	data_sink__write(sink, zeros, size - name_at - len);
}

static int write_events(struct data_sink *sink, const struct data_recording *recording)
{
	char **names = data_event_names__new(recording);
	int err = names ? 0 : data_no_memory();

	for (size_t i = 0; !err && i < recording->nr_events; i++)
		err = write_event(sink, recording->events[i]);
	for (size_t i = 0; !err && i < recording->nr_events; i++) {
		/* Without an ID, a reader takes the name for the first event's. */
		if (names[i] && (recording->events[i]->nr_ids || recording->nr_events == 1))
			write_name(sink, recording->events[i], names[i]);
	}
	data_event_names__delete(names, recording);
	return err;
}

static void write_feature(struct data_sink *sink, int feature, const void *bytes, size_t size)
{
	struct perf_record_header_feature record = {
		.header		= { .type = PERF_RECORD_HEADER_FEATURE },
		.feat_id	= feature,
	};

	record.header.size = sizeof(record) + size;
	data_sink__write(sink, &record, sizeof(record));
	data_sink__write(sink, bytes, size);
}

void data_write_pipe__feature(struct data_sink *sink, const struct data_recording *recording,
			      int feature)
{
	const struct data_blob *blob = &recording->features[feature];

	if (blob->size > UINT16_MAX - sizeof(struct perf_record_header_feature))
		pr_warning("Warning: feature %d (%s) is left out: a stream can't hold %zu bytes\n",
			   feature, header_feat__name(feature), blob->size);
	else if (blob->size)
		write_feature(sink, feature, blob->bytes, blob->size);
	else
		/* An empty one would be taken for the end marker. */
		write_feature(sink, feature, zeros, sizeof(u64));
}

static bool has_feature_record(int feature)
{
	switch (feature) {
	/* These have records of their own. */
	case HEADER_TRACING_DATA:
	case HEADER_BUILD_ID:
	/* These follow from the events and the records. */
	case HEADER_BRANCH_STACK:
	case HEADER_STAT:
	/* These tell of the input's files and offsets. */
	case HEADER_DIR_FORMAT:
	case HEADER_AUXTRACE:
	case HEADER_RESERVED:
		return false;
	default:
		return true;
	}
}

static void write_features(struct data_sink *sink, const struct data_recording *recording)
{
	int end = COMMON_END_MARKER;

	for (int feature = 0; feature < HEADER_FEAT_BITS; feature++) {
		if (!recording->features[feature].bytes || !has_feature_record(feature))
			continue;
		data_write_pipe__feature(sink, recording, feature);
		end = max(end, feature + 1);
	}
	write_feature(sink, end, NULL, 0);
}

static void write_tracing_data(struct data_sink *sink, const struct data_blob *blob)
{
	struct perf_record_header_tracing_data record = {
		.header	= { .type = PERF_RECORD_HEADER_TRACING_DATA, .size = sizeof(record) },
		.size	= PERF_ALIGN(blob->size, sizeof(u64)),
	};

	data_sink__write(sink, &record, sizeof(record));
	data_sink__write(sink, blob->bytes, blob->size);
	data_sink__write(sink, zeros, record.size - blob->size);
}

static void write_build_ids(struct data_sink *sink, const struct data_blob *table)
{
	union data_build_id_record record;
	struct data_build_id entry;
	size_t offset = 0;

	while (data_build_id__next(&entry, table, &offset, /*legacy=*/false)) {
		data_build_id__format(&entry, &record);
		data_sink__write(sink, &record, record.header.size);
	}
}

int data_write_pipe__start(struct data_sink *sink, const struct data_recording *recording)
{
	struct perf_pipe_file_header header = { .magic = DATA_MAGIC, .size = sizeof(header) };
	int err;

	data_sink__write(sink, &header, sizeof(header));
	if (recording->is_pipe)
		return data_sink__error(sink);

	err = write_events(sink, recording);
	if (err)
		return err;
	write_features(sink, recording);
	if (recording->features[HEADER_TRACING_DATA].size)
		write_tracing_data(sink, &recording->features[HEADER_TRACING_DATA]);
	write_build_ids(sink, &recording->features[HEADER_BUILD_ID]);
	return data_sink__error(sink);
}
