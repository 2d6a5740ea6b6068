/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Random access to a pipe. A decoder of AUX data needs all of it at the start, to merge
 * its samples with the other records by time. Data that comes late would be shown out
 * of order, and with the mappings of a later moment. So the rest of such a pipe is
 * kept in a temporary file, which the session then maps.
 */
#ifndef __PERF_DATA_SESSION_SPOOL_H
#define __PERF_DATA_SESSION_SPOOL_H

#include <stdbool.h>

struct data_span;
struct perf_session;

/* Return whether @session can process @span, and what follows it, only from a file. */
bool session_spool__is_needed(const struct perf_session *session, const struct data_span *span);

/*
 * Pull the rest of the input into a file, and make that the session's data, with an
 * AUX index. Returns 0, or an error that has been reported.
 */
int session_spool__fill(struct perf_session *session);

#endif /* __PERF_DATA_SESSION_SPOOL_H */
