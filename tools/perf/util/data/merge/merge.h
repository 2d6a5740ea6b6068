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

/* Free @merge, which may be NULL, once its sources are deleted. */
void data_merge__delete(struct data_merge *merge);

/* Return the origin of the merged records. */
struct data_origin *data_merge__origin(struct data_merge *merge);

#endif /* __PERF_DATA_MERGE_MERGE_H */
