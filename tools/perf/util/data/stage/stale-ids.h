/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Other perfs fill the table of build IDs by reading each path as the recording ends. If the
 * file was replaced by then, or its container was gone, the entry is that of another build.
 * Such a path is better off with no entry, since its files are then judged one by one.
 */
#ifndef __PERF_DATA_STAGE_STALE_IDS_H
#define __PERF_DATA_STAGE_STALE_IDS_H

#include <stdbool.h>

struct data_files;
struct data_source;

/*
 * Take such entries out of the table of @source, which is the native stage on @files, and
 * with @warns say so. The first call for @files may read them through. Returns @source, which
 * may be NULL. On a failure, deletes it and returns NULL after a message.
 */
struct data_source *data_stale_ids__drop(struct data_source *source, struct data_files *files,
					 bool warns);

#endif /* __PERF_DATA_STAGE_STALE_IDS_H */
