/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Keep problems until the end of a run: the first few of each kind, and a count of
 * the rest. Give log->problems to the reader, and then look at log->entries.
 */
#ifndef __PERF_DATA_IO_PROBLEM_LOG_H
#define __PERF_DATA_IO_PROBLEM_LOG_H

#include <stddef.h>

#include "problem.h"

#define DATA_LOG_PER_KIND	10

struct data_logged_problem {
	struct data_problem	problem;
	/* How many later problems it stands for: repeats of a note, or those past the limit */
	u64			more;
};

struct data_problem_log {
	struct data_problems		problems;
	struct data_logged_problem	entries[DATA_PROBLEM_MAX * DATA_LOG_PER_KIND];
	size_t				nr_entries;
};

/* Make @log an empty one. */
void data_problem_log__init(struct data_problem_log *log);

/* Free the entries of @log. */
void data_problem_log__exit(struct data_problem_log *log);

/* Print on stderr what a reader would tell of, and the remedy for any error. */
void data_problem_log__print_damage(const struct data_problem_log *log);

#endif /* __PERF_DATA_IO_PROBLEM_LOG_H */
