// SPDX-License-Identifier: GPL-2.0
/*
 * The counts in the samples of a cut. They are running totals, and a reader takes
 * the step from the last one for the period. So the steps of the samples that are
 * left out have to be taken off those that follow.
 *
 * In the first pass, give each sample with counts to cut_counts__check_order(). If
 * they are not stored in order of time, give them to cut_counts__gather() in
 * another pass, and call cut_counts__sort(). Then give each to cut_counts__rewrite().
 */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>

#include "internal.h"

struct counter {
	u64	time;
	/* Its last total in the whole, and in the cut */
	u64	whole;
	u64	cut;
};

struct count {
	u64	id;
	u64	time;
	u64	value;
	size_t	index;
	u32	tid;
	bool	is_selected;
};

void cut_counts__init(struct cut_counts *counts, const struct cut_filter *filter)
{
	*counts = (struct cut_counts) { .filter = filter, .gathered = STRBUF_INIT };
	data_table__init(&counts->counters, sizeof(struct counter));
}

void cut_counts__exit(struct cut_counts *counts)
{
	data_table__clear(&counts->counters);
	strbuf_release(&counts->gathered);
}

static const struct data_places *places_of(const struct cut_counts *counts,
					   const struct data_sample *sample)
{
	return &counts->filter->events[sample->event->index].places;
}

/* Return what the total @value becomes. A reader shows no sample for a total that stays. */
static u64 advance(struct counter *counter, u64 value, bool is_selected)
{
	if (is_selected)
		counter->cut += value - counter->whole;
	counter->whole = value;
	return counter->cut;
}

int cut_counts__check_order(struct cut_counts *counts, const struct data_sample *sample)
{
	data_sample__for_each_count(sample, places_of(counts, sample), count) {
		struct counter *counter = data_table__get(&counts->counters, count.id, count.tid);

		if (!counter)
			return -ENOMEM;
		counts->is_unordered |= sample->time < counter->time;
		counter->time = sample->time;
	}
	return 0;
}

int cut_counts__gather(struct cut_counts *counts, const struct data_recording *recording,
		       const struct data_sample *sample, bool is_selected)
{
	data_sample__for_each_count(sample, places_of(counts, sample), count) {
		const struct count kept = {
			count.id, sample->time, count.value, counts->gathered.len / sizeof(kept),
			count.tid,
			is_selected && cut_filter__names_id(counts->filter, recording, count.id),
		};

		if (strbuf_add(&counts->gathered, &kept, sizeof(kept)))
			return data_no_memory();
	}
	return 0;
}

static int compare_indexes(const void *left, const void *right)
{
	const struct count *a = left, *b = right;

	return a->index < b->index ? -1 : 1;
}

static int compare_counts(const void *left, const void *right)
{
	const struct count *a = left, *b = right;

	if (a->id != b->id)
		return a->id < b->id ? -1 : 1;
	if (a->tid != b->tid)
		return a->tid < b->tid ? -1 : 1;
	if (a->time != b->time)
		return a->time < b->time ? -1 : 1;
	return compare_indexes(a, b);
}

void cut_counts__sort(struct cut_counts *counts)
{
	struct count *all = (void *)counts->gathered.buf;
	size_t nr = counts->gathered.len / sizeof(*all);
	struct counter counter = {};

	qsort(all, nr, sizeof(*all), compare_counts);
	for (size_t i = 0; i < nr; i++) {
		if (i && (all[i].id != all[i - 1].id || all[i].tid != all[i - 1].tid))
			counter = (struct counter) {};
		all[i].value = advance(&counter, all[i].value, all[i].is_selected);
	}
	qsort(all, nr, sizeof(*all), compare_indexes);
}

int cut_counts__rewrite(struct cut_counts *counts, const struct data_recording *recording,
			const struct data_sample *sample, void *copy)
{
	const struct count *gathered = (const void *)counts->gathered.buf;

	data_sample__for_each_count(sample, places_of(counts, sample), count) {
		struct counter *counter = data_table__get(&counts->counters, count.id, count.tid);
		bool is_named = cut_filter__names_id(counts->filter, recording, count.id);

		if (!counter)
			return -ENOMEM;
		if (counts->nr_cut < counts->gathered.len / sizeof(*gathered))
			count.value = gathered[counts->nr_cut++].value;
		else
			count.value = advance(counter, count.value, copy && is_named);
		if (copy)
			data_field__set_u64(copy + count.offset, count.value);
	}
	return 0;
}
