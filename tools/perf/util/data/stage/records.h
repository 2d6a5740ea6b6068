/* SPDX-License-Identifier: GPL-2.0 */
/* What several stages ask of a record. It must be valid, and in host order. */
#ifndef __PERF_DATA_STAGE_RECORDS_H
#define __PERF_DATA_STAGE_RECORDS_H

#include "util/data/format/fields.h"

/* Return whether a record with @header changes the name, mappings or life of a host's task. */
static inline bool data_header__changes_task(const struct perf_event_header *header)
{
	u16 cpumode = header->misc & PERF_RECORD_MISC_CPUMODE_MASK;

	if (cpumode == PERF_RECORD_MISC_GUEST_KERNEL || cpumode == PERF_RECORD_MISC_GUEST_USER)
		return false;
	if (header->type == PERF_RECORD_MMAP || header->type == PERF_RECORD_MMAP2)
		return cpumode != PERF_RECORD_MISC_KERNEL;
	return header->type == PERF_RECORD_COMM || header->type == PERF_RECORD_NAMESPACES ||
	       header->type == PERF_RECORD_FORK || header->type == PERF_RECORD_EXIT;
}

/* Return whether the user part of the callchain of @sample comes in a record of its own. */
static inline bool data_sample__is_deferred(const struct data_sample *sample)
{
	return sample->nr_chain >= 2 &&
	       data_field__u64(sample->chain + (sample->nr_chain - 2) * sizeof(u64)) ==
	       (u64)PERF_CONTEXT_USER_DEFERRED;
}

/* Return the cookie that ties a deferred @sample to that record. */
static inline u64 data_sample__cookie(const struct data_sample *sample)
{
	return data_field__u64(sample->chain + (sample->nr_chain - 1) * sizeof(u64));
}

/* Return whether the counts in the samples of @attr are those of the sampled thread alone. */
static inline bool data_attr__counts_per_thread(const struct perf_event_attr *attr)
{
	return attr->inherit && (attr->sample_type & PERF_SAMPLE_READ);
}

/*
 * One of the running totals in a sample with PERF_SAMPLE_READ. Totals with the same
 * @id and @tid are of one counter, so those two serve as the keys of a data_table.
 */
struct data_count {
	u64			id;
	/* 0 unless the event counts for each thread */
	u32			tid;
	u64			value;
	/* Where the value is in the record */
	size_t			offset;
	struct data_count_list	list;
};

static inline struct data_count data_count__first(const struct data_sample *sample,
						  const struct data_places *places)
{
	const struct perf_event_attr *attr = &sample->event->attr;
	struct data_count count = {
		.list = data_attr__count_list(attr, sample->record, places->counts),
	};

	count.offset = count.list.first;
	if (data_attr__counts_per_thread(attr) && places->tid)
		count.tid = data_field__u32(sample->record + places->tid);
	return count;
}

static inline bool data_count__read(struct data_count *count, const struct data_sample *sample)
{
	if (count->offset >= count->list.end)
		return false;
	count->value = data_field__u64(sample->record + count->offset);
	count->id = data_field__u64(sample->record + count->offset + count->list.to_id);
	return true;
}

/* Declare @count, and loop over the counts of @sample, whose event has @places. */
#define data_sample__for_each_count(sample, places, count) \
	for (struct data_count count = data_count__first(sample, places); \
	     data_count__read(&count, sample); count.offset += count.list.stride)

#endif /* __PERF_DATA_STAGE_RECORDS_H */
