/* SPDX-License-Identifier: GPL-2.0 */
/* 'perf data repair': write all that is intact in a recording as a well-formed one. */
#ifndef __PERF_DATA_CMD_REPAIR_H
#define __PERF_DATA_CMD_REPAIR_H

#include <stdbool.h>

struct data_files;
struct data_writer_options;

struct data_repair_options {
	const char	*input;
	const char	*output;
	/* A sound recording of the same command; may be NULL */
	const char	*like;
	bool		force;
};

/* Run the command. Returns 0, or a negative errno after a message. */
int data_repair(const struct data_repair_options *options);

/* Return 0 if the output can be written with no change to an input, or -EINVAL after a message. */
int data_repair__check_output(const struct data_repair_options *options);

/*
 * Write what is intact in the seekable @files with @writer, for a caller that will
 * unwind its stacks. Returns 0, or a negative errno. Only -EINTR has had no message.
 */
int data_repair__salvage(const struct data_repair_options *options, struct data_files *files,
			 const struct data_writer_options *writer);

#endif /* __PERF_DATA_CMD_REPAIR_H */
