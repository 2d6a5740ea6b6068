/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A recording's description: what it says about itself, apart from its records.
 * That is its format, its events and its features. A file has all of this up
 * front, and a stream reveals it record by record.
 *
 * Start with data_recording__init(), fill it through describe.h, and end with
 * data_recording__exit(). The functions here look things up in it.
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

#define DATA_MAGIC		0x32454c4946524550ULL	/* "PERFILE2" */
/* This leaves room above PID_MAX_LIMIT, for the PIDs that tools make up. */
#define DATA_MAX_PID		(1U << 24)
/* perf accepts no more CPUs than this. */
#define DATA_MAX_CPU		(1U << 20)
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

/* The contents of HEADER_COMPRESSED */
struct data_compression {
	u32	version;
	u32	type;
	u32	level;
	u32	ratio;
	u32	mmap_len;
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
	/* How many of them records have added, and how many fit */
	size_t			nr_added_ids;
	size_t			max_ids;
};

struct data_recording {
	/* In the other byte order */
	bool			foreign;
	/* Has the magic "PERFFILE", of perf 3.3 and older */
	bool			legacy;
	bool			is_pipe;
	bool			is_dir;
	/* The directory has files data.N that belong to it. */
	bool			has_parts;
	bool			is_by_simpleperf;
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
	/* What simpleperf has in place of HEADER_TRACING_DATA */
	struct data_blob	tracing_data_in_records;
	/* @bytes is NULL for an absent feature, never for an empty one. */
	struct data_blob	features[HEADER_FEAT_BITS];
};

/* Replace the contents of @blob with a copy of @bytes. Returns 0 or -ENOMEM. */
int data_blob__set(struct data_blob *blob, const void *bytes, size_t size);

/* Make @recording an empty one in host order. */
void data_recording__init(struct data_recording *recording);

/* Free all that @recording holds. */
void data_recording__exit(struct data_recording *recording);

/* Take away every event of @recording. */
void data_recording__clear_events(struct data_recording *recording);

/* Set @feature to a copy of @bytes, which are in the recording's order. Returns 0 or -ENOMEM. */
int data_recording__set_feature(struct data_recording *recording, int feature,
				const void *bytes, size_t size);

/* Take note of @feature after the caller has filled recording->features[@feature] itself. */
void data_recording__learn_feature(struct data_recording *recording, int feature);

/* Make @feature absent. */
void data_recording__clear_feature(struct data_recording *recording, int feature);

/* Return the number of CPUs that the HEADER_NRCPUS at @bytes states, or 0 if it is impossible. */
u32 data_recording__nr_cpus(const struct data_recording *recording, const void *bytes, size_t size);

/* Return "big-endian" or "little-endian". */
const char *data_recording__byte_order(const struct data_recording *recording);

/* Return the text of a feature that is one string, or NULL if there is none. */
const char *data_recording__string(const struct data_recording *recording, int feature);

/* Return the event that has @id, or NULL. */
struct data_event *data_recording__find_event(const struct data_recording *recording, u64 id);

/* Return whether @recording has no event, and should have. 'perf sched stats' records none. */
bool data_recording__lacks_events(const struct data_recording *recording);

/*
 * Return the event that a kernel record of @type and @size belongs to, chosen as
 * evlist__event2evsel() does. It is NULL if the ID is unknown or out of bounds.
 */
struct data_event *data_recording__event_of(const struct data_recording *recording,
					    const void *record, u32 type, size_t size,
					    bool foreign);

/*
 * Return where @attr's records of @type keep their ID: counted from the start of
 * a sample, and from the end of any other record. It is 0 if they have none.
 */
size_t data_attr__id_place(const struct perf_event_attr *attr, u32 type);

/* Return the size of the sample_id trailer on @attr's records other than samples. */
size_t data_attr__trailer_size(const struct perf_event_attr *attr);

/* Each of these reads a number in the recording's byte order, at any alignment. */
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
