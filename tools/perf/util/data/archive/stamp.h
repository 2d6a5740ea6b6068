/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A bundle's stamp tells its recording from one that is made later in the folder
 * that it was unpacked into. It is a line with a hash of the start of the recording.
 */
#ifndef __PERF_DATA_ARCHIVE_STAMP_H
#define __PERF_DATA_ARCHIVE_STAMP_H

#include <stdbool.h>

/* A bundle has this empty file if its recording is what was intact in a damaged one. */
#define DATA_SALVAGED_MARK ".debug/bundle-salvaged"

/* Give the bundle in @folder the stamp of the recording @path. Returns 0 or a negative errno. */
int data_stamp__write(const char *folder, const char *path);

/* Return whether @folder has the stamp of the recording that is open as @fd. */
bool data_stamp__matches(const char *folder, int fd);

#endif /* __PERF_DATA_ARCHIVE_STAMP_H */
