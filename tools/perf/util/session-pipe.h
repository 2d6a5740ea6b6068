/* SPDX-License-Identifier: GPL-2.0 */
/* Reading input that cannot seek. */
#ifndef __PERF_SESSION_PIPE_H
#define __PERF_SESSION_PIPE_H

#include <stdbool.h>
#include <linux/types.h>

struct perf_session;
union perf_event;

/* Features that describe the events, kept until the events are known. */
struct held_features {
	union perf_event	*records[2];
	u64			offsets[2];
	unsigned int		nr;
};

s64 perf_session__skip_payload(struct perf_session *session, u64 size);

int held_features__hold(struct held_features *held, struct perf_session *session,
			const union perf_event *event, u64 offset);
void held_features__free(struct held_features *held);

#endif /* __PERF_SESSION_PIPE_H */
