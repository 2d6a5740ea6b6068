/* SPDX-License-Identifier: GPL-2.0 */
/* What libarchive does not tell about a zip file. */
#ifndef __PERF_DATA_ARCHIVE_ZIP_H
#define __PERF_DATA_ARCHIVE_ZIP_H

#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <sys/types.h>

/* The start of an entry's header, and so of the file */
#define ZIP_MAGIC	"PK\3\4"

static inline bool archive_zip__has_magic(const void *start, size_t size)
{
	return size >= strlen(ZIP_MAGIC) && !memcmp(start, ZIP_MAGIC, strlen(ZIP_MAGIC));
}

/*
 * Return whether the file @fd of @size bytes ends in a zip directory. Only that says
 * which entries are links, but libarchive reads on without it, and reports nothing.
 */
bool archive_zip__has_directory(int fd, off_t size);

/*
 * Put into @name the stored name of the entry whose header ends at @end of @fd.
 * libarchive has none if it is marked as UTF-8 and the locale can't express it.
 * Returns @name, or NULL if no header is found.
 */
const char *archive_zip__stored_name(int fd, off_t end, char name[PATH_MAX]);

#endif /* __PERF_DATA_ARCHIVE_ZIP_H */
