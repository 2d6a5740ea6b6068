// SPDX-License-Identifier: GPL-2.0
#include "clock.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>

#include "perf-sys.h"
#include "util/cloexec.h"

/* How far a reading may be off, and by what part of its age the two clocks may drift apart */
#define READING_ERROR	(2 * NSEC_PER_MSEC)
#define DRIFT_DIVISOR	10000

/* The kernel shows this clock only in records, so cause one: give the thread its own name. */
static int read_clock_of_perf(struct clock_reading *reading)
{
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_SOFTWARE,
		.config		= PERF_COUNT_SW_DUMMY,
		.size		= sizeof(attr),
		.sample_type	= PERF_SAMPLE_TIME,
		.exclude_kernel	= 1,
		.exclude_hv	= 1,
		.comm		= 1,
		.sample_id_all	= 1,
	};
	int fd = sys_perf_event_open(&attr, /*pid=*/0, /*cpu=*/-1, /*group_fd=*/-1,
				     PERF_FLAG_FD_CLOEXEC);
	const struct perf_event_header *record;
	struct timespec now;
	char name[16] = "";
	void *buffer;
	int err;

	if (fd < 0)
		return -errno;
	buffer = mmap(NULL, 2 * page_size, PROT_READ, MAP_SHARED, fd, 0);
	err = -errno;
	close(fd);
	if (buffer == MAP_FAILED)
		return err;

	prctl(PR_GET_NAME, name);
	prctl(PR_SET_NAME, name);
	clock_gettime(CLOCK_REALTIME, &now);

	record = buffer + page_size;
	err = record->type == PERF_RECORD_COMM ? 0 : -ENODATA;
	if (!err) {
		memcpy(&reading->time, (void *)record + record->size - sizeof(u64), sizeof(u64));
		reading->date = timespec__ns(now);
	}
	munmap(buffer, 2 * page_size);
	return err;
}

int clock_reading__take(struct clock_reading *reading, clockid_t clock)
{
	struct timespec time, date;

	if (clock == CLOCK_OF_PERF)
		return read_clock_of_perf(reading);
	if (clock_gettime(clock, &time) || clock_gettime(CLOCK_REALTIME, &date))
		return -errno;

	reading->time = timespec__ns(time);
	reading->date = timespec__ns(date);
	return 0;
}

u64 clock_reading__date_of(const struct clock_reading *reading, u64 time)
{
	u64 distance = max(time, reading->time) - min(time, reading->time);

	return reading->date + (time - reading->time) + READING_ERROR + distance / DRIFT_DIVISOR;
}
