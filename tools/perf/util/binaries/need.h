/* SPDX-License-Identifier: GPL-2.0 */
/* A binary, or a JIT map, that a recording's samples need in order to be named. */
#ifndef __PERF_BINARIES_NEED_H
#define __PERF_BINARIES_NEED_H

#include <limits.h>
#include <linux/kernel.h>

#include "binary.h"
#include "util/strbuf.h"

struct dso;
struct map;

struct binary_need {
	/* As it was recorded, whereas loading may change the dso */
	struct binary	binary;
	struct dso	*dso;
	/* One of its mappings. It is NULL if no address was looked up in one. */
	struct map	*map;
	/* The samples that were taken in it, and those that have it anywhere on their stack */
	u64		nr_samples, nr_stacks;
	/* The samples in user space whose address has no name */
	u64		nr_unnamed;
	/* If they are asked for, a pointer to each symbol that a sample was taken in */
	struct strbuf	functions;
	/* Its code is needed. Otherwise it only may be of use, as the home of a data address is. */
	bool		is_required;
	/* If it has no ID: how many other files with none are listed ahead of it at its path */
	unsigned int	nr_ahead;
	/* Why it gives no names at all, or NULL. Whoever looks at its files sets this. */
	const char	*lack;
	/* Why its DWARF gives less than it has, or NULL. The collector sets this. */
	const char	*lack_of_lines;
};

/* Return whether a bundle has @need below its path, which another file may have too. */
static inline bool binary_need__goes_by_path(const struct binary_need *need)
{
	return need->binary.kind == BINARY_KIND__PROGRAM && !need->binary.identity.id.size;
}

/* Write to @path where a bundle has @need, which has no ID. Only one file can keep its path. */
static inline void binary_need__bundled_path(const struct binary_need *need, char path[PATH_MAX])
{
	if (need->nr_ahead)
		scnprintf(path, PATH_MAX, "/[%u]%s", need->nr_ahead + 1, need->binary.place.path);
	else
		scnprintf(path, PATH_MAX, "%s", need->binary.place.path);
}

#endif /* __PERF_BINARIES_NEED_H */
