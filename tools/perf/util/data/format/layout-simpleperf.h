/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The records and features that Android's simpleperf adds to the format.
 * data_layout__record() and data_layout__feature() return these layouts too.
 */
#ifndef __PERF_DATA_FORMAT_LAYOUT_SIMPLEPERF_H
#define __PERF_DATA_FORMAT_LAYOUT_SIMPLEPERF_H

#include "layout.h"

/* The data in its records is padded to a multiple of this. */
#define SIMPLEPERF_ALIGN 64

/* In the header of these records, misc is the upper half of the size. */
enum simpleperf_record {
	SIMPLEPERF_RECORD_FIRST = 32769,
	SIMPLEPERF_RECORD_KERNEL_SYMBOL = SIMPLEPERF_RECORD_FIRST,
	SIMPLEPERF_RECORD_DSO,
	SIMPLEPERF_RECORD_SYMBOL,
	/* A larger record than 64 KiB is cut into pieces, its header included. */
	SIMPLEPERF_RECORD_SPLIT,
	SIMPLEPERF_RECORD_SPLIT_END,
	SIMPLEPERF_RECORD_EVENT_ID,
	SIMPLEPERF_RECORD_CALLCHAIN,
	SIMPLEPERF_RECORD_UNWINDING_RESULT,
	SIMPLEPERF_RECORD_TRACING_DATA,
	SIMPLEPERF_RECORD_DEBUG,
	SIMPLEPERF_RECORD_MAX,
};

enum simpleperf_feature {
	SIMPLEPERF_FEATURE_FIRST = 128,
	SIMPLEPERF_FEATURE_FILE = SIMPLEPERF_FEATURE_FIRST,
	SIMPLEPERF_FEATURE_META_INFO,
	SIMPLEPERF_FEATURE_DEBUG_UNWIND,
	SIMPLEPERF_FEATURE_DEBUG_UNWIND_FILE,
	SIMPLEPERF_FEATURE_FILE2,
	SIMPLEPERF_FEATURE_ETM_BRANCH_LIST,
	SIMPLEPERF_FEATURE_INIT_MAP,
};

/* Return the layout of simpleperf's record @type, or NULL if it has no such type. */
const struct data_layout *data_layout__simpleperf_record(u32 type);

/* Return the layout of simpleperf's @feature, or NULL if it has no such feature. */
const struct data_layout *data_layout__simpleperf_feature(u64 feature);

#endif /* __PERF_DATA_FORMAT_LAYOUT_SIMPLEPERF_H */
