/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whether loading an ELF file could have given the mappings of a recording.
 * Add each executable mapping of a binary to a zeroed code_range, and then hold
 * a file against that range.
 */
#ifndef __PERF_BINARIES_SEGMENTS_H
#define __PERF_BINARIES_SEGMENTS_H

#include <stdbool.h>
#include <linux/types.h>

/* The file offsets from the lowest to the highest that were mapped as code. */
struct code_range {
	u64	start;
	u64	end;
};

/* Widen @range by a mapping of @len bytes at the file offset @pgoff. */
void code_range__add(struct code_range *range, u64 pgoff, u64 len);

/* Return whether a loader maps the file @path as @range, or there is nothing to compare. */
bool file__fits_code_range(const char *path, const struct code_range *range);

#endif /* __PERF_BINARIES_SEGMENTS_H */
