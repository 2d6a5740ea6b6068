/* SPDX-License-Identifier: GPL-2.0 */
/*
 * 'perf data dump': print a recording, or any input as an array of a C struct.
 *
 * Fill a struct data_dump_options from the command line, and pass it to
 * data_dump__recording() or data_dump__structs().
 */
#ifndef __PERF_DATA_CMD_DUMP_H
#define __PERF_DATA_CMD_DUMP_H

#include <stdbool.h>
#include <linux/types.h>

struct data_input;

enum data_dump_section {
	DATA_DUMP_HEADER	= 1 << 0,
	DATA_DUMP_ATTRS		= 1 << 1,
	DATA_DUMP_DATA		= 1 << 2,
	DATA_DUMP_FEATURES	= 1 << 3,
};

#define DATA_DUMP_MAX_TYPES	128

struct data_dump_options {
	const char	*input;
	bool		json;
	/* The dump starts at @seek_bytes if @seek is set, which may count from the end. */
	bool		seek;
	bool		seek_from_end;
	u64		seek_bytes;
	/* Of the records or structs in this many bytes, it skips @skip and prints @count. */
	u64		size_bytes;
	u64		skip;
	u64		count;
	/* A mask of enum data_dump_section, or 0 for the default */
	unsigned int	sections;
	/* The types of record to print. If there are none, all are printed. */
	u32		types[DATA_DUMP_MAX_TYPES];
	unsigned int	nr_types;
	/* The struct to print, and the ELF file whose DWARF describes it */
	const char	*struct_name;
	const char	*debuginfo;
};

/* Add the comma-separated record types in @list. Returns 0, or an error after a message. */
int data_dump__parse_types(struct data_dump_options *options, const char *list);

/* Add the comma-separated sections in @list. Returns 0, or an error after a message. */
int data_dump__parse_sections(struct data_dump_options *options, const char *list);

/* Store the offset in @input at which the dump starts. Returns 0, or an error after a message. */
int data_dump__start(const struct data_dump_options *options, const struct data_input *input,
		     u64 *offset);

/* Print a recording. Returns the exit status, which is that of 'perf data check' for damage. */
int data_dump__recording(const struct data_dump_options *options);

/* Print the input as an array of options->struct_name. Returns the exit status. */
int data_dump__structs(const struct data_dump_options *options);

#endif /* __PERF_DATA_CMD_DUMP_H */
