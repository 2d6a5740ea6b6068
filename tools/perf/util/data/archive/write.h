/* SPDX-License-Identifier: GPL-2.0 */
/* Packing a folder into a tar or zip file, of the kind that the file's name asks for. */
#ifndef __PERF_DATA_ARCHIVE_WRITE_H
#define __PERF_DATA_ARCHIVE_WRITE_H

#include <stdbool.h>

/* Return whether the suffix of @name is that of an archive, even one that can't be written. */
bool data_archive__has_suffix(const char *name);

/* Return 0 if an archive can be called @name, or else -EINVAL after a message. */
int data_archive__check_name(const char *name);

/*
 * Write the contents of @folder to @fd, and show the progress. The suffix of @name
 * gives the format; without a known one it is a tar with zstd. The entries have no
 * owner. Returns 0, or a negative errno after a message.
 */
int data_archive__write(const char *folder, int fd, const char *name);

#endif /* __PERF_DATA_ARCHIVE_WRITE_H */
