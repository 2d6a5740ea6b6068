// SPDX-License-Identifier: GPL-2.0
#include "describe.h"

#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "swap.h"
#include "util/evsel.h"
#include "util/strbuf.h"

struct data_event *data_recording__add_event(struct data_recording *recording,
					     const void *attr, size_t attr_size,
					     const void *ids, size_t nr_ids)
{
	struct data_event **events, *event;

	events = reallocarray(recording->events, recording->nr_events + 1, sizeof(*events));
	if (!events)
		return NULL;
	recording->events = events;

	event = zalloc(sizeof(*event));
	if (!event)
		return NULL;
	event->index = recording->nr_events++;
	events[event->index] = event;

	event->ids = calloc(nr_ids + 1, sizeof(u64));
	if (!event->ids || data_blob__set(&event->recorded, attr, attr_size))
		return NULL;

	memcpy(&event->attr, attr, min(attr_size, sizeof(event->attr)));
	if (recording->foreign)
		data_swap__attr(&event->attr, sizeof(event->attr), true);
	if (event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_COUNTERS)
		recording->has_branch_counters = true;

	event->nr_ids = nr_ids;
	event->max_ids = nr_ids + 1;
	for (size_t i = 0; i < nr_ids; i++) {
		event->ids[i] = data_recording__u64(recording, ids + i * sizeof(u64));
		if (hashmap__set(&recording->event_by_id, &event->ids[i], event, NULL, NULL))
			return NULL;
	}
	return event;
}

static int grow_ids(struct data_recording *recording, struct data_event *event)
{
	u64 *ids = calloc(2 * event->max_ids, sizeof(u64));

	if (!ids)
		return -ENOMEM;

	/* The keys point into the array. An update allocates nothing, so it can't fail. */
	for (size_t i = 0; i < event->nr_ids; i++) {
		ids[i] = event->ids[i];
		if (data_recording__find_event(recording, ids[i]) == event)
			hashmap__update(&recording->event_by_id, &ids[i], event, NULL, NULL);
	}
	free(event->ids);
	event->ids = ids;
	event->max_ids *= 2;
	return 0;
}

int data_recording__add_id(struct data_recording *recording, struct data_event *event, u64 id)
{
	if (event->nr_ids == event->max_ids && grow_ids(recording, event))
		return -ENOMEM;

	event->nr_added_ids++;
	event->ids[event->nr_ids] = id;
	return hashmap__add(&recording->event_by_id, &event->ids[event->nr_ids++], event);
}

/* Return the attr's size in a PERF_RECORD_HEADER_ATTR with @room bytes, or 0 if it can't fit. */
static size_t stated_size(const struct data_recording *recording, const void *attr, size_t room)
{
	size_t size;

	if (room < PERF_ATTR_SIZE_VER0)
		return 0;

	size = data_recording__u32(recording, attr + offsetof(struct perf_event_attr, size));
	if (!size)
		return PERF_ATTR_SIZE_VER0;
	if (size < PERF_ATTR_SIZE_VER0 || size > min_t(size_t, room, DATA_MAX_ATTR_SIZE))
		return 0;
	return size;
}

static int learn_event(struct data_recording *recording, const struct data_record *record)
{
	const void *attr = record->bytes + sizeof(record->header);
	size_t room = record->header.size - sizeof(record->header);
	size_t size = stated_size(recording, attr, room);
	struct data_event *event;

	if (!size)
		return -EINVAL;
	if (recording->nr_events == DATA_MAX_EVENTS)
		return -E2BIG;

	event = data_recording__add_event(recording, attr, size, attr + size,
					  (room - size) / sizeof(u64));
	if (!event)
		return -ENOMEM;
	event->recorded.offset = record->offset + sizeof(record->header);
	event->ids_offset = event->recorded.offset + size;
	return 0;
}

static int learn_feature(struct data_recording *recording, const struct data_record *record)
{
	const size_t start = sizeof(struct perf_record_header_feature);
	u64 feature;

	if (record->header.size < start)
		return -EINVAL;

	/* An empty feature marks the end. Its number depends on the writer. */
	feature = data_recording__u64(recording, record->bytes + sizeof(record->header));
	if (record->header.size == start || feature >= HEADER_FEAT_BITS)
		return 0;

	recording->features[feature].offset = record->offset + start;
	return data_recording__set_feature(recording, feature, record->bytes + start,
					   record->header.size - start);
}

int data_recording__learn(struct data_recording *recording, const struct data_record *record)
{
	if (record->header.type == PERF_RECORD_HEADER_ATTR)
		return learn_event(recording, record);
	if (record->header.type == PERF_RECORD_HEADER_FEATURE)
		return learn_feature(recording, record);
	return 0;
}

int data_recording__copy(struct data_recording *to, const struct data_recording *from)
{
	for (size_t i = 0; i < from->nr_events; i++) {
		const struct data_event *event = from->events[i];

		if (!data_recording__add_event(to, event->recorded.bytes, event->recorded.size,
					       event->ids, event->nr_ids))
			return -ENOMEM;
	}
	for (int feature = 0; feature < HEADER_FEAT_BITS; feature++) {
		const struct data_blob *blob = &from->features[feature];

		if (blob->bytes &&
		    data_recording__set_feature(to, feature, blob->bytes, blob->size))
			return -ENOMEM;
	}
	return 0;
}

void data_event__format_attr(const struct data_event *event, void *bytes, size_t size)
{
	u32 stated = size;

	memset(bytes, 0, size);
	memcpy(bytes, event->recorded.bytes, min(size, event->recorded.size));
	/* A size of 0 stands for the first ABI, and stays 0. */
	if (event->attr.size || size != PERF_ATTR_SIZE_VER0)
		memcpy(bytes + offsetof(struct perf_event_attr, size), &stated, sizeof(stated));
}

int data_event__store_attr(struct data_event *event)
{
	const void *attr = &event->attr;
	size_t size = event->recorded.size;
	void *bytes;

	while (size < sizeof(event->attr) && memchr_inv(attr + size, 0, sizeof(event->attr) - size))
		size = PERF_ALIGN(size + 1, sizeof(u64));

	bytes = realloc(event->recorded.bytes, size);
	if (!bytes)
		return -ENOMEM;
	event->recorded.bytes = memcpy(bytes, attr, min(size, sizeof(event->attr)));
	event->recorded.size = size;
	return 0;
}

int data_recording__set_sample_times(struct data_recording *recording, u64 first, u64 last)
{
	const u64 times[] = { first, last };

	data_recording__clear_feature(recording, HEADER_SAMPLE_TIME);
	if (!first)
		return 0;
	return data_recording__set_feature(recording, HEADER_SAMPLE_TIME, times, sizeof(times));
}

void data_recording__drop_empty_strings(struct data_recording *recording)
{
	static const int strings[] = {
		HEADER_HOSTNAME, HEADER_OSRELEASE, HEADER_VERSION, HEADER_ARCH, HEADER_CPUDESC,
		HEADER_CPUID,
	};

	for (size_t i = 0; i < ARRAY_SIZE(strings); i++) {
		if (!recording->features[strings[i]].size)
			data_recording__clear_feature(recording, strings[i]);
	}
}

size_t data_recording__max_attr_size(const struct data_recording *recording)
{
	size_t size = PERF_ATTR_SIZE_VER0;

	for (size_t i = 0; i < recording->nr_events; i++)
		size = max(size, recording->events[i]->recorded.size);
	return size;
}

static int describe_event(struct strbuf *desc, struct data_event *event, size_t attr_size,
			  const char *name)
{
	struct evsel *evsel = name ? NULL : evsel__new(&event->attr);
	size_t ids_size = event->nr_ids * sizeof(u64), size;
	u32 counts[2];
	char *at;
	int err;

	if (!name && !evsel)
		return -ENOMEM;
	if (!name)
		name = evsel__name(evsel);

	counts[0] = event->nr_ids;
	counts[1] = PERF_ALIGN(strlen(name) + 1, NAME_ALIGN);
	size = attr_size + sizeof(counts) + counts[1] + ids_size;
	err = strbuf_grow(desc, size);
	if (!err) {
		at = desc->buf + desc->len;
		data_event__format_attr(event, at, attr_size);
		at = mempcpy(at + attr_size, counts, sizeof(counts));
		strncpy(at, name, counts[1]);
		memcpy(at + counts[1], event->ids, ids_size);
		desc->len += size;
	}
	evsel__put(evsel);
	return err;
}

int data_recording__describe(struct data_recording *recording, const char *const *names)
{
	u32 counts[] = { recording->nr_events, data_recording__max_attr_size(recording) };
	struct strbuf desc = STRBUF_INIT;
	int err = strbuf_add(&desc, counts, sizeof(counts));

	for (size_t i = 0; !err && i < recording->nr_events; i++)
		err = describe_event(&desc, recording->events[i], counts[1], names[i]);

	if (!err)
		err = data_recording__set_feature(recording, HEADER_EVENT_DESC, desc.buf, desc.len);
	strbuf_release(&desc);
	return err;
}
