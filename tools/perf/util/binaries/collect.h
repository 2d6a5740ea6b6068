/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Copying the files that the finder takes for a recording into the folder of a bundle.
 * Whoever reads the bundle trusts all that is in it, so a copy counts only if its original
 * is still the file that was judged.
 *
 * Fill a struct binary_collector, and pass each need to binary_collector__add().
 */
#ifndef __PERF_BINARIES_COLLECT_H
#define __PERF_BINARIES_COLLECT_H

#include <limits.h>
#include <stdbool.h>

struct binary_finder;
struct binary_need;
struct data_sandbox;

struct binary_collector {
	const struct binary_finder	*finder;
	/* The bundle's folder, and the build-id cache in it */
	struct data_sandbox		*folder;
	const char			*cache;
	/* What is put in front of the path of a JIT map */
	const char			*jit_folder;
	/* The folder of this name in the recording, or "" */
	char				kcore_dir[PATH_MAX];
	/* Leave out what can't be cut down to a symbol table, and what has none. */
	bool				names_only;

	/* The kallsyms that is in the bundle, or "" */
	char				kallsyms[PATH_MAX];
};

/* Return whether the bundle has the very file of @need, which has no ID, at its path. */
bool binary_collector__has(const struct binary_collector *collector,
			   const struct binary_need *need);

/*
 * Put the files of @need into the bundle, and set need->lack. Add the kernel before its
 * modules. Returns 0, or a negative errno if the folder can't be written.
 */
int binary_collector__add(struct binary_collector *collector, struct binary_need *need);

#endif /* __PERF_BINARIES_COLLECT_H */
