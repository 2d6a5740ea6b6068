// SPDX-License-Identifier: GPL-2.0
#include "sections.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <internal/lib.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/data/archive/unpack.h"
#include "input.h"
#include "problem.h"
#include "util/data/format/describe.h"
#include "util/data/format/record.h"

#define LEGACY_MAGIC		"PERFFILE"
#define OLDEST_HEADER_SIZE	offsetof(struct perf_file_header, event_types)

struct sections {
	struct data_recording	*recording;
	struct data_input	*input;
	struct data_problems	*problems;
	/* Sections don't overlap, so together they are no larger than the file. */
	u64			budget;
	/* Where the last section that has been read ends */
	u64			end;
	bool			has_lost_features;
};

#define problem(s, id, offset, ...) \
	data_problems__add((s)->problems, DATA_PROBLEM_##id, (s)->input->path, offset, __VA_ARGS__)

static int unreadable(struct sections *s, int err)
{
	return data_problems__unreadable(s->problems, s->input->path, err);
}

static bool in_file(const struct sections *s, struct perf_file_section section)
{
	return !section.size || (section.offset <= s->input->size &&
				 section.size <= s->input->size - section.offset);
}

static struct perf_file_section get_section(const struct sections *s, const void *bytes)
{
	return (struct perf_file_section) {
		.offset	= data_recording__u64(s->recording, bytes),
		.size	= data_recording__u64(s->recording, bytes + sizeof(u64)),
	};
}

/* Returns -ERANGE, unreported, for a section that the file can't hold. */
static int load(struct sections *s, struct perf_file_section section, struct data_blob *blob)
{
	void *bytes;

	if (!in_file(s, section) || section.size > min_t(u64, s->budget, SSIZE_MAX))
		return -ERANGE;
	s->budget -= section.size;
	if (section.size)
		s->end = max(s->end, section.offset + section.size);

	bytes = malloc(section.size + 1);
	errno = bytes ? EIO : ENOMEM;
	if (!bytes ||
	    preadn(s->input->fd, bytes, section.size, section.offset) != (ssize_t)section.size) {
		int err = -errno;

		free(bytes);
		return unreadable(s, err);
	}
	*blob = (struct data_blob) { bytes, section.size, section.offset };
	return 0;
}

static int read_magic(struct sections *s)
{
	struct data_recording *recording = s->recording;
	struct data_window *window = &s->input->window;
	struct perf_pipe_file_header start = {};
	char quote[DATA_QUOTE_SIZE];
	int err = data_input__fill(s->input, sizeof(start));

	if (err)
		return unreadable(s, err);
	if (!data_window__left(window))
		return problem(s, NOT_PERF_DATA, 0, "not a perf.data file: it is empty");

	memcpy(&start, window->pos, min(sizeof(start), data_window__left(window)));
	if (!is_perf_magic(start.magic))
		return problem(s, NOT_PERF_DATA, 0,
			       "not a perf.data file: it starts with %s" DATA_ARCHIVE_HINT,
			       data_quote(quote, window->pos, data_window__left(window)));
	if (data_window__left(window) < sizeof(start))
		return problem(s, TOO_SHORT, data_window__left(window),
			       "the file ends inside its header");

	/* The legacy magic is a string, so only the size shows the byte order. */
	recording->legacy = !memcmp(&start.magic, LEGACY_MAGIC, sizeof(start.magic));
	recording->foreign = recording->legacy ? start.size > UINT32_MAX :
						 start.magic != DATA_MAGIC;
	recording->header.magic = recording->legacy ? start.magic : DATA_MAGIC;
	recording->header.size = data_recording__u64(recording, &start.size);
	recording->is_pipe = recording->header.size == sizeof(start);
	memcpy(&recording->recorded_header, &start, sizeof(start));
	recording->recorded_header_size = sizeof(start);
	return 0;
}

/*
 * The bitmap is an array of the writer's longs, whose size is not recorded.
 * On a big-endian machine that decides which half of the first 64 bits holds
 * features 0 to 31. It is the fuller one.
 */
static void read_feature_bits(struct data_recording *recording, const u8 *bitmap)
{
	bool big_endian = recording->foreign != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	u32 first = data_recording__u32(recording, bitmap);
	u32 second = data_recording__u32(recording, bitmap + sizeof(u32));
	int exchange = big_endian && hweight32(second) >= hweight32(first);

	for (int bit = 0; bit < HEADER_FEAT_BITS; bit++) {
		const u8 *word = bitmap + ((bit / 32) ^ exchange) * sizeof(u32);

		if (data_recording__u32(recording, word) & (1U << bit % 32))
			__set_bit(bit, recording->header.adds_features);
	}
}

static int read_header(struct sections *s)
{
	struct perf_file_header *header = &s->recording->header;
	struct perf_file_header raw = {};
	size_t size = min_t(u64, header->size, sizeof(raw));
	int err;

	if (size != sizeof(raw) && size != offsetof(typeof(raw), adds_features) &&
	    size != OLDEST_HEADER_SIZE)
		return problem(s, BAD_HEADER, offsetof(typeof(raw), size),
			       "no perf has a header of %zu bytes", size);

	err = data_input__fill(s->input, min_t(u64, header->size, DATA_WINDOW_SIZE / 2));
	if (err)
		return unreadable(s, err);
	if (data_window__left(&s->input->window) < size)
		return problem(s, TRUNCATED, s->input->size, "the file ends inside its header");

	memcpy(&raw, s->input->window.pos, size);
	s->recording->recorded_header = raw;
	s->recording->recorded_header_size = size;
	header->attr_size = data_recording__u64(s->recording, &raw.attr_size);
	header->attrs = get_section(s, &raw.attrs);
	header->data = get_section(s, &raw.data);
	header->event_types = get_section(s, &raw.event_types);
	read_feature_bits(s->recording, (const u8 *)raw.adds_features);
	s->budget = s->input->size;

	if (header->attrs.offset < header->size)
		return problem(s, BAD_HEADER, offsetof(typeof(raw), attrs),
			       "the attrs overlap the header");
	if (header->data.offset < header->size || header->data.offset > INT64_MAX)
		return problem(s, BAD_HEADER, offsetof(typeof(raw), data),
			       "the data can't start at %#" PRIx64, header->data.offset);

	if (memchr_inv(s->input->window.pos + size, 0,
		       min_t(u64, header->size, data_window__left(&s->input->window)) - size))
		problem(s, UNKNOWN_HEADER, size, "there are unknown fields in the file header");
	return 0;
}

static int read_event(struct sections *s, const void *attr, size_t attr_size, u64 offset)
{
	struct data_event *event;
	struct data_blob ids;
	int err = load(s, get_section(s, attr + attr_size), &ids);

	if (err == -ERANGE)
		return problem(s, BAD_ATTR, offset + attr_size,
			       "the IDs of event %zu lie outside the file",
			       s->recording->nr_events);
	if (err)
		return err;
	if (ids.size % sizeof(u64))
		problem(s, BAD_ATTR, offset + attr_size,
			"the IDs of event %zu take %zu bytes, which is not a multiple of 8",
			s->recording->nr_events, ids.size);

	event = data_recording__add_event(s->recording, attr, attr_size,
					  ids.bytes, ids.size / sizeof(u64));
	free(ids.bytes);
	if (!event)
		return unreadable(s, -ENOMEM);
	event->recorded.offset = offset;
	event->ids_offset = ids.offset;
	return 0;
}

static int read_events(struct sections *s)
{
	const struct perf_file_header *header = &s->recording->header;
	u64 stride = header->attr_size, attr_size = stride - sizeof(struct perf_file_section);
	struct data_blob attrs;
	int err;

	if (attr_size < PERF_ATTR_SIZE_VER0 || attr_size > DATA_MAX_ATTR_SIZE)
		return problem(s, BAD_HEADER, offsetof(typeof(*header), attr_size),
			       "an attr entry can't have %" PRIu64 " bytes", stride);
	if (!header->attrs.size && data_recording__lacks_events(s->recording))
		return problem(s, BAD_HEADER, offsetof(typeof(*header), attrs),
			       "no event has been described");
	if (header->attrs.size % stride || header->attrs.size / stride > DATA_MAX_EVENTS)
		return problem(s, BAD_HEADER, offsetof(typeof(*header), attr_size),
			       "entries of %" PRIu64 " bytes give no event in %" PRIu64
			       " bytes of attrs, or more than %u",
			       stride, header->attrs.size, DATA_MAX_EVENTS);

	err = load(s, header->attrs, &attrs);
	if (err == -ERANGE)
		return problem(s, TRUNCATED, s->input->size, "the file ends before its attrs do");
	if (err)
		return err;

	for (size_t at = 0; !err && at < attrs.size; at += stride)
		err = read_event(s, attrs.bytes + at, attr_size, attrs.offset + at);
	free(attrs.bytes);

	/* Names are a nicety: do without those that are out of reach. */
	if (!err && header->event_types.size)
		err = load(s, header->event_types, &s->recording->event_types);
	return err == -ERANGE ? 0 : err;
}

/* Entry @index of the table that follows the data. */
static bool find_feature(struct sections *s, int index, struct perf_file_section *section)
{
	const struct perf_file_section *data = &s->recording->header.data;
	u64 table = data->offset + data->size;
	u8 entry[sizeof(*section)];

	if (preadn(s->input->fd, entry, sizeof(entry), table + index * sizeof(entry)) <= 0)
		return false;
	*section = get_section(s, entry);
	s->end = max(s->end, table + (index + 1) * sizeof(entry));
	return section->offset >= table + (index + 1) * sizeof(entry);
}

static int read_features(struct sections *s)
{
	struct data_recording *recording = s->recording;
	int feature, index = 0, len = 0;
	char lost[512];

	for_each_set_bit(feature, recording->header.adds_features, HEADER_FEAT_BITS) {
		struct perf_file_section section;
		int err = -ERANGE;

		if (find_feature(s, index++, &section))
			err = load(s, section, &recording->features[feature]);
		if (err == -ERANGE && feature < HEADER_LAST_FEATURE)
			len += scnprintf(lost + len, sizeof(lost) - len, " %s",
					 header_feat__name(feature));
		else if (err == -ERANGE)
			len += scnprintf(lost + len, sizeof(lost) - len, " %d", feature);
		else if (err)
			return err;
		data_recording__learn_feature(recording, feature);
	}
	if (len)
		problem(s, FEATURE_LOST,
			recording->header.data.offset + recording->header.data.size,
			"the records are whole, but these features are lost:%s", lost);
	s->has_lost_features = len;
	return 0;
}

/* perf record stores the data's size last. But the data may really be empty. */
static bool is_unfinished(struct sections *s)
{
	const struct perf_file_header *header = &s->recording->header;
	struct perf_file_section first;

	if (header->data.size)
		return false;
	if (bitmap_empty(header->adds_features, HEADER_FEAT_BITS))
		return s->input->size > header->data.offset &&
		       header->attrs.offset < header->data.offset;
	return !find_feature(s, 0, &first) || first.offset > s->input->size;
}

/* A table of features can't be mistaken for a record, since its header would have no size. */
static bool has_records_behind(struct sections *s, u64 data_end)
{
	struct perf_event_header header;

	if (preadn(s->input->fd, &header, sizeof(header), data_end) <= 0)
		return false;
	header = data_header__read(&header, s->recording->foreign);
	return data_header__is_framed(&header) && data_header__is_known(&header);
}

/* Zeros are only padding. */
static void note_trailing_bytes(struct sections *s)
{
	u64 size = s->input->size - min(s->end, s->input->size);
	char start[DATA_QUOTE_SIZE], quote[DATA_QUOTE_SIZE];
	ssize_t len = min_t(u64, size, sizeof(start));
	u64 magic = 0;

	if (!len || s->has_lost_features || preadn(s->input->fd, start, len, s->end) != len ||
	    !memchr_inv(start, 0, len))
		return;

	memcpy(&magic, start, min_t(size_t, len, sizeof(magic)));
	problem(s, TRAILING_BYTES, s->end,
		"%" PRIu64 " bytes after the end of the recording are not read; they start with %s",
		size, is_perf_magic(magic) ? "another recording" : data_quote(quote, start, len));
}

static int find_data_end(struct sections *s)
{
	const struct perf_file_section *data = &s->recording->header.data;
	const u64 size_at = offsetof(struct perf_file_header, data.size);
	u64 end = data->offset + data->size;
	int err;

	if (is_unfinished(s)) {
		problem(s, UNFINISHED, size_at,
			"the data size field is 0: 'perf record' was killed, or is still running");
		return 0;
	}
	if (!in_file(s, *data)) {
		problem(s, TRUNCATED, s->input->size,
			"the file is truncated: %" PRIu64
			" bytes of data and all features are missing",
			end - s->input->size);
		return 0;
	}

	s->input->limit = end;
	if (has_records_behind(s, end)) {
		problem(s, BAD_HEADER, size_at,
			"the data size is too small: records follow the data");
		return 0;
	}

	s->end = max(s->end, end);
	err = read_features(s);
	if (!err)
		note_trailing_bytes(s);
	return err;
}

int data_sections__read(struct data_recording *recording, struct data_input *input,
			struct data_problems *problems)
{
	struct sections s = { .recording = recording, .input = input, .problems = problems };
	int err = read_magic(&s);

	if (err)
		return err;
	if (recording->is_pipe)
		return data_input__seek(input, recording->header.size);

	err = read_header(&s);
	if (err)
		return err;
	err = read_events(&s);
	if (err)
		return err;
	err = find_data_end(&s);
	if (err)
		return err;

	/* Drop what was read ahead, which may be past the limit. */
	input->window.pos = input->window.end;
	return data_input__seek(input, recording->header.data.offset);
}

int data_sections__read_features(struct data_recording *recording, struct data_input *input,
				 struct data_problems *problems)
{
	struct sections s = { recording, input, problems, .budget = input->size };

	return is_unfinished(&s) || !in_file(&s, recording->header.data) ? 0 : read_features(&s);
}
