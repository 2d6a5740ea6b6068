/* SPDX-License-Identifier: GPL-2.0 */
/* Filling the build-id cache with the binaries that a recording names. */
#ifndef __PERF_DATA_CMD_FETCH_H
#define __PERF_DATA_CMD_FETCH_H

#include <stdbool.h>
#include <stdio.h>

/*
 * Cache every binary that the recording @path has a build ID for, from this
 * machine or else from $DEBUGINFOD_URLS. Progress goes to stderr, and the ones
 * that are still missing to @missing. Returns how many are missing or had a
 * download fail, or a negative error.
 */
int build_id_cache__fetch(const char *path, bool force, FILE *missing);

#endif /* __PERF_DATA_CMD_FETCH_H */
