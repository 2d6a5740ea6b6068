// SPDX-License-Identifier: GPL-2.0
#include "convert.h"

#include <errno.h>
#include <sys/stat.h>

#include "output.h"
#include "util/binaries/bundle.h"
#include "util/data/compat/compat.h"
#include "util/data/cut/cut.h"
#include "util/data/merge/merge.h"
#include "util/data/stage/compression.h"
#include "util/data/stage/origin.h"

/* As for 'perf record -z' */
#define MAX_COMPRESSION_LEVEL 22

static int open_output(struct data_output *output)
{
	struct stat st;

	/* Opening a FIFO would wait for a reader, only to refuse it. */
	if (strcmp(output->path, "-") && (stat(output->path, &st) || !S_ISFIFO(st.st_mode))) {
		int err = data_output__open(output);

		if (err || !output->is_pipe)
			return err;
	}
	return data_fail(-ESPIPE,
			 "%s: --to-perf needs a file that can seek; for a stream, use 'perf inject -o -'",
			 output->path);
}

static int check_compression_level(u64 level)
{
	if (level > MAX_COMPRESSION_LEVEL)
		return data_fail(-EINVAL, "--compression-level goes from 0 to %d",
				 MAX_COMPRESSION_LEVEL);
#ifndef HAVE_ZSTD_SUPPORT
	if (level)
		return data_fail(-EINVAL, "--compression-level: this perf is built without zstd");
#endif
	return 0;
}

/* One input goes through @file, and several through @merge. The caller frees both. */
static struct data_source *open_inputs(const struct data_convert_options *options,
				       struct data_file_origin *file, struct data_merge **merge)
{
	struct data_origin *origin = &file->origin;

	data_file_origin__init(file, options->inputs[0], options->force);
	if (options->nr_inputs > 1) {
		*merge = data_merge__new(options->inputs, options->nr_inputs, options->force);
		if (!*merge)
			return NULL;
		origin = data_merge__origin(*merge);
	}

	if (data_selection__is_set(&options->selection))
		return data_cut__open(origin, &options->selection);
	if (*merge)
		return data_origin__open(origin);

	/* Nothing looks ahead, so a stream is converted as it comes. */
	file->files = data_files__open(file->name, file->force, &file->problems);
	return data_files__first_pass(file->files, &file->problems);
}

int data_convert__to_perf(const struct data_convert_options *options)
{
	struct data_output output = {
		.path		= options->output,
		.input_path	= options->inputs[0],
		.more_inputs	= options->inputs + 1,
		.nr_more_inputs	= options->nr_inputs - 1,
		.zstd_level	= options->compression_level,
		.fd		= -1,
	};
	const char *compat = options->compat;
	struct data_merge *merge = NULL;
	struct data_file_origin file;
	struct data_version version;
	struct data_source *source;
	int err;

	if (compat && data_version__parse(&version, compat))
		return -EINVAL;
	if (check_compression_level(options->compression_level))
		return -EINVAL;

	data_output__prepare(&output);
	source = open_inputs(options, &file, &merge);
	if (options->compression_level_set)
		source = data_compression__new(source, options->compression_level);
	if (compat)
		source = data_compat__new(source, &version);

	if (source)
		data_output__keep_kcore(&output, merge ? data_merge__kernel_input(merge) :
							 file.files->path);
	err = source ? open_output(&output) : -EINVAL;
	if (!err)
		err = data_output__write(&output, source);
	if (!err)
		err = data_output__commit(&output);
	if (!err && (merge ? data_merge__has_bundle(merge) : folder__is_bundle(file.files->folder)))
		data_output__warn_of_binaries(&output);
	if (!err && compat)
		data_compat__report(source);

	data_output__close(&output);
	data_source__delete(source);
	data_merge__delete(merge);
	data_file_origin__exit(&file);
	return err;
}
