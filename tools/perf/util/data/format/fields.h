/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where a valid record in host order keeps the fields that a stage has to read or
 * change: the fixed fields of a sample, its counts, and the sample_id trailer of
 * any other record of the kernel's. Records may be at any alignment.
 */
#ifndef __PERF_DATA_FORMAT_FIELDS_H
#define __PERF_DATA_FORMAT_FIELDS_H

#include "sample.h"

static inline u32 data_field__u32(const void *bytes)
{
	u32 value;

	memcpy(&value, bytes, sizeof(value));
	return value;
}

static inline u64 data_field__u64(const void *bytes)
{
	u64 value;

	memcpy(&value, bytes, sizeof(value));
	return value;
}

static inline void data_field__set_u32(void *bytes, u32 value)
{
	memcpy(bytes, &value, sizeof(value));
}

static inline void data_field__set_u64(void *bytes, u64 value)
{
	memcpy(bytes, &value, sizeof(value));
}

/* Offsets in the samples of one event; 0 for a field that they lack */
struct data_places {
	u8	identifier;
	u8	ip;
	u8	pid;
	u8	tid;
	u8	addr;
	u8	id;
	u8	stream_id;
	u8	cpu;
	u8	counts;
	/* Where the fields above and the period end */
	u8	rest;
	/* This one is counted from the end. It is 0 if AUX data follows, too. */
	u8	cgroup;
};

/* Return the places in the samples of @attr. */
struct data_places data_attr__places(const struct perf_event_attr *attr);

/* The counts in a sample or a READ record. All but @nr are in bytes. */
struct data_count_list {
	size_t	nr;
	/* The first value's offset, from one value to the next, and from a value to its ID */
	size_t	first;
	size_t	stride;
	size_t	to_id;
	size_t	end;
};

/* Return the list that starts at @offset of @record. @to_id is 0 if it has no IDs. */
struct data_count_list data_attr__count_list(const struct perf_event_attr *attr,
					     const void *record, size_t offset);

/* Return the offset of the raw data of @sample, which has some, and store its @size. */
size_t data_sample__raw(const struct data_sample *sample, size_t *size);

/*
 * perf record writes the sums of off-CPU time last, with times from here on. The raw
 * data of an off-CPU sample starts with the pid and the tid that readers go by.
 */
#define DATA_OFF_CPU_TIME	(~0ULL << 32)

/* Return whether the samples of @attr, which is called @name or NULL, are of that kind. */
bool data_attr__is_off_cpu(const struct perf_event_attr *attr, const char *name);

/* A sample_id trailer. What it lacks is -1 for a task or a CPU, and otherwise 0. */
struct data_trailer {
	const struct data_event	*event;
	/* Where it starts in its record */
	size_t			offset;
	u32			pid;
	u32			tid;
	u64			time;
	u64			id;
	u64			stream_id;
	u32			cpu;
};

/* Return the trailer of @record, which is any of the kernel's but a sample. */
struct data_trailer data_trailer__read(const struct data_recording *recording, const void *record);

/* Make @trailer, in the layout of @attr, the end of @record. That has room for it. */
void data_trailer__write(const struct data_trailer *trailer, const struct perf_event_attr *attr,
			 void *record);

/* Return the path in the MMAP or MMAP2 record @event. */
const char *data_mapping__path(const union perf_event *event);

/* Copy that record to @out, which has room for any, with another @path. False if it is too long. */
bool data_mapping__rename(void *out, const union perf_event *event, const char *path);

#endif /* __PERF_DATA_FORMAT_FIELDS_H */
