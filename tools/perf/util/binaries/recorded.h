/* SPDX-License-Identifier: GPL-2.0 */
/* What perf record does with the binaries of a recording when that ends. */
#ifndef __PERF_BINARIES_RECORDED_H
#define __PERF_BINARIES_RECORDED_H

#include <stdbool.h>

struct dso;
struct machine;

/*
 * Give each hit dso of @machine that has no build ID that of its file, if the file can be
 * verified. Returns whether a hit dso now has an ID that its mappings lack.
 */
bool machine__identify_hits(struct machine *machine);

/*
 * If @dso is hit, put its files into the user's cache: a binary's by their build ID, and a
 * JIT map under the name of this recording. This is a machine__dso_t, which returns 0.
 */
int dso__cache_if_hit(struct dso *dso, struct machine *machine, void *unused);

#endif /* __PERF_BINARIES_RECORDED_H */
