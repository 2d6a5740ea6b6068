// SPDX-License-Identifier: GPL-2.0
#include "layout-simpleperf.h"

#include <linux/kernel.h>
#include <stddef.h>

#include "layout-rows.h"

/* For what is a protocol buffer, a copy of a file, or different in each version */
static const struct data_field bytes[] = {
	ROW(BYTES, "data", SIZE_IN(LEFT)),
	END
};

/* The size in a record's header may have its upper half in misc. The walk then sees a part. */
static const struct data_field sized_data[] = {
	U32("data_size", SETS(LEN)),
	ROW(BYTES, "data", SIZE_IN(LEN), IF_IS(MISC, 0)),
	PAD(SIZE_IN(LEFT)),
	END
};

/* Only later versions have the lowest address in front of the name. */
static const struct data_field dso[] = {
	U64("dso_type"),
	U64("dso_id"),
	GROUP(bytes),
	END
};

static const struct data_field symbol[] = {
	U64("addr", HEX),
	U64("len"),
	U64("dso_id"),
	ROW(TEXT, "name", SIZE_IN(LEFT)),
	END
};

static const struct data_field event_ids[] = {
	U64("nr", SETS(NR), HIDDEN),
	STRUCT("entries", TABLE(U64("event"), U64("id")), COUNT_IN(NR)),
	END
};

static const struct data_field callchain[] = {
	PID("pid"),
	PID("tid"),
	U64("chain_type"),
	U64("time"),
	U64("nr", SETS(NR), HIDDEN),
	U64("ips", HEX, COUNT_IN(NR)),
	U64("sps", HEX, COUNT_IN(NR)),
	END
};

#define RECORD(_name, table) \
	[SIMPLEPERF_RECORD_##_name - SIMPLEPERF_RECORD_FIRST] = \
		{ .name = "SIMPLEPERF_" #_name, .fields = table }

static const struct data_layout records[] = {
	RECORD(KERNEL_SYMBOL, sized_data),
	RECORD(DSO, dso),
	RECORD(SYMBOL, symbol),
	RECORD(SPLIT, bytes),
	RECORD(SPLIT_END, bytes),
	RECORD(EVENT_ID, event_ids),
	RECORD(CALLCHAIN, callchain),
	RECORD(UNWINDING_RESULT, TABLE(U64("time"), GROUP(bytes))),
	RECORD(TRACING_DATA, sized_data),
	RECORD(DEBUG, TABLE(U64("time"), ROW(TEXT, "text", SIZE_IN(LEFT)))),
};

static const struct data_field meta_info[] = {
	STRUCT("entries", TABLE(ROW(CSTRING, "key"), ROW(CSTRING, "value")), COUNT_IN(LEFT)),
	GROUP(bytes, IF_NOT(LEFT, 0)),
	END
};

#define FEATURE(_name, table) \
	[SIMPLEPERF_FEATURE_##_name - SIMPLEPERF_FEATURE_FIRST] = \
		{ .name = "SIMPLEPERF_" #_name, .fields = table }

static const struct data_layout features[] = {
	FEATURE(FILE, bytes),
	FEATURE(META_INFO, meta_info),
	FEATURE(DEBUG_UNWIND, bytes),
	FEATURE(DEBUG_UNWIND_FILE, bytes),
	FEATURE(FILE2, bytes),
	FEATURE(ETM_BRANCH_LIST, bytes),
	FEATURE(INIT_MAP, bytes),
};

const struct data_layout *data_layout__simpleperf_record(u32 type)
{
	u32 index = type - SIMPLEPERF_RECORD_FIRST;

	return index < ARRAY_SIZE(records) ? &records[index] : NULL;
}

const struct data_layout *data_layout__simpleperf_feature(u64 feature)
{
	u64 index = feature - SIMPLEPERF_FEATURE_FIRST;

	return index < ARRAY_SIZE(features) ? &features[index] : NULL;
}
