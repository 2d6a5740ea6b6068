// SPDX-License-Identifier: GPL-2.0
/* Repair a recording, and hold what that writes to the rules of every reader. */
#include <assert.h>

#include "harness.h"
#include "util/data/cmd/repair.h"
#include "util/data/io/checked.h"

static void print_error(struct data_problems *problems, const struct data_problem *problem)
{
	if (problem->kind->severity >= DATA_SEVERITY_ERROR)
		fprintf(stderr, "In what repair wrote: %s\n", problem->cause);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	const struct data_repair_options options = {
		.input = scratch_file(bytes, size), .output = "repaired", .force = true,
	};
	struct data_problems problems = { .report = print_error };
	struct data_source *source;
	struct data_files *files;

	if (data_repair(&options))
		return 0;

	files = data_files__open(options.output, /*force=*/true, &problems);
	source = data_checked__new(files, &problems, DATA_DAMAGE_FAILS);
	assert(source && !data_source__drain(source));
	data_source__delete(source);
	data_files__delete(files);
	unlink(options.output);
	return 0;
}
