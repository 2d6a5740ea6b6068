// SPDX-License-Identifier: GPL-2.0
#include "recording.h"

#include <errno.h>
#include <stdlib.h>
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include <perf/event.h>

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
	zfree(&recording->tracing_data_in_records.bytes);
	for (int feature = 0; feature < HEADER_FEAT_BITS; feature++)
		data_recording__clear_feature(recording, feature);
}

int data_blob__set(struct data_blob *blob, const void *bytes, size_t size)
{
	void *copy = malloc(size + 1);

	if (!copy)
		return -ENOMEM;
	if (size)
		memcpy(copy, bytes, size);
	free(blob->bytes);
	blob->bytes = copy;
	blob->size = size;
	return 0;
}

u32 data_recording__nr_cpus(const struct data_recording *recording, const void *bytes, size_t size)
{
	u32 available;

	if (size < 2 * sizeof(u32))
		return 0;
	available = data_recording__u32(recording, bytes);
	if (available > DATA_MAX_CPU)
		return 0;
	return data_recording__u32(recording, bytes + sizeof(u32)) <= available ? available : 0;
}

void data_recording__learn_feature(struct data_recording *recording, int feature)
{
	const struct data_blob *blob = &recording->features[feature];

	if (feature == HEADER_NRCPUS)
		recording->nr_cpus = data_recording__nr_cpus(recording, blob->bytes, blob->size);
}

int data_recording__set_feature(struct data_recording *recording, int feature,
				const void *bytes, size_t size)
{
	int err = data_blob__set(&recording->features[feature], bytes, size);

	if (!err)
		data_recording__learn_feature(recording, feature);
	return err;
}

void data_recording__clear_feature(struct data_recording *recording, int feature)
{
	zfree(&recording->features[feature].bytes);
	recording->features[feature].size = 0;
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

size_t data_attr__id_place(const struct perf_event_attr *attr, u32 type)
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

/* A file's header lists its features before they are read. A stream has no such list. */
static bool has_feature(const struct data_recording *recording, int feature)
{
	return test_bit(feature, recording->header.adds_features) ||
	       recording->features[feature].bytes;
}

bool data_recording__lacks_events(const struct data_recording *recording)
{
	bool is_sched_stats = has_feature(recording, HEADER_CPU_DOMAIN_INFO) &&
			      !has_feature(recording, HEADER_EVENT_DESC);

	return !recording->nr_events && !is_sched_stats;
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
	place = recording->nr_events > 1 ? data_attr__id_place(&first->attr, type) : 0;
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

	/* If that event keeps its ID in another place, the word that was read is no ID. */
	event = data_recording__find_event(recording, id);
	if (event && event != first && data_attr__id_place(&event->attr, type) != place)
		return NULL;
	return event;
}

size_t data_attr__trailer_size(const struct perf_event_attr *attr)
{
	const u64 fields = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
			   PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER;

	return attr->sample_id_all ? hweight64(attr->sample_type & fields) * sizeof(u64) : 0;
}
