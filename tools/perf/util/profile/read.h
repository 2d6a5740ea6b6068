/* SPDX-License-Identifier: GPL-2.0 */
/* Add a recording to a profile. Each gets a session of its own, and so its own binaries. */
#ifndef __PERF_PROFILE_READ_H
#define __PERF_PROFILE_READ_H

#include "profile.h"
#include "util/data/cut/selection.h"

struct profile_read_options {
	const struct data_selection	*selection;
	bool				is_base;
	bool				force;
	/* perf will exit when it has written the profile. */
	bool				is_last;
};

/*
 * Add the selected samples of the recording @path to @profile. Returns 0, or a negative
 * errno after a message. As for any session, damage is noted and is no error here.
 */
int profile__read(struct profile *profile, const char *path,
		  const struct profile_read_options *options);

#endif /* __PERF_PROFILE_READ_H */
