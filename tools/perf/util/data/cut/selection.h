/* SPDX-License-Identifier: GPL-2.0 */
/* Which samples the user has asked for. cut.h applies it. */
#ifndef __PERF_DATA_CUT_SELECTION_H
#define __PERF_DATA_CUT_SELECTION_H

#include <stdbool.h>

/* Each is the text of an option, or NULL. A sample has to meet them all. */
struct data_selection {
	const char	*time;
	const char	*pids;
	const char	*tids;
	const char	*cpus;
	const char	*events;
};

static inline bool data_selection__is_set(const struct data_selection *selection)
{
	return selection->time || selection->pids || selection->tids || selection->cpus ||
	       selection->events;
}

#endif /* __PERF_DATA_CUT_SELECTION_H */
