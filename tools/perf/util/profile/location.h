/* SPDX-License-Identifier: GPL-2.0 */
/* Copy what perf has resolved at an address into a profile. */
#ifndef __PERF_PROFILE_LOCATION_H
#define __PERF_PROFILE_LOCATION_H

#include "profile.h"

struct addr_location;
struct callchain_cursor;

/* Have perf resolve frames in the way that @profile needs, whatever the user's config says. */
void profile__configure_frames(const struct profile *profile);

/* Return the number of a location, or -ENOMEM. The rest is as for a stack_table_name_fn. */
int profile__add_location(struct profile *profile, const struct addr_location *al, u64 ip,
			  struct callchain_cursor *frames);

#endif /* __PERF_PROFILE_LOCATION_H */
