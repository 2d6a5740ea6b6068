/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the files of the cut stage share. Each file starts with how it is used. A function
 * that returns an int returns 0, or a negative errno after a message.
 */
#ifndef __PERF_DATA_CUT_INTERNAL_H
#define __PERF_DATA_CUT_INTERNAL_H

#include "filter.h"
#include "util/data/stage/origin.h"
#include "util/data/stage/table.h"

struct data_build_id;

/*
 * Roughly which addresses the selected samples hold, in any process. It may take a
 * range for hit that is not, and never the reverse. In return it has a fixed size,
 * and costs one store for each frame.
 */
#define CUT_GRAIN_BITS	16
#define CUT_NR_SLOTS		(1U << 18)

struct cut_hits {
	bool	slots[CUT_NR_SLOTS];
};

/* Neighbours get neighbouring slots, so that a large range does not meet every stray hit. */
static inline size_t cut_hits__slot(u64 address)
{
	return ((address >> CUT_GRAIN_BITS) + (address >> 34) * 40503) % CUT_NR_SLOTS;
}

static inline void cut_hits__add(struct cut_hits *hits, u64 address)
{
	hits->slots[cut_hits__slot(address)] = true;
}

/* Return whether an address that was added may be among the @size bytes from @start. */
static inline bool cut_hits__has(const struct cut_hits *hits, u64 start, u64 size)
{
	u64 first = start >> CUT_GRAIN_BITS, last = (start + size - 1) >> CUT_GRAIN_BITS;

	if (!size || last - first >= CUT_NR_SLOTS)
		return true;
	for (u64 grain = first; grain <= last; grain++) {
		if (hits->slots[cut_hits__slot(grain << CUT_GRAIN_BITS)])
			return true;
	}
	return false;
}

/* Return a state that knows no task, or NULL if memory ran out. */
struct cut_tasks *cut_tasks__new(void);

/* Free @tasks, which may be NULL. */
void cut_tasks__delete(struct cut_tasks *tasks);

/* Add the next record about a task. @is_in_window says that its own time is selected. */
int cut_tasks__add_change(struct cut_tasks *tasks, const union perf_event *event, u64 moment,
			  bool is_in_window);

/* Have @task look as it does in the whole from @first to @last. */
int cut_tasks__need(struct cut_tasks *tasks, struct cut_task task, u64 first, u64 last);

/* Decide on each record. */
int cut_tasks__settle(struct cut_tasks *tasks, const struct cut_hits *hits);

/* Return whether the record that was added as number @index is needed. */
bool cut_tasks__keeps(const struct cut_tasks *tasks, size_t index);

/* Return whether the thread @tid was ever passed to cut_tasks__need(). */
bool cut_tasks__has_thread(const struct cut_tasks *tasks, u32 tid);

struct cut_chains {
	struct data_table	threads;
	/* A bit for the hash of each cookie that a sample waits for */
	unsigned long		*cookies;
};

void cut_chains__init(struct cut_chains *chains);
void cut_chains__exit(struct cut_chains *chains);

/* Add @sample of @task, for which data_sample__is_deferred() holds. */
int cut_chains__add_sample(struct cut_chains *chains, struct cut_task task,
			   const struct data_sample *sample);

/* Add the callchain that has @trailer. */
int cut_chains__add_chain(struct cut_chains *chains, const struct data_trailer *trailer);

/* Have @tasks keep what each thread has until its last sample is named. */
int cut_chains__settle(struct cut_chains *chains, struct cut_tasks *tasks);

/* Tell it that a sample of @tid which waits has been let through. */
void cut_chains__passed(struct cut_chains *chains, u32 tid);

/* Return whether the callchain with @trailer and @cookie is needed. */
bool cut_chains__keeps(struct cut_chains *chains, const struct data_trailer *trailer,
		       u64 cookie);

struct cut_counts {
	const struct cut_filter	*filter;
	struct data_table	counters;
	bool			is_unordered;
	/* In that case: every count of the recording, and how many have been cut */
	struct strbuf		gathered;
	size_t			nr_cut;
};

void cut_counts__init(struct cut_counts *counts, const struct cut_filter *filter);
void cut_counts__exit(struct cut_counts *counts);

/* Set counts->is_unordered if @sample is out of order. */
int cut_counts__check_order(struct cut_counts *counts, const struct data_sample *sample);

/* Keep the counts of @sample, which is of @recording. */
int cut_counts__gather(struct cut_counts *counts, const struct data_recording *recording,
		       const struct data_sample *sample, bool is_selected);

/* Work out what each of the gathered counts becomes. */
void cut_counts__sort(struct cut_counts *counts);

/* Write the new counts into @copy, which is NULL unless @sample is selected. */
int cut_counts__rewrite(struct cut_counts *counts, const struct data_recording *recording,
			const struct data_sample *sample, void *copy);

struct cut_binaries {
	/* Every field that a selected sample has, and whether one is of the kernel */
	u64			fields;
	bool			uses_kernel;
	struct cut_hits		hits;

	struct strbuf		mappings;
	struct data_table	paths;
};

/* Make @binaries, which is all zeros, ready for use. */
void cut_binaries__init(struct cut_binaries *binaries);
void cut_binaries__exit(struct cut_binaries *binaries);

/*
 * Add the MMAP or MMAP2 record @event. If data_header__changes_task() holds for it,
 * it is number @change of those.
 */
int cut_binaries__add(struct cut_binaries *binaries, const union perf_event *event,
		      size_t change);

/* Decide on each path. */
int cut_binaries__settle(struct cut_binaries *binaries, const struct cut_tasks *tasks);

/* Return whether a sample may need a name for one of the @size kernel addresses from @start. */
bool cut_binaries__uses_kernel_range(const struct cut_binaries *binaries, u64 start,
				     u64 size);

/* Return whether @event, which maps a part of a kernel or of a guest, is needed. */
bool cut_binaries__uses_mapping(const struct cut_binaries *binaries,
				const union perf_event *event);

/* Return whether @entry is needed. */
bool cut_binaries__uses_id(const struct cut_binaries *binaries,
			   const struct data_build_id *entry);

struct cut_plan {
	struct cut_filter	filter;
	struct cut_tasks	*tasks;
	struct cut_chains	chains;
	struct cut_counts	counts;
	struct cut_binaries	binaries;

	/* Of the selected samples. The times are 0 if they have none. */
	u64			nr_samples;
	u64			first_time;
	u64			last_time;
	struct data_table	cgroups;
};

/* Read @origin, and return the plan for @selection. Returns NULL after a message. */
struct cut_plan *cut_plan__new(struct data_origin *origin,
			       const struct data_selection *selection);

/* Free @plan, which may be NULL. */
void cut_plan__delete(struct cut_plan *plan);

/* Return whether the context switch that has @trailer is selected. */
bool cut_plan__takes_switch(struct cut_plan *plan, const struct data_trailer *trailer);

#endif /* __PERF_DATA_CUT_INTERNAL_H */
