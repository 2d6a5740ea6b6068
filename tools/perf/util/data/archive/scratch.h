/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Temporary folders that last as long as perf runs, and no longer. Use
 * data_tmpfile() instead wherever a file needs no name.
 */
#ifndef __PERF_DATA_ARCHIVE_SCRATCH_H
#define __PERF_DATA_ARCHIVE_SCRATCH_H

#include <limits.h>

/*
 * Make a private, empty folder below $TMPDIR, /tmp or else the working folder, and put its
 * absolute name into @path. It is removed however perf ends. Returns 0 or a negative errno.
 */
int data_scratch__folder(char path[PATH_MAX]);

/* Remove the folders, and wait for that. A signal handler that ends perf calls this first. */
void data_scratch__remove_all(void);

#endif /* __PERF_DATA_ARCHIVE_SCRATCH_H */
