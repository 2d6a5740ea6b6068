/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Whose JIT map names a piece of memory. A forked child has the code that its parent had
 * made by then, and writes its own map for what it adds. What the parent puts at the same
 * addresses later is not in the child. So the child's map comes first, and its parent's
 * names only what that has no line for.
 *
 * The inherited memory gets a dso for the child's map, which leads to the parent's dso.
 * Whoever keeps the map of a dso has to keep those of dso__inherited_jit_map() too.
 */
#ifndef __PERF_BINARIES_JIT_MEMORY_H
#define __PERF_BINARIES_JIT_MEMORY_H

#include <stdbool.h>
#include <linux/types.h>

/* A process that forks and ends, over and over, would make a chain with no end. */
#define JIT_MAX_GENERATIONS 64

struct dso;
struct machine;
struct thread;
union perf_event;

/* Return whether the MMAP or MMAP2 record @event maps memory that a JIT map names. */
bool mapping__is_jit_memory(const union perf_event *event);

/* Give the JIT memory of @child, a process that was forked at @time, dsos of its own. */
int machine__fork_jit_memory(struct machine *machine, struct thread *child, u64 time);

/* Return the JIT map that names what @dso does not, or NULL. No reference is taken. */
struct dso *dso__inherited_jit_map(struct dso *dso);

#endif /* __PERF_BINARIES_JIT_MEMORY_H */
