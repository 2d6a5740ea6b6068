// SPDX-License-Identifier: GPL-2.0
#include "recording.h"

#include <errno.h>
#include <stdlib.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include <perf/event.h>

#include "swap.h"
#include "util/util.h"

/* A key points at an ID, which a 32-bit long could not hold. */
static size_t id_hash(long key, void *ctx __maybe_unused)
{
	u64 id = *(const u64 *)key;

	return id ^ (id >> 32);
}

static bool id_equal(long a, long b, void *ctx __maybe_unused)
{
	return *(const u64 *)a == *(const u64 *)b;
}

void data_recording__init(struct data_recording *recording)
{
	memset(recording, 0, sizeof(*recording));
	hashmap__init(&recording->event_by_id, id_hash, id_equal, NULL);
}

void data_recording__clear_events(struct data_recording *recording)
{
	hashmap__clear(&recording->event_by_id);
	for (size_t i = 0; i < recording->nr_events; i++) {
		free(recording->events[i]->recorded.bytes);
		free(recording->events[i]->ids);
		free(recording->events[i]);
	}
	zfree(&recording->events);
	recording->nr_events = 0;
	recording->has_branch_counters = false;
}

void data_recording__exit(struct data_recording *recording)
{
	data_recording__clear_events(recording);
	zfree(&recording->event_types.bytes);
	for (int feature = 0; feature < HEADER_FEAT_BITS; feature++)
		data_recording__clear_feature(recording, feature);
}

static int blob__set(struct data_blob *blob, const void *bytes, size_t size)
{
	void *copy = malloc(size ?: 1);

	if (!copy)
		return -ENOMEM;
	if (size)
		memcpy(copy, bytes, size);
	free(blob->bytes);
	blob->bytes = copy;
	blob->size = size;
	return 0;
}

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

	event->ids = calloc(nr_ids ?: 1, sizeof(u64));
	if (!event->ids || blob__set(&event->recorded, attr, attr_size))
		return NULL;

	memcpy(&event->attr, attr, min(attr_size, sizeof(event->attr)));
	if (recording->foreign)
		data_swap__attr(&event->attr, sizeof(event->attr), true);
	if (event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_COUNTERS)
		recording->has_branch_counters = true;

	event->nr_ids = nr_ids;
	for (size_t i = 0; i < nr_ids; i++) {
		event->ids[i] = data_recording__u64(recording, ids + i * sizeof(u64));
		if (hashmap__set(&recording->event_by_id, &event->ids[i], event, NULL, NULL))
			return NULL;
	}
	return event;
}

void data_recording__learn_feature(struct data_recording *recording, int feature)
{
	const struct data_blob *blob = &recording->features[feature];

	if (feature == HEADER_NRCPUS && blob->size >= sizeof(u32))
		recording->nr_cpus = data_recording__u32(recording, blob->bytes);
}

int data_recording__set_feature(struct data_recording *recording, int feature,
				const void *bytes, size_t size)
{
	int err = blob__set(&recording->features[feature], bytes, size);

	if (!err)
		data_recording__learn_feature(recording, feature);
	return err;
}

void data_recording__clear_feature(struct data_recording *recording, int feature)
{
	zfree(&recording->features[feature].bytes);
	recording->features[feature].size = 0;
}

size_t data_recording__attr_size(const struct data_recording *recording,
				 const void *record, size_t size)
{
	const void *attr = record + sizeof(struct perf_event_header);
	size_t attr_size;

	size -= sizeof(struct perf_event_header);
	if (size < PERF_ATTR_SIZE_VER0)
		return 0;

	attr_size = data_recording__u32(recording, attr + offsetof(struct perf_event_attr, size));
	if (!attr_size)
		return PERF_ATTR_SIZE_VER0;
	if (attr_size < PERF_ATTR_SIZE_VER0 || attr_size > min_t(size_t, size, DATA_MAX_ATTR_SIZE))
		return 0;
	return attr_size;
}

const char *data_recording__byte_order(const struct data_recording *recording)
{
	return recording->foreign != host_is_bigendian() ? "big-endian" : "little-endian";
}

const char *data_recording__string(const struct data_recording *recording, int feature)
{
	const struct data_blob *blob = &recording->features[feature];
	const size_t text = sizeof(u32);

	if (blob->size <= text || !memchr(blob->bytes + text, '\0', blob->size - text))
		return NULL;
	return blob->bytes + text;
}

struct data_event *data_recording__find_event(const struct data_recording *recording, u64 id)
{
	struct data_event *event;

	return hashmap__find(&recording->event_by_id, &id, &event) ? event : NULL;
}

/* The ID's offset from the start of a sample, or from the end of another record; 0 for none. */
static size_t id_place(const struct perf_event_attr *attr, u32 type)
{
	u64 fields = attr->sample_type;

	if (!(fields & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER)) ||
	    (type != PERF_RECORD_SAMPLE && !attr->sample_id_all))
		return 0;

	if (fields & PERF_SAMPLE_IDENTIFIER)
		fields = 0;
	else if (type == PERF_RECORD_SAMPLE)
		fields &= PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
	else
		fields &= PERF_SAMPLE_CPU | PERF_SAMPLE_STREAM_ID;
	return (hweight64(fields) + 1) * sizeof(u64);
}

struct data_event *data_recording__event_of(const struct data_recording *recording,
					    const void *record, u32 type, size_t size,
					    bool foreign)
{
	struct data_event *first, *event;
	size_t place;
	u64 id;

	if (!recording->nr_events)
		return NULL;

	first = recording->events[0];
	place = recording->nr_events > 1 ? id_place(&first->attr, type) : 0;
	if (!place)
		return first;
	if (sizeof(struct perf_event_header) + place > size)
		return NULL;

	memcpy(&id, record + (type == PERF_RECORD_SAMPLE ? place : size - place), sizeof(id));
	if (foreign)
		id = bswap_64(id);
	/* What perf synthesizes has no ID. */
	if (!id)
		return first;

	/* If that event keeps its ID elsewhere, this was none. */
	event = data_recording__find_event(recording, id);
	return !event || event == first || id_place(&event->attr, type) == place ? event : NULL;
}

size_t data_attr__trailer_size(const struct perf_event_attr *attr)
{
	const u64 fields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
			   PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;

	return attr->sample_id_all ? hweight64(attr->sample_type & fields) * sizeof(u64) : 0;
}
