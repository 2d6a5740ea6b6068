/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a recording says about itself, apart from its records: its format, its
 * events and its features. A file has all of this up front; a stream reveals
 * it record by record.
 */
#ifndef __PERF_DATA_FORMAT_RECORDING_H
#define __PERF_DATA_FORMAT_RECORDING_H

#include <byteswap.h>
#include <stdbool.h>
#include <string.h>
#include <linux/perf_event.h>
#include <linux/types.h>

#include "util/hashmap.h"
#include "util/header.h"

/* Far above real use: tracing every tracepoint takes a few thousand events. */
#define DATA_MAX_EVENTS		(1U << 16)
#define DATA_MAX_ATTR_SIZE	(1U << 15)
/* Types are handed out in order, so a larger one is garbage, not the work of a newer perf. */
#define DATA_MAX_RECORD_TYPE	0xffffU

/* Bytes as recorded, in the recording's byte order, and where they were. */
struct data_blob {
	void	*bytes;
	size_t	size;
	u64	offset;
};

struct data_event {
	/* In recording->events */
	size_t			index;
	struct data_blob	recorded;
	/* In host order, cut or zero-extended to our size */
	struct perf_event_attr	attr;
	/* In host order */
	u64			*ids;
	size_t			nr_ids;
	u64			ids_offset;
};

struct data_recording {
	/* In the other byte order */
	bool			foreign;
	/* Has the magic "PERFFILE", of perf 3.3 and older */
	bool			legacy;
	bool			is_pipe;
	bool			is_dir;
	/* In host order, with zeros for what an older header lacks */
	struct perf_file_header	header;
	/* As recorded, as far as it could be read */
	struct perf_file_header	recorded_header;
	size_t			recorded_header_size;
	struct data_event	**events;
	size_t			nr_events;
	struct hashmap		event_by_id;
	/* What the layout of samples and of the CPU topology depends on */
	bool			has_branch_counters;
	u32			nr_cpus;
	/* The legacy table of event names */
	struct data_blob	event_types;
	/* @bytes is NULL for an absent feature, never for an empty one. */
	struct data_blob	features[HEADER_FEAT_BITS];
};

void data_recording__init(struct data_recording *recording);
void data_recording__exit(struct data_recording *recording);
void data_recording__clear_events(struct data_recording *recording);

/* These copy what they are given, which is in the recording's byte order. */
struct data_event *data_recording__add_event(struct data_recording *recording,
					     const void *attr, size_t attr_size,
					     const void *ids, size_t nr_ids);
int data_recording__set_feature(struct data_recording *recording, int feature,
				const void *bytes, size_t size);
/* For a caller that fills recording->features[@feature] itself. */
void data_recording__learn_feature(struct data_recording *recording, int feature);
void data_recording__clear_feature(struct data_recording *recording, int feature);

/* The attr's size in a PERF_RECORD_HEADER_ATTR of @size bytes, or 0 if it can't fit. */
size_t data_recording__attr_size(const struct data_recording *recording,
				 const void *record, size_t size);

/* "big-endian" or "little-endian" */
const char *data_recording__byte_order(const struct data_recording *recording);

/* The text of a feature that is one string, or NULL. */
const char *data_recording__string(const struct data_recording *recording, int feature);

struct data_event *data_recording__find_event(const struct data_recording *recording, u64 id);

/*
 * The event that a kernel record of @type and @size belongs to, chosen as
 * evlist__event2evsel() does. NULL if its ID is unknown or out of bounds.
 */
struct data_event *data_recording__event_of(const struct data_recording *recording,
					    const void *record, u32 type, size_t size,
					    bool foreign);

/* The size of the sample_id trailer on @attr's records other than samples. */
size_t data_attr__trailer_size(const struct perf_event_attr *attr);

/* Read a number at any alignment. */
static inline u16 data_recording__u16(const struct data_recording *recording, const void *bytes)
{
	u16 value;

	memcpy(&value, bytes, sizeof(value));
	return recording->foreign ? bswap_16(value) : value;
}

static inline u32 data_recording__u32(const struct data_recording *recording, const void *bytes)
{
	u32 value;

	memcpy(&value, bytes, sizeof(value));
	return recording->foreign ? bswap_32(value) : value;
}

static inline u64 data_recording__u64(const struct data_recording *recording, const void *bytes)
{
	u64 value;

	memcpy(&value, bytes, sizeof(value));
	return recording->foreign ? bswap_64(value) : value;
}

#endif /* __PERF_DATA_FORMAT_RECORDING_H */
