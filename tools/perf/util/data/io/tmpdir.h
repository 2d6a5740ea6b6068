/* SPDX-License-Identifier: GPL-2.0 */
/* Where temporary files go. A container may have no /tmp, or one that can't be written. */
#ifndef __PERF_DATA_IO_TMPDIR_H
#define __PERF_DATA_IO_TMPDIR_H

#include <limits.h>

/*
 * Put a template for mkstemp() or mkdtemp() into @path, and return that. Its file name
 * starts with @prefix. It is in /tmp if that can be written, or else in $TMPDIR if that
 * is set, or else in the working folder.
 */
char *tmpdir__template(char path[PATH_MAX], const char *prefix);

#endif /* __PERF_DATA_IO_TMPDIR_H */
