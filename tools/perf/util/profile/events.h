/* SPDX-License-Identifier: GPL-2.0 */
/* Which events of different recordings are the same one, and which of them are asked for. */
#ifndef __PERF_PROFILE_EVENTS_H
#define __PERF_PROFILE_EVENTS_H

#include "profile.h"

struct perf_session;

/* For an evsel whose samples are left out */
#define PROFILE_NO_EVENT (-1)

/*
 * Add the events of @session to @profile. @wanted is the text of --event, or NULL.
 * Returns the number of each evsel's event, by its index, in an array that the caller
 * frees, or NULL for want of memory. Call it again if the session gets more events.
 */
int *profile__add_events(struct profile *profile, struct perf_session *session,
			 const char *wanted);

/* Call this once all inputs are read. Fails, after a message, if none has a name in @wanted. */
int profile__settle_events(struct profile *profile, const char *wanted);

#endif /* __PERF_PROFILE_EVENTS_H */
