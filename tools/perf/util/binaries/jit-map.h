/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The names in /tmp/perf-PID.map. A runtime may put new code where dead code was, and the
 * file has no times. So an address that several functions have had is named after all of
 * them, the latest first: "[one of: new | old]".
 *
 * dso__load_jit_map() gives the dso a symbol for each function that has its place alone.
 * For any other address, ask dso__find_jit_symbol().
 */
#ifndef __PERF_BINARIES_JIT_MAP_H
#define __PERF_BINARIES_JIT_MAP_H

#include <linux/types.h>

struct dso;
struct jit_overlaps;
struct machine;
struct symbol;

/* Read the JIT map of @dso, whose lock is held. Returns the number of functions, or -1. */
int dso__load_jit_map(struct dso *dso);

/* Return the symbol for an address that the loaded @dso has no plain one for, or NULL. */
struct symbol *dso__find_jit_symbol(struct dso *dso, u64 addr);

/* Free @overlaps, which may be NULL. */
void jit_overlaps__delete(struct jit_overlaps *overlaps);

/* Count a sample that was taken in @sym, which may be NULL, if that has several names. */
void machine__count_reused_code(struct machine *machine, const struct symbol *sym);

/* Say how many of those there were since the last call, if any. */
void machine__warn_reused_code(struct machine *machine);

#endif /* __PERF_BINARIES_JIT_MAP_H */
