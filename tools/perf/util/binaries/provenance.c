// SPDX-License-Identifier: GPL-2.0
#include "provenance.h"

#include <elf.h>
#include <string.h>

#include <linux/kernel.h>

#include "file.h"
#include "util/event.h"
#include "util/symbol.h"

/* Files are dated by a clock that lags by up to a tick. */
#define FILE_CLOCK_LAG		(20 * NSEC_PER_MSEC)
/* An archive may keep only every other second of a file's date. */
#define ARCHIVE_ROUNDING	(2 * NSEC_PER_SEC)

int provenance__init_here(struct provenance *provenance, clockid_t clock)
{
	*provenance = (struct provenance) { .clock = clock };
	uname(&provenance->uts);
	return clock_reading__take(&provenance->reference, clock);
}

void provenance__extend_to_now(struct provenance *provenance)
{
	/* With --switch-output, each file starts where the one before it ended. */
	provenance->first_time = provenance->last_time;
	if (!clock_reading__take(&provenance->now, provenance->clock))
		provenance->last_time = provenance->now.time;
}

static bool is_same_arch(const char *a, const char *b)
{
	u16 e_machine = arch__e_machine(a);

	return !strcmp(a, b) || (e_machine != EM_NONE && e_machine == arch__e_machine(b));
}

static bool text_has_moved(const struct provenance *provenance)
{
	u64 address;

	return provenance->text_address &&
	       !kallsyms__get_symbol_start("/proc/kallsyms", provenance->text_symbol, &address) &&
	       address && address != provenance->text_address;
}

static bool may_be_this_kernel(const struct provenance *provenance)
{
	const struct utsname *recorded = &provenance->uts;
	struct build_id running = { .size = 0, };
	struct utsname uts;

	if (provenance->kernel_id.size && !sysfs__read_build_id("/sys/kernel/notes", &running))
		return build_id__equal(&provenance->kernel_id, &running);
	/* An old stream tells nothing of its machine but the address of the kernel's text. */
	if (!*recorded->machine && provenance->is_other_boot)
		return false;

	return !uname(&uts) &&
	       (!*recorded->machine || is_same_arch(recorded->machine, uts.machine)) &&
	       (!*recorded->release || !strcmp(recorded->release, uts.release));
}

static struct provenance *compared(struct provenance *provenance)
{
	if (!provenance->is_compared) {
		provenance->is_other_boot = text_has_moved(provenance);
		provenance->may_be_this_kernel = may_be_this_kernel(provenance);
		provenance->is_compared = true;
	}
	return provenance;
}

const char *provenance__why_elsewhere(struct provenance *provenance)
{
	const char *host = provenance->uts.nodename;
	struct utsname uts;

	if (*host && !uname(&uts) && strcmp(host, uts.nodename))
		return "recorded on another host";
	return compared(provenance)->may_be_this_kernel ? NULL : "recorded under another kernel";
}

bool provenance__is_here(struct provenance *provenance)
{
	return *provenance->uts.nodename && *provenance->uts.release &&
	       !provenance__why_elsewhere(provenance);
}

bool provenance__is_running_kernel(struct provenance *provenance)
{
	return compared(provenance)->may_be_this_kernel &&
	       (provenance->kernel_id.size || *provenance->uts.release || provenance->text_address);
}

/* Date @time by counting back from the file's mtime. The result is never too early. */
static u64 date_by_file(const struct provenance *provenance, u64 time)
{
	struct clock_reading end = { provenance->last_time, provenance->file_date };

	if (!time || time >= end.time || end.time - time >= end.date)
		return end.date;

	end.date += end.date % NSEC_PER_SEC ? FILE_CLOCK_LAG : ARCHIVE_ROUNDING;
	return min(provenance->file_date, clock_reading__date_of(&end, time));
}

/* Return whether the recording's clock may be the one that still runs here. */
static bool may_be_this_boot(struct provenance *provenance)
{
	struct clock_reading *now = &provenance->now;

	/* A user who may not open an event gets the clock that is closest to perf's. */
	if (now->time <= provenance->last_time && clock_reading__take(now, provenance->clock))
		clock_reading__take(now, CLOCK_MONOTONIC_RAW);
	return !compared(provenance)->is_other_boot && provenance->last_time < now->time;
}

u64 provenance__date_of(struct provenance *provenance, u64 time, u64 born)
{
	u64 by_file, by_clock;

	time = time ?: provenance->first_time;
	if (provenance->reference.date)
		return clock_reading__date_of(&provenance->reference,
					      time ?: provenance->reference.time);

	by_file = date_by_file(provenance, time);
	if (!time)
		return by_file;

	/* If a recording of an earlier boot is dated in this one, that is the date of a copy. */
	if (!may_be_this_boot(provenance)) {
		u64 booted = clock_reading__date_of(&provenance->now, 0);

		return provenance__is_here(provenance) && by_file > booted ? 0 : by_file;
	}

	/* A recording that names no machine is not on our clock if it would predate the file. */
	by_clock = clock_reading__date_of(&provenance->now, time);
	if (!provenance__is_here(provenance) && by_clock < born)
		return by_file;
	return by_file ? min(by_file, by_clock) : by_clock;
}

u64 provenance__end_date(struct provenance *provenance, u64 born)
{
	if (!provenance->last_time)
		return provenance->file_date;
	return provenance__date_of(provenance, provenance->last_time, born);
}
