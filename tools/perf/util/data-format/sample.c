// SPDX-License-Identifier: GPL-2.0
#include "sample.h"

#include <linux/bitops.h>
#include <linux/compiler.h>
#include <perf/event.h>

/* Reading past the end gives zeros, and leaves @pos past @size. */
struct cursor {
	const void	*bytes;
	size_t		pos;
	size_t		size;
};

static __always_inline const void *take(struct cursor *cursor, u64 nr, size_t size)
{
	static const u64 zero;
	const void *bytes = cursor->bytes + cursor->pos;

	cursor->pos += nr > UINT16_MAX ? UINT16_MAX + 1 : nr * size;
	return likely(cursor->pos <= cursor->size) ? bytes : &zero;
}

static __always_inline u64 take_u64(struct cursor *cursor)
{
	u64 value;

	memcpy(&value, take(cursor, 1, sizeof(value)), sizeof(value));
	return value;
}

static __always_inline u32 take_u32(struct cursor *cursor)
{
	u32 value;

	memcpy(&value, take(cursor, 1, sizeof(value)), sizeof(value));
	return value;
}

static __always_inline void take_pid_and_time(struct data_sample *sample, struct cursor *cursor,
					      u64 fields)
{
	if (fields & PERF_SAMPLE_TID) {
		sample->pid = take_u32(cursor);
		cursor->pos += sizeof(u32);
	}
	if (fields & PERF_SAMPLE_TIME)
		sample->time = take_u64(cursor);
}

static __always_inline void take_chain(struct data_sample *sample, struct cursor *cursor)
{
	u64 nr = take_u64(cursor);

	sample->nr_chain = nr;
	sample->chain = take(cursor, nr, sizeof(u64));
}

static void skip_read_values(struct cursor *cursor, u64 format)
{
	u64 nr = format & PERF_FORMAT_GROUP ? take_u64(cursor) : 1;

	take(cursor, hweight64(format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
					 PERF_FORMAT_TOTAL_TIME_RUNNING)), sizeof(u64));
	take(cursor, nr, (1 + hweight64(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST))) * sizeof(u64));
}

static __always_inline void peek_sample(struct data_sample *sample, struct cursor *cursor)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	u64 fields = attr->sample_type, nr;

	if (fields & PERF_SAMPLE_IDENTIFIER)
		cursor->pos += sizeof(u64);
	if (fields & PERF_SAMPLE_IP)
		sample->ip = take_u64(cursor);
	take_pid_and_time(sample, cursor, fields);
	cursor->pos += sizeof(u64) *
		       (!!(fields & PERF_SAMPLE_ADDR) + !!(fields & PERF_SAMPLE_ID) +
			!!(fields & PERF_SAMPLE_STREAM_ID) + !!(fields & PERF_SAMPLE_CPU) +
			!!(fields & PERF_SAMPLE_PERIOD));

	if (fields & PERF_SAMPLE_READ)
		skip_read_values(cursor, attr->read_format);
	if (fields & PERF_SAMPLE_CALLCHAIN)
		take_chain(sample, cursor);
	if (fields & PERF_SAMPLE_RAW)
		take(cursor, take_u32(cursor), 1);
	if (fields & PERF_SAMPLE_BRANCH_STACK) {
		nr = take_u64(cursor);
		if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX)
			cursor->pos += sizeof(u64);
		sample->nr_branches = nr;
		sample->branches = take(cursor, nr, sizeof(struct perf_branch_entry));
	}
}

bool data_sample__peek(struct data_sample *sample, const struct data_recording *recording,
		       const void *record)
{
	struct perf_event_header header;
	struct cursor cursor = { .bytes = record, .pos = sizeof(header) };
	const struct data_event *event;
	size_t trailer;

	memcpy(&header, record, sizeof(header));
	event = recording->nr_events == 1 ? recording->events[0] :
		__data_recording__event_of(recording, record, header.type, header.size,
					   /*foreign=*/false);
	if (!event)
		return false;

	*sample = (struct data_sample) { .event = event, .pid = -1 };
	cursor.size = header.size;
	if (likely(header.type == PERF_RECORD_SAMPLE)) {
		peek_sample(sample, &cursor);
		return cursor.pos <= cursor.size;
	}

	if (header.type == PERF_RECORD_CALLCHAIN_DEFERRED) {
		cursor.pos = offsetof(struct perf_record_callchain_deferred, nr);
		take_chain(sample, &cursor);
	}

	trailer = data_attr__trailer_size(&event->attr);
	if (cursor.pos + trailer > cursor.size)
		return false;
	cursor.pos = cursor.size - trailer;
	take_pid_and_time(sample, &cursor, trailer ? event->attr.sample_type : 0);
	return true;
}
