// SPDX-License-Identifier: GPL-2.0
#include "fields.h"

#include <linux/bitops.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <perf/event.h>

#include "util/off_cpu.h"
#include "walk.h"

/* Return *@at and move it on by a word, if @fields has @field. */
static size_t place(u64 fields, u64 field, size_t *at)
{
	if (!(fields & field))
		return 0;
	*at += sizeof(u64);
	return *at - sizeof(u64);
}

struct data_places data_attr__places(const struct perf_event_attr *attr)
{
	const u64 last_words = PERF_SAMPLE_CGROUP | PERF_SAMPLE_DATA_PAGE_SIZE |
			       PERF_SAMPLE_CODE_PAGE_SIZE;
	size_t at = sizeof(struct perf_event_header);
	u64 fields = attr->sample_type;
	struct data_places places = {};

	places.identifier = place(fields, PERF_SAMPLE_IDENTIFIER, &at);
	places.ip = place(fields, PERF_SAMPLE_IP, &at);
	places.pid = place(fields, PERF_SAMPLE_TID, &at);
	places.tid = places.pid ? places.pid + sizeof(u32) : 0;
	place(fields, PERF_SAMPLE_TIME, &at);
	places.addr = place(fields, PERF_SAMPLE_ADDR, &at);
	places.id = place(fields, PERF_SAMPLE_ID, &at);
	places.stream_id = place(fields, PERF_SAMPLE_STREAM_ID, &at);
	places.cpu = place(fields, PERF_SAMPLE_CPU, &at);
	place(fields, PERF_SAMPLE_PERIOD, &at);
	places.rest = at;
	places.counts = place(fields, PERF_SAMPLE_READ, &at);
	if ((fields & PERF_SAMPLE_CGROUP) && !(fields & PERF_SAMPLE_AUX))
		places.cgroup = hweight64(fields & last_words) * sizeof(u64);
	return places;
}

struct data_count_list data_attr__count_list(const struct perf_event_attr *attr,
					     const void *record, size_t offset)
{
	struct data_count_list list = { .nr = 1, .first = offset, .stride = sizeof(u64) };
	u64 format = attr->read_format;
	size_t times = 0;

	place(format, PERF_FORMAT_TOTAL_TIME_ENABLED, &times);
	place(format, PERF_FORMAT_TOTAL_TIME_RUNNING, &times);
	if (format & PERF_FORMAT_GROUP) {
		list.nr = data_field__u64(record + offset);
		list.first += sizeof(u64) + times;
	} else {
		list.stride += times;
	}
	list.to_id = place(format, PERF_FORMAT_ID, &list.stride);
	place(format, PERF_FORMAT_LOST, &list.stride);
	list.end = list.first + list.nr * list.stride;
	return list;
}

size_t data_sample__raw(const struct data_sample *sample, size_t *size)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	size_t at = data_attr__places(attr).rest;

	if (sample->chain)
		at = sample->chain + sample->nr_chain * sizeof(u64) - sample->record;
	else if (attr->sample_type & PERF_SAMPLE_READ)
		at = data_attr__count_list(attr, sample->record, at).end;

	*size = data_field__u32(sample->record + at);
	return at + sizeof(u32);
}

bool data_attr__is_off_cpu(const struct perf_event_attr *attr, const char *name)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_BPF_OUTPUT &&
	       (attr->sample_type & PERF_SAMPLE_RAW) && name && !strcmp(name, OFFCPU_EVENT);
}

struct trailer_places {
	size_t	task, time, id, stream_id, cpu, identifier, end;
};

static struct trailer_places trailer_places(const struct perf_event_attr *attr, size_t offset)
{
	u64 fields = attr->sample_id_all ? attr->sample_type : 0;
	struct trailer_places at = { .end = offset };

	at.task = place(fields, PERF_SAMPLE_TID, &at.end);
	at.time = place(fields, PERF_SAMPLE_TIME, &at.end);
	at.id = place(fields, PERF_SAMPLE_ID, &at.end);
	at.stream_id = place(fields, PERF_SAMPLE_STREAM_ID, &at.end);
	at.cpu = place(fields, PERF_SAMPLE_CPU, &at.end);
	at.identifier = place(fields, PERF_SAMPLE_IDENTIFIER, &at.end);
	return at;
}

/* Return how much of @record was written, which can be less than its header states. */
static size_t written_size(const struct data_recording *recording,
			   const struct perf_event_header *header, const void *record)
{
	const struct data_layout *layout = data_layout__record(header->type);
	struct data_walk walk;

	if (!layout || !layout->may_be_oversized)
		return header->size;

	data_walk__init(&walk, recording, /*foreign=*/false, /*visitor=*/NULL);
	return data_walk__record(&walk, record) ? header->size : walk.end - (const u8 *)record;
}

struct data_trailer data_trailer__read(const struct data_recording *recording, const void *record)
{
	struct data_trailer trailer = { .pid = -1, .tid = -1, .cpu = -1 };
	struct perf_event_header header;
	struct trailer_places at;
	size_t size;

	memcpy(&header, record, sizeof(header));
	trailer.offset = written_size(recording, &header, record);
	trailer.event = data_recording__event_of(recording, record, header.type, trailer.offset,
						 /*foreign=*/false);
	if (!trailer.event)
		trailer.event = recording->events[0];

	/* Nothing has checked that a record of an unknown type has a trailer. */
	size = data_attr__trailer_size(&trailer.event->attr);
	if (sizeof(header) + size > trailer.offset)
		return trailer;

	trailer.offset -= size;
	at = trailer_places(&trailer.event->attr, trailer.offset);
	if (at.task) {
		trailer.pid = data_field__u32(record + at.task);
		trailer.tid = data_field__u32(record + at.task + sizeof(u32));
	}
	if (at.time)
		trailer.time = data_field__u64(record + at.time);
	if (at.id || at.identifier)
		trailer.id = data_field__u64(record + (at.identifier ? at.identifier : at.id));
	if (at.stream_id)
		trailer.stream_id = data_field__u64(record + at.stream_id);
	if (at.cpu)
		trailer.cpu = data_field__u32(record + at.cpu);
	return trailer;
}

void data_trailer__write(const struct data_trailer *trailer, const struct perf_event_attr *attr,
			 void *record)
{
	struct trailer_places at = trailer_places(attr, trailer->offset);
	u16 size = at.end;

	memset(record + trailer->offset, 0, at.end - trailer->offset);
	if (at.task) {
		data_field__set_u32(record + at.task, trailer->pid);
		data_field__set_u32(record + at.task + sizeof(u32), trailer->tid);
	}
	if (at.time)
		data_field__set_u64(record + at.time, trailer->time);
	if (at.id)
		data_field__set_u64(record + at.id, trailer->id);
	if (at.stream_id)
		data_field__set_u64(record + at.stream_id, trailer->stream_id);
	if (at.cpu)
		data_field__set_u32(record + at.cpu, trailer->cpu);
	if (at.identifier)
		data_field__set_u64(record + at.identifier, trailer->id);
	memcpy(record + offsetof(struct perf_event_header, size), &size, sizeof(size));
}

const char *data_mapping__path(const union perf_event *event)
{
	return event->header.type == PERF_RECORD_MMAP ? event->mmap.filename :
							event->mmap2.filename;
}

bool data_mapping__rename(void *out, const union perf_event *event, const char *path)
{
	const char *old = data_mapping__path(event);
	size_t path_at = old - (const char *)event;
	size_t old_end = path_at + PERF_ALIGN(strlen(old) + 1, sizeof(u64));
	size_t new_end = path_at + PERF_ALIGN(strlen(path) + 1, sizeof(u64));
	size_t trailer = event->header.size - min_t(size_t, old_end, event->header.size);

	if (new_end + trailer > UINT16_MAX)
		return false;

	memset(out, 0, new_end);
	memcpy(out, event, path_at);
	memcpy(out + path_at, path, strlen(path));
	memcpy(out + new_end, (const void *)event + event->header.size - trailer, trailer);
	((struct perf_event_header *)out)->size = new_end + trailer;
	return true;
}
