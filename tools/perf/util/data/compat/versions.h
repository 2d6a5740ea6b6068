/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each version of perf, from 5.10 on, knows of the perf.data format. Fill a struct
 * data_version with data_version__parse(), and look in its limits.
 */
#ifndef __PERF_DATA_COMPAT_VERSIONS_H
#define __PERF_DATA_COMPAT_VERSIONS_H

#include <linux/types.h>

/* Numbers are handed out in order, so a version knows all up to its last. */
enum data_limit {
	DATA_LIMIT_ATTR_SIZE,
	/* This is how many bits of the attr's flags it knows. */
	DATA_LIMIT_ATTR_FLAGS,
	/* Each of these is the highest bit that it knows, as a mask. */
	DATA_LIMIT_SAMPLE_TYPE,
	DATA_LIMIT_READ_FORMAT,
	DATA_LIMIT_BRANCH_TYPE,
	/* Each of these is the highest number that it knows. */
	DATA_LIMIT_KERNEL_RECORD,
	DATA_LIMIT_USER_RECORD,
	DATA_LIMIT_FEATURE,
	DATA_LIMIT_BPF_INFO_SIZE,
	/* Each of these is 1 if it knows that variant of the format. */
	DATA_KNOWS_MMAP2_BUILD_ID,
	DATA_KNOWS_KERNEL_MMAP2,
	DATA_KNOWS_STAT_CPU_NUMBER,
	DATA_KNOWS_COMPACT_CPU_MAP,
	DATA_KNOWS_AGGR_CACHE,
	DATA_KNOWS_AGGR_CLUSTER,
	DATA_KNOWS_INHERITED_READ,
	DATA_KNOWS_AUX_ACTION,
	DATA_KNOWS_SPE_INFO_V2,
	/* This is 1 if distributions usually build it with libzstd. */
	DATA_USUALLY_HAS_ZSTD,
	DATA_LIMIT_MAX,
};

struct data_version {
	unsigned int	major;
	unsigned int	minor;
	u64		limits[DATA_LIMIT_MAX];
};

/* Fill @version from @text, such as "6.1" or "6.1.187-1". Returns 0, or -EINVAL after a message. */
int data_version__parse(struct data_version *version, const char *text);

#endif /* __PERF_DATA_COMPAT_VERSIONS_H */
