// SPDX-License-Identifier: GPL-2.0
#include "write-file.h"

#include <errno.h>
#include <linux/kernel.h>

#include "problem.h"
#include "util/data/format/describe.h"

static u64 attr_stride(const struct data_recording *recording)
{
	return data_recording__max_attr_size(recording) + sizeof(struct perf_file_section);
}

static u64 events_end(const struct data_recording *recording)
{
	u64 end = sizeof(struct perf_file_header) + recording->nr_events * attr_stride(recording);

	for (size_t i = 0; i < recording->nr_events; i++)
		end += recording->events[i]->nr_ids * sizeof(u64);
	return end;
}

u64 data_write_file__data_offset(const struct data_recording *recording)
{
	return PERF_ALIGN(events_end(recording), sizeof(u64));
}

static void write_events(struct data_sink *sink, const struct data_recording *recording,
			 struct perf_file_header *header)
{
	size_t attr_size = data_recording__max_attr_size(recording);
	struct perf_file_section ids = { .offset = data_sink__tell(sink) };
	u8 attr[DATA_MAX_ATTR_SIZE];

	for (size_t i = 0; i < recording->nr_events; i++)
		data_sink__write(sink, recording->events[i]->ids,
				 recording->events[i]->nr_ids * sizeof(u64));

	header->attr_size = attr_stride(recording);
	header->attrs.offset = data_sink__tell(sink);
	header->attrs.size = recording->nr_events * header->attr_size;

	for (size_t i = 0; i < recording->nr_events; i++) {
		ids.offset += ids.size;
		ids.size = recording->events[i]->nr_ids * sizeof(u64);
		data_event__format_attr(recording->events[i], attr, attr_size);
		data_sink__write(sink, attr, attr_size);
		data_sink__write(sink, &ids, sizeof(ids));
	}
}

static void write_features(struct data_sink *sink, const struct data_blob *features,
			   struct perf_file_header *header)
{
	struct perf_file_section section = { .offset = data_sink__tell(sink) };
	int feature;

	for (feature = 0; feature < HEADER_FEAT_BITS; feature++) {
		/* What is written is one file, whatever the input was. */
		if (!features[feature].bytes || feature == HEADER_DIR_FORMAT)
			continue;
		__set_bit(feature, header->adds_features);
		section.offset += sizeof(section);
	}
	for_each_set_bit(feature, header->adds_features, HEADER_FEAT_BITS) {
		section.offset += section.size;
		section.size = features[feature].size;
		data_sink__write(sink, &section, sizeof(section));
	}
	for_each_set_bit(feature, header->adds_features, HEADER_FEAT_BITS)
		data_sink__write(sink, features[feature].bytes, features[feature].size);
}

int data_write_file__description(struct data_sink *sink, const struct data_recording *recording,
				 struct perf_file_section data)
{
	struct perf_file_header header = {
		.magic	= DATA_MAGIC,
		.size	= sizeof(header),
		.data	= data,
	};

	if (data_recording__lacks_events(recording))
		return data_fail(-EINVAL, "%s: not written: the recording has no events",
				 data_sink__name(sink));

	data_sink__seek(sink, data.offset + data.size);
	write_features(sink, recording->features, &header);

	/* Events that came after the first record leave no room in front of the data. */
	if (events_end(recording) <= data.offset)
		data_sink__seek(sink, sizeof(header));
	write_events(sink, recording, &header);

	data_sink__seek(sink, 0);
	data_sink__write(sink, &header, sizeof(header));
	data_sink__flush(sink);
	return data_sink__error(sink);
}
