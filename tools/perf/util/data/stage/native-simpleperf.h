/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The part of the native stage that deals with simpleperf's records: it takes away
 * those that perf has no place for, and rewrites the samples that perf would misread.
 *
 * Call native_simpleperf__init(), show it each record ahead of any conversion, and
 * each run of samples after it.
 */
#ifndef __PERF_DATA_STAGE_NATIVE_SIMPLEPERF_H
#define __PERF_DATA_STAGE_NATIVE_SIMPLEPERF_H

#include "stage.h"
#include "table.h"
#include "util/data/format/simpleperf.h"

struct native_simpleperf {
	struct data_stage	*stage;
	enum simpleperf_split	split;
	bool			warns;
	/* For each ID that has moved to another event, the ID that its samples get now */
	struct data_table	moved_ids;
};

/* Make @self work for @stage. If it @warns, it says once that records are left out. */
void native_simpleperf__init(struct native_simpleperf *self, struct data_stage *stage, bool warns);

/* Free what @self holds. */
void native_simpleperf__exit(struct native_simpleperf *self);

/* Look at the record @span, which is as it was recorded. Returns as take() does. */
int native_simpleperf__take_record(struct native_simpleperf *self, const struct data_span *span);

/* Look at the native @run of samples. @room can hold any record. Returns as take() does. */
int native_simpleperf__take_samples(struct native_simpleperf *self, const struct data_span *run,
				    void *room);

#endif /* __PERF_DATA_STAGE_NATIVE_SIMPLEPERF_H */
