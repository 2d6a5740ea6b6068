/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Several recordings as one. Each sample keeps its time and its names.
 *
 * data_merge__new() reads every input once, and works out what has to change for
 * them to share a file; plan.h has the details. The merge is then an origin,
 * whose sources give the inputs one after another. Only one is open at a time.
 */
#ifndef __PERF_DATA_MERGE_MERGE_H
#define __PERF_DATA_MERGE_MERGE_H

#include "util/data/stage/origin.h"

struct data_merge;

/*
 * Return the merge of the @nr recordings @names, which must outlive it. @force is as
 * for data_files__open(). Returns NULL after a message.
 */
struct data_merge *data_merge__new(const char *const *names, size_t nr, bool force);

/*
 * Do the same for the recordings at @paths, which messages call @names. The caller has
 * their JIT maps, and puts each where data_merge__jit_map_pid() says.
 */
struct data_merge *data_merge__of_bundles(const char *const *paths, const char *const *names,
					  size_t nr);

/* Return the pid that names the JIT map of @pid in input number @index, or 0 if it is dropped. */
u32 data_merge__jit_map_pid(const struct data_merge *merge, size_t index, u32 pid);

/* Return the name of an input that has the kernel where the result has it. */
const char *data_merge__kernel_input(const struct data_merge *merge);

/* Return whether an input is a bundle. */
bool data_merge__has_bundle(const struct data_merge *merge);

/* Free @merge, which may be NULL, once its sources are deleted. */
void data_merge__delete(struct data_merge *merge);

/* Return the origin of the merged records. */
struct data_origin *data_merge__origin(struct data_merge *merge);

#endif /* __PERF_DATA_MERGE_MERGE_H */
