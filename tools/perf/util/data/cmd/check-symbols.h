/* SPDX-License-Identifier: GPL-2.0 */
/* perf data check --symbols: will this recording show names here? */
#ifndef __PERF_DATA_CMD_CHECK_SYMBOLS_H
#define __PERF_DATA_CMD_CHECK_SYMBOLS_H

#include <stdbool.h>

/*
 * Print what this machine has for each binary that the samples of @path need. Returns
 * the exit status: 1 if one is missing or unverified, if too many samples lack a name or if
 * the recording is damaged; 2 if it can't be read, and else 0.
 */
int data_check_symbols(const char *path, bool json);

#endif /* __PERF_DATA_CMD_CHECK_SYMBOLS_H */
