/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An output that takes its name only once it is complete, so that a run that
 * fails, or is killed, leaves the earlier one as it was.
 *
 * Set the paths, and the fd to -1. Call data_output__prepare() before the input is
 * opened, then data_output__open(), data_output__write() and data_output__commit(),
 * and data_output__close() in any case.
 */
#ifndef __PERF_DATA_CMD_OUTPUT_H
#define __PERF_DATA_CMD_OUTPUT_H

#include <limits.h>
#include <stdbool.h>

#include "util/data/io/writer.h"

struct data_output {
	/* Set by the caller. "-" is standard output. */
	const char	*path;
	/* Never removed to make room for PATH.old; may be NULL */
	const char	*input_path;
	/* The same holds for the other inputs of a merge. */
	const char	**more_inputs;
	size_t		nr_more_inputs;
	/* Make a directory, with the recording in its file "data" */
	bool		is_dir;
	/* The folder of a recording whose kcore_dir goes into that directory, or NULL */
	const char	*kcore_from;
	/* Only a bundle may replace one. */
	bool		is_bundle;
	/* As among the writer's options */
	int		zstd_level;

	int		fd;
	/* It can't seek, so it needs the pipe format. */
	bool		is_pipe;
	/* @tmp_path exists. */
	bool		is_unfinished;
	/* What becomes @path; empty when writing to that directly */
	char		tmp_path[PATH_MAX];
	char		tmp_file[PATH_MAX + sizeof("/data")];
};

/* Set up what every command that writes a recording has: signals, progress and libelf. */
void data_output__prepare(const struct data_output *output);

/* Open output->fd. Returns 0, or a negative errno after a message. */
int data_output__open(struct data_output *output);

/* Return the options for a writer on the open @output. */
struct data_writer_options data_output__writer_options(const struct data_output *output);

/* Write all of @source, which stays the caller's. Returns 0, or an error that is reported. */
int data_output__write(struct data_output *output, struct data_source *source);

/* End the progress line once writing has ended with @err, report a signal, and return @err. */
int data_output__ended(const struct data_output *output, int err);

/* Give the output its name. Returns 0, or a negative errno after a message. */
int data_output__commit(struct data_output *output);

/* Before it is opened, make @output a directory if the recording @input has a kcore_dir. */
void data_output__keep_kcore(struct data_output *output, const char *input);

/* Run the shell's @command, with @from as $FROM and the output's directory as $TO. */
int data_output__copy_in(const struct data_output *output, const char *from, const char *command);

/* Tell the user that @output has none of the binaries of the bundle that it was made from. */
void data_output__warn_of_binaries(const struct data_output *output);

/* Close @output, and take it away if it was not committed. */
void data_output__close(struct data_output *output);

#endif /* __PERF_DATA_CMD_OUTPUT_H */
