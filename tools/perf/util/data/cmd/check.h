/* SPDX-License-Identifier: GPL-2.0 */
/* 'perf data check': who wrote a recording, what is in it and what is wrong with it. */
#ifndef __PERF_DATA_CMD_CHECK_H
#define __PERF_DATA_CMD_CHECK_H

#include <stdbool.h>

/* Check the recording @path. Returns 0 if it is sound, 1 if damaged, 2 if it can't be read. */
int data_check(const char *path, bool json);

#endif /* __PERF_DATA_CMD_CHECK_H */
