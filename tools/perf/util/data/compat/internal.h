/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the files of the compat stage share. Commands use compat.h. Unless it says
 * otherwise, a function returns 0, or a negative errno after a message.
 */
#ifndef __PERF_DATA_COMPAT_INTERNAL_H
#define __PERF_DATA_COMPAT_INTERNAL_H

#include <linux/compiler.h>

#include "util/data/stage/records.h"
#include "util/data/stage/stage.h"
#include "util/data/stage/table.h"
#include "util/event.h"
#include "versions.h"

struct data_compat {
	struct data_stage	stage;
	struct data_version	version;
	/* The output is compressed. */
	bool			is_packed;
	/* NULL if the version merges callchains itself */
	struct data_deferred	*deferred;
	/* By event ID and thread, the last count, as a u64 */
	struct data_table	counts;
	/* By the hash of a path and by machine, the struct build_id that the table has */
	struct data_table	listed;
	/* By the hash of a path, the kinds of mapping that it has had, as a u8 */
	struct data_table	mapped;
	/* What was dropped or changed, one line each */
	struct strlist		*notes;
	u64			nr_dropped[DATA_MAX_RECORD_TYPE + 1];
	/* Room for one rewritten record */
	union perf_event	*scratch;

	/* From the THREAD_MAP and CPU_MAP records, and by event from EVENT_UPDATE records */
	u64			nr_threads;
	struct perf_cpu_map	*cpus;
	struct perf_cpu_map	*event_cpus[DATA_MAX_EVENTS];
	/* The event of the last STAT record that had no ID */
	const struct data_event	*unidentified;
};

/* Give @record in place of the one that is being taken. Returns what a stage's take() does. */
int data_compat__replace(struct data_compat *compat, const void *record);

/* Note a change for the report at the end. If that fails, the stage does. */
void data_compat__note(struct data_compat *compat, const char *fmt, ...) __printf(2, 3);

/* Say why the older perf would misread the recording, and return -EINVAL. */
int data_compat__refuse(const struct data_compat *compat, const char *fmt, ...) __printf(2, 3);

/* Refuse @recording if the older perf would misread the samples of one of its events. */
int data_compat__check_events(const struct data_compat *compat,
			      const struct data_recording *recording);

/* Cut the events and features down to what the older perf knows, after the last record. */
int data_compat__fit_header(struct data_compat *compat);

/* Learn from @event, or replace it, if it is one of 'perf stat record'. Returns as take() does. */
int data_compat__fit_stat(struct data_compat *compat, const union perf_event *event);

/* Give the events the IDs that data_compat__fit_stat() has made up for them. */
int data_compat__add_stat_ids(struct data_compat *compat);

#endif /* __PERF_DATA_COMPAT_INTERNAL_H */
