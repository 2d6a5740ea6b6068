/* SPDX-License-Identifier: GPL-2.0 */
/* Opening a recording only to learn which binaries it names, and which of them are hit. */
#ifndef __PERF_DATA_SESSION_SCAN_H
#define __PERF_DATA_SESSION_SCAN_H

#include "util/binaries/hits.h"
#include "util/tool.h"

struct perf_data;
struct perf_session;

struct binary_scan {
	struct perf_tool	tool;
	struct map_hits		*hits;
	struct perf_session	*session;
};

/*
 * Open a session in which processing the events gives every mapped file a dso, marked as hit
 * if a sample needs it. A caller that needs no hits saves time and memory by setting
 * @scan->tool.sample to process_event_sample_stub. Returns 0, or an error that is reported.
 */
int binary_scan__open(struct binary_scan *scan, struct perf_data *data);

/* Delete the session of @scan, which may be all zeros. */
void binary_scan__close(struct binary_scan *scan);

#endif /* __PERF_DATA_SESSION_SCAN_H */
