/* SPDX-License-Identifier: GPL-2.0 */
/* Taking in a perf_event_attr that an older or newer perf recorded. */
#ifndef __PERF_DATA_SESSION_ATTR_H
#define __PERF_DATA_SESSION_ATTR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#include "util/evsel_fprintf.h"

struct perf_event_attr;
struct perf_session;

int recorded_attr__copy(struct perf_event_attr *attr, const void *recorded, size_t room,
			bool needs_swap, const struct perf_session *session);
int recorded_attr__fprintf(FILE *fp, struct perf_event_attr *attr, const char *name,
			   struct perf_session *session, attr__fprintf_f print, void *priv);

#endif /* __PERF_DATA_SESSION_ATTR_H */
