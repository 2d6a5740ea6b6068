// SPDX-License-Identifier: GPL-2.0
#include "progress.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <linux/time64.h>

#include "ui/progress.h"
#include "util/session.h"
#include "util/time-utils.h"
#include "util/units.h"

/* When the line is next due; 0 for never */
static u64 due;
static bool is_shown;

static void session_progress(struct ui_progress *progress)
{
	if (progress->size)
		data_progress__update(progress->curr, progress->total);
}

void data_progress__start(void)
{
	static struct ui_progress_ops ops = {
		.update = session_progress,
		.finish = data_progress__clear,
	};

	if (!isatty(STDERR_FILENO))
		return;
	due = rdclock() + NSEC_PER_SEC;
	ui_progress__ops = &ops;
}

static void show(unsigned long long done, unsigned long long total)
{
	char size[32];

	if (!due || rdclock() < due)
		return;
	due = rdclock() + NSEC_PER_SEC / 5;
	is_shown = true;

	/* The cursor goes back to the start, where any message overwrites the line. */
	unit_number__scnprintf(size, sizeof(size), done);
	if (total >= done && total)
		fprintf(stderr, "Processed %s (%llu%%)\033[K\r", size, done * 100 / total);
	else
		fprintf(stderr, "Processed %s\033[K\r", size);
}

int data_progress__update(u64 done, u64 total)
{
	show(done, total);
	return session_done() ? -EINTR : 0;
}

void data_progress__clear(void)
{
	if (is_shown)
		fputs("\033[K", stderr);
	is_shown = false;
}
