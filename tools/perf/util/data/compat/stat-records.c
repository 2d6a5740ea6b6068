// SPDX-License-Identifier: GPL-2.0
/*
 * The records of 'perf stat record', for an older perf. Versions differ in how a count
 * names its CPU and its event, and in how they number the aggregation modes.
 */
#include <stdlib.h>
#include <internal/cpumap.h>
#include <linux/kernel.h>

#include "internal.h"
#include "util/cpumap.h"
#include "util/data/stage/aggr-mode.h"
#include "util/env.h"
#include "util/pmu.h"
#include "util/stat.h"

/* An event without IDs gets this plus its index. The kernel counts its IDs up from 1. */
#define MADE_UP_ID	(1ULL << 62)

static void learn_cpus(struct perf_cpu_map **cpus, const struct perf_record_cpu_map_data *data)
{
	perf_cpu_map__put(*cpus);
	*cpus = cpu_map__new_data(data);
}

/* Events that perf counts itself, such as duration_time, have no IDs. */
static bool lacks_ids(const struct data_event *event)
{
	return !event->nr_ids && event->attr.type > PERF_PMU_TYPE_PE_END;
}

/*
 * Return the event of the next count that has no ID. Such counts come one event after
 * the other. It is NULL if tool events are mixed with others, which perf reads in
 * another pass.
 */
static const struct data_event *next_unidentified(const struct data_compat *compat)
{
	const struct data_recording *in = compat->stage.source.recording;
	const struct data_event *first = NULL, *next = NULL;

	for (size_t i = 0; i < in->nr_events; i++) {
		const struct data_event *event = in->events[i];
		bool is_tool = event->attr.type == PERF_PMU_TYPE_TOOL;

		if (!lacks_ids(event))
			continue;
		if (!first)
			first = event;
		if (is_tool != (first->attr.type == PERF_PMU_TYPE_TOOL))
			return NULL;
		if (!next && compat->unidentified && i > compat->unidentified->index)
			next = event;
	}
	return next ? next : first;
}

/* An event has an ID for each thread on its first CPU, then for each on its second, and so on. */
static int cpu_index_of_id(const struct data_compat *compat, const struct data_event *event,
			   u64 id)
{
	for (size_t i = 0; i < event->nr_ids; i++) {
		if (event->ids[i] == id)
			return i / compat->nr_threads;
	}
	return -1;
}

/* An event may have CPUs of its own and yet be counted for a task. Its IDs show which it was. */
static struct perf_cpu_map *cpus_of(const struct data_compat *compat,
				    const struct data_event *event)
{
	struct perf_cpu_map *own = compat->event_cpus[event->index];

	if (own && !perf_cpu_map__has_any_cpu(compat->cpus) &&
	    perf_cpu_map__nr(own) * compat->nr_threads == event->nr_ids)
		return own;
	return compat->cpus;
}

static int fit_count(struct data_compat *compat, struct perf_record_stat count)
{
	const struct data_recording *in = compat->stage.source.recording;
	const struct data_event *event = data_recording__find_event(in, count.id);
	u32 recorded_cpu = count.cpu;
	int index;

	if (!compat->cpus || !compat->nr_threads || (count.id && !event && in->nr_events > 1))
		return 0;

	/* duration_time is counted on CPU 0, even if no other event is. */
	index = max(perf_cpu_map__idx(compat->cpus, (struct perf_cpu){ .cpu = count.cpu }), 0);
	if (event && count.id) {
		index = cpu_index_of_id(compat, event, count.id);
	} else if (in->nr_events == 1) {
		event = in->events[0];
	} else {
		/* An older perf would take this for a count of the first event. */
		if (!index && !count.thread)
			compat->unidentified = next_unidentified(compat);
		event = compat->unidentified;
		if (!event) {
			data_compat__note(compat, "dropped counts that name no event");
			return DATA_STAGE_TAKEN;
		}
		count.id = MADE_UP_ID + event->index;
		data_compat__note(compat, "gave IDs to the events that perf counts itself");
	}

	if (compat->version.limits[DATA_KNOWS_STAT_CPU_NUMBER]) {
		/* A value other than the index is the CPU's number already. */
		if (count.cpu == (u32)index || !event->nr_ids)
			count.cpu = perf_cpu_map__cpu(cpus_of(compat, event), index).cpu;
	} else {
		count.cpu = index;
	}
	if (count.cpu != recorded_cpu)
		data_compat__note(compat, "renumbered the CPUs of STAT records");

	count.header.size = sizeof(count);
	return data_compat__replace(compat, &count);
}

/* Return where the list of strings at @offset of @blob ends, or the blob's size. */
static u64 skip_strings(const struct data_recording *in, const struct data_blob *blob, u64 offset)
{
	u32 nr;

	if (offset + sizeof(u32) > blob->size)
		return blob->size;
	nr = data_recording__u32(in, blob->bytes + offset);
	for (offset += sizeof(u32); nr && offset + sizeof(u32) <= blob->size; nr--)
		offset += sizeof(u32) + (u64)data_recording__u32(in, blob->bytes + offset);
	return offset;
}

/* The dies follow the lists of cores and threads, and two IDs for each CPU. */
static bool topology_has_dies(const struct data_recording *in)
{
	const struct data_blob *topology = &in->features[HEADER_CPU_TOPOLOGY];
	u64 offset = skip_strings(in, topology, skip_strings(in, topology, 0));

	return offset + (u64)in->nr_cpus * 2 * sizeof(u32) < topology->size;
}

/* Later modes were put in the middle of enum aggr_mode, which gave the rest new numbers. */
static void fit_aggr_mode(struct data_compat *compat,
			  const struct perf_record_stat_config *config, bool has_level, __u64 *mode)
{
	const struct data_recording *in = compat->stage.source.recording;
	const u64 *limits = compat->version.limits;
	struct perf_env env = {
		.version	 = (char *)data_recording__string(in, HEADER_VERSION),
		.nr_sibling_dies = topology_has_dies(in),
	};
	int current = stat_config__current_aggr_mode(config, &env, *mode);

	if (current >= 0 && (current <= AGGR_DIE || limits[DATA_KNOWS_AGGR_CLUSTER])) {
		*mode = current;
	} else if (current >= 0 && !has_level && !limits[DATA_KNOWS_AGGR_CACHE]) {
		/* Neither the writer nor the reader has the two modes after AGGR_DIE. */
		*mode = current - (AGGR_CORE - AGGR_CLUSTER);
	} else {
		*mode = AGGR_GLOBAL;
		data_compat__note(compat, "dropped the aggregation mode");
	}
}

static int fit_config(struct data_compat *compat, const struct perf_record_stat_config *in)
{
	struct perf_record_stat_config *out = &compat->scratch->stat_config;
	bool wants_level = compat->version.limits[DATA_KNOWS_AGGR_CLUSTER];
	bool has_level = false;

	if (in->header.size + sizeof(*out->data) > UINT16_MAX)
		return data_compat__refuse(compat, "a STAT_CONFIG record has too many terms");

	for (u64 i = 0; i < in->nr; i++)
		has_level |= in->data[i].tag == PERF_STAT_CONFIG_TERM__AGGR_LEVEL;

	out->header = in->header;
	out->nr = 0;
	for (u64 i = 0; i < in->nr; i++) {
		struct perf_record_stat_config_entry term = in->data[i];

		if (term.tag == PERF_STAT_CONFIG_TERM__AGGR_LEVEL && !wants_level) {
			data_compat__note(compat, "dropped stat term AGGR_LEVEL");
			continue;
		}
		if (term.tag == PERF_STAT_CONFIG_TERM__AGGR_MODE)
			fit_aggr_mode(compat, in, has_level, &term.val);
		out->data[out->nr++] = term;
	}

	/* This term is what tells our own reader that the mode has today's number. */
	if (wants_level && !has_level) {
		out->data[out->nr].tag = PERF_STAT_CONFIG_TERM__AGGR_LEVEL;
		out->data[out->nr++].val = 0;
	}
	out->header.size = sizeof(*out) + out->nr * sizeof(*out->data);
	return data_compat__replace(compat, out);
}

static int fit_update(struct data_compat *compat, const struct perf_record_event_update *update)
{
	const struct data_recording *in = compat->stage.source.recording;
	const struct data_event *event = data_recording__find_event(in, update->id);

	if (event && update->type == PERF_EVENT_UPDATE__CPUS)
		learn_cpus(&compat->event_cpus[event->index], &update->cpus.cpus);
	if (update->id || in->nr_events == 1 || !next_unidentified(compat))
		return 0;

	/* An older perf would give the first event the unit or the CPUs of another. */
	data_compat__note(compat, "dropped EVENT_UPDATE records that name no event");
	return DATA_STAGE_TAKEN;
}

int data_compat__fit_stat(struct data_compat *compat, const union perf_event *event)
{
	switch (event->header.type) {
	case PERF_RECORD_THREAD_MAP:
		compat->nr_threads = event->thread_map.nr;
		return 0;
	case PERF_RECORD_CPU_MAP:
		learn_cpus(&compat->cpus, &event->cpu_map.data);
		return 0;
	case PERF_RECORD_EVENT_UPDATE:
		return fit_update(compat, &event->event_update);
	case PERF_RECORD_STAT_CONFIG:
		return fit_config(compat, &event->stat_config);
	case PERF_RECORD_STAT:
		return fit_count(compat, event->stat);
	default:
		return 0;
	}
}

int data_compat__add_stat_ids(struct data_compat *compat)
{
	struct data_recording *out = compat->stage.source.recording;

	for (size_t i = 0; compat->unidentified && i < out->nr_events; i++) {
		struct data_event *event = out->events[i];

		if (!lacks_ids(event))
			continue;
		free(event->ids);
		event->ids = malloc(sizeof(*event->ids));
		if (!event->ids)
			return data_no_memory();
		event->ids[event->nr_ids++] = MADE_UP_ID + i;
	}
	return 0;
}
