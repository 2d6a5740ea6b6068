/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The JIT map of a process that has ended is verified only if it was last written during
 * the recording. A stream shows only bit by bit how long that went on. So a session puts
 * off the end of its rounds, and with it the first use of the map, until the stream has
 * reached the date of the map. A stream that is being recorded soon does.
 */
#ifndef __PERF_DATA_SESSION_JIT_WAIT_H
#define __PERF_DATA_SESSION_JIT_WAIT_H

#include <stdbool.h>

struct data_span;
struct intlist;
struct provenance;

/* Add the process to *@pids, which starts as NULL, if @span gives it memory for generated code. */
void jit_wait__see(struct intlist **pids, const struct data_span *span);

/* Return whether one of @pids, which may be NULL, has a map that is newer than the stream. */
bool jit_wait__is_needed(struct intlist *pids, struct provenance *provenance);

#endif /* __PERF_DATA_SESSION_JIT_WAIT_H */
