/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A progress line on stderr, if that is a terminal and the job outlasts a second.
 * A command that wants one calls data_progress__start(). Sources do the rest.
 */
#ifndef __PERF_DATA_IO_PROGRESS_H
#define __PERF_DATA_IO_PROGRESS_H

#include <linux/types.h>

/* Turn the line on. From here on, it also shows what ui_progress is told. */
void data_progress__start(void);

/*
 * Show that @done of @total bytes are read, where @total is 0 if it is not known.
 * Returns -EINTR, with no message, if the command has been told to stop, and else 0.
 */
int data_progress__update(u64 done, u64 total);

/* Erase the line, so that a message can follow. */
void data_progress__clear(void);

#endif /* __PERF_DATA_IO_PROGRESS_H */
