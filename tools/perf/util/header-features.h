/* SPDX-License-Identifier: GPL-2.0 */
/* Which features a recording has: a file's bitmap and table, a pipe's end marker. */
#ifndef __PERF_HEADER_FEATURES_H
#define __PERF_HEADER_FEATURES_H

#include <stdbool.h>
#include <linux/types.h>

struct perf_session;
union perf_event;

void feature_bitmap__to_host(unsigned long *bitmap, bool needs_swap);
void perf_session__check_file_end(struct perf_session *session, u64 file_size);
bool perf_event__ends_features(const union perf_event *event);

#endif /* __PERF_HEADER_FEATURES_H */
