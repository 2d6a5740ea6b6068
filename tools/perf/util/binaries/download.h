/* SPDX-License-Identifier: GPL-2.0 */
/* Getting one file from the debuginfod servers in $DEBUGINFOD_URLS. */
#ifndef __PERF_BINARIES_DOWNLOAD_H
#define __PERF_BINARIES_DOWNLOAD_H

#include <errno.h>
#include <stdbool.h>

struct build_id;

enum download_kind {
	DOWNLOAD_EXECUTABLE,
	DOWNLOAD_DEBUGINFO,
};

/* Return whether any server is given. */
bool download__has_servers(void);

/* From now on, ask again for a file that the client library remembers to be missing. */
void download__forget_misses(void);

/*
 * Download the file that has the ID @bid, and set @path to its place, which the caller frees.
 * Returns 0, -EBADMSG if a server sent a file of another build, -ENOENT if none sent a
 * file, or another negative errno. The library does not tell an HTTP error from a miss.
 */
int download(const struct build_id *bid, enum download_kind kind, char **path);

/* Return whether the result @err of download() is an answer, and not a failure to get one. */
static inline bool download__is_final(int err)
{
	return !err || err == -ENOENT || err == -EBADMSG;
}

/* Return a phrase for the result @err of download(). */
const char *download__strerror(int err);

#endif /* __PERF_BINARIES_DOWNLOAD_H */
