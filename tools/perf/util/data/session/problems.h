/* SPDX-License-Identifier: GPL-2.0 */
/* What a session leaves out of a sound input is counted, and warned of once. */
#ifndef __PERF_DATA_SESSION_PROBLEMS_H
#define __PERF_DATA_SESSION_PROBLEMS_H

#include <stdbool.h>
#include <linux/types.h>

struct perf_session;

/* A count of things skipped, with the first few of their type numbers. */
struct skipped_types {
	u64		count;
	u32		types[8];
	unsigned int	nr_types;
	bool		more_types;
};

struct session_problems {
	struct skipped_types	records;
	struct skipped_types	features;
};

/* Return the words with which a message names the input of @session. */
const char *perf_session__input_name(const struct perf_session *session);

/* Count a record of the unknown @type. */
void perf_session__skip_record(struct perf_session *session, u32 type);

/* Count the unknown feature @feat. */
void perf_session__skip_feature(struct perf_session *session, u32 feat);

/* Warn about all that was skipped since the last call. */
void perf_session__warn_skipped(const struct perf_session *session);

/* Return whether every tracepoint has its format. If not, the user has been told. */
bool perf_session__has_trace_formats(struct perf_session *session);

#endif /* __PERF_DATA_SESSION_PROBLEMS_H */
