/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Where and when a recording was made. A file with no build ID can be verified only on
 * the machine that recorded, by its inode and its date, and this is what that rests on.
 *
 * data/stage/provenance.h fills the struct from a recording.
 */
#ifndef __PERF_BINARIES_PROVENANCE_H
#define __PERF_BINARIES_PROVENANCE_H

#include <stdbool.h>
#include <sys/utsname.h>
#include <linux/bitmap.h>

#include "clock.h"
#include "util/build-id.h"

#define PROVENANCE_PIDS 32768

/* What the recording does not say is empty, or 0. */
struct provenance {
	/* Of these, only nodename, release and machine are set. */
	struct utsname		uts;
	struct build_id		kernel_id;
	/* A symbol such as _text, whose address changes from boot to boot */
	char			text_symbol[32];
	u64			text_address;

	clockid_t		clock;
	/* perf record's own reading of that clock */
	struct clock_reading	reference;
	/* The times of the first and the last record that have been seen */
	u64			first_time;
	u64			last_time;
	/* The date of the recording's file. A copy has a later one, and a pipe has none. */
	u64			file_date;
	/* The processes whose exec, and whose exit, has been seen, by their pid modulo the size */
	DECLARE_BITMAP(started, PROVENANCE_PIDS);
	DECLARE_BITMAP(exited, PROVENANCE_PIDS);

	/* How this machine compares. Whoever changes the machine above clears @is_compared. */
	bool			is_compared;
	bool			may_be_this_kernel;
	bool			is_other_boot;
	struct clock_reading	now;
};

/* Describe a recording on @clock that starts here and now. Returns 0 or a negative errno. */
int provenance__init_here(struct provenance *provenance, clockid_t clock);

/* Note that this recording has gone on until now. */
void provenance__extend_to_now(struct provenance *provenance);

/* Return why the recording is of another machine, or NULL if nothing says so. */
const char *provenance__why_elsewhere(struct provenance *provenance);

/* Return whether the recording names this host and its kernel. Old ones name neither. */
bool provenance__is_here(struct provenance *provenance);

/* Return whether the recording is shown to be of the kernel that runs here, on any host. */
bool provenance__is_running_kernel(struct provenance *provenance);

/*
 * Return the latest date at which a record with @time can have been made, or 0 if that is
 * not known. The time 0 stands for the start. @born is when the file in question was made.
 */
u64 provenance__date_of(struct provenance *provenance, u64 time, u64 born);

/* Return the same for the last record that has been seen. */
u64 provenance__end_date(struct provenance *provenance, u64 born);

#endif /* __PERF_BINARIES_PROVENANCE_H */
