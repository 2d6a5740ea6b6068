/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Putting the source files of sampled functions into a bundle, for annotate.
 *
 * Debug info can name any file, and whoever packs may be root. So a file is taken only if
 * the owner of the binary could read it, and only if nothing shows that it has changed.
 */
#ifndef __PERF_BINARIES_SOURCE_CODE_H
#define __PERF_BINARIES_SOURCE_CODE_H

#include <stdbool.h>
#include <linux/compiler.h>

struct binary_collector;
struct binary_need;

#ifdef HAVE_LIBDW_SUPPORT
/*
 * Copy the files of need->functions from the finder's bundle, and with @from_here also from
 * this machine. Says what it leaves out. Returns 0, or the error of writing the folder.
 */
int source_code__collect(struct binary_collector *collector, struct binary_need *need,
			 bool from_here);
#else
static inline int source_code__collect(struct binary_collector *collector __maybe_unused,
				       struct binary_need *need __maybe_unused,
				       bool from_here __maybe_unused)
{
	return 0;
}
#endif

#endif /* __PERF_BINARIES_SOURCE_CODE_H */
