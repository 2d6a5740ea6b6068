// SPDX-License-Identifier: GPL-2.0
#include "versions.h"

#include <errno.h>
#include <stdlib.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <perf/event.h>

#include "util/data/io/problem.h"
#include "util/header.h"

/* Oldest first. A row holds until a later one sets the same limit. */
static const struct {
	unsigned int	major, minor;
	enum data_limit	limit;
	u64		value;
} changes[] = {
	{ 5, 10, DATA_LIMIT_ATTR_SIZE,		PERF_ATTR_SIZE_VER6 },
	{ 5, 10, DATA_LIMIT_ATTR_FLAGS,		34 /* text_poke */ },
	{ 5, 10, DATA_LIMIT_SAMPLE_TYPE,	PERF_SAMPLE_CGROUP },
	{ 5, 10, DATA_LIMIT_READ_FORMAT,	PERF_FORMAT_GROUP },
	{ 5, 10, DATA_LIMIT_BRANCH_TYPE,	PERF_SAMPLE_BRANCH_HW_INDEX },
	{ 5, 10, DATA_LIMIT_KERNEL_RECORD,	PERF_RECORD_TEXT_POKE },
	{ 5, 10, DATA_LIMIT_USER_RECORD,	PERF_RECORD_COMPRESSED },
	{ 5, 10, DATA_LIMIT_FEATURE,		HEADER_CLOCK_DATA },
	{ 5, 10, DATA_LIMIT_BPF_INFO_SIZE,	208 },
	{ 5, 11, DATA_LIMIT_SAMPLE_TYPE,	PERF_SAMPLE_CODE_PAGE_SIZE },
	{ 5, 12, DATA_LIMIT_SAMPLE_TYPE,	PERF_SAMPLE_WEIGHT_STRUCT },
	{ 5, 12, DATA_LIMIT_ATTR_FLAGS,		35 /* build_id */ },
	{ 5, 12, DATA_KNOWS_MMAP2_BUILD_ID,	1 },
	{ 5, 12, DATA_KNOWS_KERNEL_MMAP2,	1 },
	{ 5, 12, DATA_LIMIT_BPF_INFO_SIZE,	216 },
	{ 5, 13, DATA_LIMIT_ATTR_SIZE,		PERF_ATTR_SIZE_VER7 },
	{ 5, 13, DATA_LIMIT_ATTR_FLAGS,		38 /* sigtrap */ },
	{ 5, 14, DATA_LIMIT_FEATURE,		HEADER_HYBRID_TOPOLOGY },
	{ 5, 16, DATA_LIMIT_KERNEL_RECORD,	PERF_RECORD_AUX_OUTPUT_HW_ID },
	{ 5, 16, DATA_LIMIT_BPF_INFO_SIZE,	224 },
	{ 5, 18, DATA_KNOWS_STAT_CPU_NUMBER,	1 },
	{ 6,  0, DATA_LIMIT_READ_FORMAT,	PERF_FORMAT_LOST },
	{ 6,  0, DATA_LIMIT_USER_RECORD,	PERF_RECORD_FINISHED_INIT },
	{ 6,  0, DATA_LIMIT_FEATURE,		HEADER_PMU_CAPS },
	{ 6,  0, DATA_LIMIT_BPF_INFO_SIZE,	232 },
	{ 6,  1, DATA_LIMIT_BRANCH_TYPE,	PERF_SAMPLE_BRANCH_PRIV_SAVE },
	{ 6,  1, DATA_KNOWS_COMPACT_CPU_MAP,	1 },
	{ 6,  1, DATA_USUALLY_HAS_ZSTD,		1 },
	{ 6,  3, DATA_LIMIT_ATTR_SIZE,		PERF_ATTR_SIZE_VER8 },
	{ 6,  5, DATA_KNOWS_AGGR_CACHE,		1 },
	{ 6,  8, DATA_LIMIT_BRANCH_TYPE,	PERF_SAMPLE_BRANCH_COUNTERS },
	{ 6,  9, DATA_KNOWS_AGGR_CLUSTER,	1 },
	{ 6, 13, DATA_KNOWS_INHERITED_READ,	1 },
	{ 6, 13, DATA_KNOWS_SPE_INFO_V2,	1 },
	{ 6, 13, DATA_KNOWS_AUX_ACTION,		1 },
	{ 6, 16, DATA_LIMIT_USER_RECORD,	PERF_RECORD_COMPRESSED2 },
	{ 6, 17, DATA_LIMIT_USER_RECORD,	PERF_RECORD_BPF_METADATA },
	{ 6, 19, DATA_LIMIT_ATTR_SIZE,		PERF_ATTR_SIZE_VER9 },
	{ 6, 19, DATA_LIMIT_ATTR_FLAGS,		40 /* defer_output */ },
	{ 6, 19, DATA_LIMIT_KERNEL_RECORD,	PERF_RECORD_CALLCHAIN_DEFERRED },
	{ 7,  0, DATA_LIMIT_USER_RECORD,	PERF_RECORD_SCHEDSTAT_DOMAIN },
	{ 7,  0, DATA_LIMIT_FEATURE,		HEADER_E_MACHINE },
	{ 7,  1, DATA_LIMIT_FEATURE,		HEADER_CLN_SIZE },
};

static bool parse_number(const char **text, unsigned int *number)
{
	unsigned long value;
	char *end;

	if (!isdigit(**text))
		return false;
	value = strtoul(*text, &end, 10);
	*number = value;
	*text = end;
	return value < 1000;
}

int data_version__parse(struct data_version *version, const char *text)
{
	const char *at = text;

	*version = (struct data_version) { .major = 0 };
	if (!parse_number(&at, &version->major) || *at++ != '.' ||
	    !parse_number(&at, &version->minor) || (*at && *at != '.' && *at != '-'))
		return data_fail(-EINVAL, "--compat takes a version of perf such as 6.1, not '%s'",
				 text);

	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		if (changes[i].major < version->major ||
		    (changes[i].major == version->major && changes[i].minor <= version->minor))
			version->limits[changes[i].limit] = changes[i].value;
	}
	if (!version->limits[DATA_LIMIT_ATTR_SIZE])
		return data_fail(-EINVAL,
				 "--compat=%s: the oldest version that can be written for is %u.%u",
				 text, changes[0].major, changes[0].minor);
	return 0;
}
