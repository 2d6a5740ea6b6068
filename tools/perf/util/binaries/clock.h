/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Tying the times of a recording to the calendar. Here a "time" is in nanoseconds of the
 * recording's clock, and a "date" is in nanoseconds since 1970, as files are dated.
 */
#ifndef __PERF_BINARIES_CLOCK_H
#define __PERF_BINARIES_CLOCK_H

#include <time.h>
#include <linux/time64.h>
#include <linux/types.h>

/* The clock of events that ask for no other. clock_gettime() has no number for it. */
#define CLOCK_OF_PERF ((clockid_t)-1)

/* One moment. @date is 0 if it is not known. */
struct clock_reading {
	u64	time;
	u64	date;
};

static inline u64 timespec__ns(struct timespec time)
{
	return (u64)time.tv_sec * NSEC_PER_SEC + time.tv_nsec;
}

/* Read @clock and the calendar, now. Returns 0 or a negative errno. */
int clock_reading__take(struct clock_reading *reading, clockid_t clock);

/* Return the latest date that @time may be, going by @reading of its clock. */
u64 clock_reading__date_of(const struct clock_reading *reading, u64 time);

#endif /* __PERF_BINARIES_CLOCK_H */
