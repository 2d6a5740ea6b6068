/* SPDX-License-Identifier: GPL-2.0 */
/* What the recordings of the first perf versions need, and later ones don't. */
#ifndef __PERF_DATA_SESSION_LEGACY_H
#define __PERF_DATA_SESSION_LEGACY_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

struct evlist;
struct perf_sample;
struct perf_session;
struct perf_trace_event_type;

int evlist__name_tracepoint(struct evlist *evlist, const struct perf_trace_event_type *type,
			    size_t size);

bool evlist__lacks_sample_ids(struct evlist *evlist);
void perf_session__attribute_sample(struct perf_session *session, struct perf_sample *sample);

#endif /* __PERF_DATA_SESSION_LEGACY_H */
