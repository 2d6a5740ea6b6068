// SPDX-License-Identifier: GPL-2.0
#include "problem-log.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>

#include "util/debug.h"

static void log_problem(struct data_problems *problems, const struct data_problem *problem)
{
	struct data_problem_log *log = container_of(problems, struct data_problem_log, problems);
	struct data_logged_problem *entry;
	unsigned int same_kind = 0;
	char *path, *cause;

	for (entry = log->entries; entry < log->entries + log->nr_entries; entry++) {
		if (entry->problem.kind != problem->kind)
			continue;
		if (++same_kind == DATA_LOG_PER_KIND ||
		    (problem->kind->severity == DATA_SEVERITY_NOTE &&
		     !strcmp(entry->problem.cause, problem->cause))) {
			entry->more++;
			return;
		}
	}

	path = strdup(problem->path);
	cause = strdup(problem->cause);
	if (!path || !cause) {
		data_problem__print(problem);
		free(path);
		free(cause);
		return;
	}
	*entry = (struct data_logged_problem) { .problem = *problem };
	entry->problem.path = path;
	entry->problem.cause = cause;
	log->nr_entries++;
}

void data_problem_log__init(struct data_problem_log *log)
{
	log->problems = (struct data_problems) { .report = log_problem };
	log->nr_entries = 0;
}

void data_problem_log__exit(struct data_problem_log *log)
{
	for (size_t i = 0; i < log->nr_entries; i++) {
		free((char *)log->entries[i].problem.path);
		free((char *)log->entries[i].problem.cause);
	}
	log->nr_entries = 0;
}

void data_problem_log__print_damage(const struct data_problem_log *log)
{
	for (size_t i = 0; i < log->nr_entries; i++) {
		const struct data_logged_problem *entry = &log->entries[i];

		if (!data_problem__is_told(&entry->problem))
			continue;
		data_problem__print(&entry->problem);
		if (entry->more)
			pr_err("... and %" PRIu64 " more like it\n", entry->more);
	}
	if (log->problems.worst == DATA_SEVERITY_ERROR)
		data_print_remedy(log->problems.input_name);
}
