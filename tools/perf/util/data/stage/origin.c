// SPDX-License-Identifier: GPL-2.0
#include "origin.h"

#include <sys/stat.h>
#include <linux/kernel.h>

#include "native.h"
#include "stale-ids.h"
#include "util/data/io/checked.h"

/* A later pass finds an error only if the recording has changed. */
static void report_errors(struct data_problems *problems __maybe_unused,
			  const struct data_problem *problem)
{
	if (problem->kind->severity >= DATA_SEVERITY_ERROR)
		data_problem__print(problem);
}

struct data_source *data_files__another_pass(struct data_files *files,
					     struct data_problems *problems)
{
	struct data_source *records = data_checked__new(files, problems, DATA_DAMAGE_FAILS);

	return data_stale_ids__drop(data_native__new(records, DATA_FOR_LOOKING_AHEAD), files,
				    /*warns=*/false);
}

struct data_source *data_files__first_pass(struct data_files *files, struct data_problems *problems)
{
	return data_stale_ids__drop(data_native__open(files, problems), files, /*warns=*/true);
}

static struct data_source *file_origin__open(struct data_origin *base)
{
	struct data_file_origin *origin = container_of(base, struct data_file_origin, origin);
	struct data_problems *problems = &origin->problems;
	struct data_source *source;

	if (origin->was_read)
		problems->report = report_errors;
	if (!origin->files)
		origin->files = data_files__open(origin->name, origin->force, problems);
	if (!origin->files || data_files__spool(origin->files, problems))
		return NULL;

	source = origin->was_read ? data_files__another_pass(origin->files, problems) :
				    data_files__first_pass(origin->files, problems);
	origin->was_read = true;
	if (source && origin->will_unwind)
		data_native__keep_stacks_unwindable(source);
	return source;
}

void data_file_origin__init(struct data_file_origin *origin, const char *name, bool force)
{
	*origin = (struct data_file_origin) {
		.origin.open = file_origin__open, .name = name, .force = force,
	};
}

void data_file_origin__rest(struct data_file_origin *origin)
{
	struct stat st;

	if (strcmp(origin->name, "-") && !stat(origin->name, &st) &&
	    (S_ISREG(st.st_mode) || S_ISDIR(st.st_mode)))
		data_file_origin__exit(origin);
}

void data_file_origin__exit(struct data_file_origin *origin)
{
	data_files__delete(origin->files);
	origin->files = NULL;
}
