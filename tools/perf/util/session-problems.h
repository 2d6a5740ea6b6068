/* SPDX-License-Identifier: GPL-2.0 */
/* What a session tells the user about input that it could not read. */
#ifndef __PERF_SESSION_PROBLEMS_H
#define __PERF_SESSION_PROBLEMS_H

#include <stdbool.h>
#include <linux/compiler.h>
#include <linux/types.h>

struct perf_session;
union perf_event;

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
	/* Damage not yet reported: how much, and a line each for the first few. */
	u64			nr_damaged;
	char			*damage;
	/* What perf_session__process_events() last returned. */
	int			error;
};

const char *perf_session__input_name(const struct perf_session *session);

void perf_session__skip_record(struct perf_session *session, u32 type);
void perf_session__skip_feature(struct perf_session *session, u32 feat);
void perf_session__warn_skipped(const struct perf_session *session);

/*
 * Damage is noted where it is found, and reported in one message when the
 * session has read what it can.  All of it is known as -EBADMSG, which tells
 * a tool that what it was given is sound but not the whole recording.
 */
int perf_session__damaged(struct perf_session *session, const char *path, u64 offset,
			  const char *fmt, ...) __printf(4, 5);
int perf_session__bad_record(struct perf_session *session, const union perf_event *event,
			     const char *path, u64 offset, const char *cause);
int perf_session__report_damage(struct perf_session *session);
bool perf_session__has_trace_formats(struct perf_session *session);

#endif /* __PERF_SESSION_PROBLEMS_H */
