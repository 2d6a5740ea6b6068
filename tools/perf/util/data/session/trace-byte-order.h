/* SPDX-License-Identifier: GPL-2.0 */
#ifndef __PERF_DATA_SESSION_TRACE_BYTE_ORDER_H
#define __PERF_DATA_SESSION_TRACE_BYTE_ORDER_H

#ifdef HAVE_LIBTRACEEVENT
#include <stdbool.h>
#include <event-parse.h>

/*
 * Tracepoint data has the byte order that the tracing data states. That is not
 * the file's once the recording has been converted.
 */
static inline bool tep_event__is_foreign(const struct tep_event *event)
{
	return event && tep_is_file_bigendian(event->tep) != tep_is_local_bigendian(event->tep);
}
#endif

#endif /* __PERF_DATA_SESSION_TRACE_BYTE_ORDER_H */
