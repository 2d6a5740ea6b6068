/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How the library reports what goes wrong. An error is a negative errno, and is
 * reported once, by the function that knows its place and cause. Callers only
 * pass it on.
 *
 * What is wrong with a recording is a problem. It has a stable name, which
 * scripts may match and perf-data(1) lists, and a severity. It goes through
 * data_problems__add() to a callback of the command's. Anything else, such as a
 * full disk, goes through data_fail().
 */
#ifndef __PERF_DATA_IO_PROBLEM_H
#define __PERF_DATA_IO_PROBLEM_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/compiler.h>
#include <linux/types.h>

enum data_severity {
	DATA_SEVERITY_NOTE,	/* unusual, but sound */
	DATA_SEVERITY_WARNING,	/* damaged, but every record is there */
	DATA_SEVERITY_ERROR,	/* records are damaged or missing */
	DATA_SEVERITY_FATAL,	/* not a recording, or can't be read */
};

enum data_problem_id {
	DATA_PROBLEM_UNREADABLE,
	DATA_PROBLEM_NOT_PERF_DATA,
	DATA_PROBLEM_CANT_UNPACK,
	DATA_PROBLEM_BAD_ARCHIVE,
	DATA_PROBLEM_SALVAGED,
	DATA_PROBLEM_BAD_HEADER,
	DATA_PROBLEM_BAD_ATTR,
	DATA_PROBLEM_UNFINISHED,
	DATA_PROBLEM_TRUNCATED,
	DATA_PROBLEM_TOO_SHORT,
	DATA_PROBLEM_BAD_RECORD,
	DATA_PROBLEM_BAD_COMPRESSION,
	DATA_PROBLEM_FEATURE_LOST,
	DATA_PROBLEM_BAD_FEATURE,
	DATA_PROBLEM_UNKNOWN_ID,
	DATA_PROBLEM_COMPRESSED_TAIL,
	DATA_PROBLEM_TRAILING_BYTES,
	DATA_PROBLEM_OUTSIDE_LINK,
	DATA_PROBLEM_UNKNOWN_RECORD,
	DATA_PROBLEM_UNKNOWN_FEATURE,
	DATA_PROBLEM_UNKNOWN_FIELDS,
	DATA_PROBLEM_UNKNOWN_HEADER,
	DATA_PROBLEM_MAX,
};

struct data_problem_kind {
	const char		*name;
	enum data_severity	severity;
	/* Optional words that a message has in front of the place */
	const char		*lead;
	/* NULL when 'perf data repair' is the remedy */
	const char		*advice;
	/* It is a note that every reader warns of, since some bytes go unread. */
	bool			warns;
};

struct data_problem {
	const struct data_problem_kind	*kind;
	const char			*path;
	u64				offset;
	const char			*cause;
};

/* Where problems go. One that is all zeros prints them on stderr. */
struct data_problems {
	void			(*report)(struct data_problems *problems,
					  const struct data_problem *problem);
	/* The recording as the user named it */
	const char		*input_name;
	enum data_severity	worst;
};

/* Print a line on stderr, and return @err. */
int data_fail(int err, const char *fmt, ...) __printf(2, 3);

/* Say that memory ran out, and return -ENOMEM. */
int data_no_memory(void);

/* Report a problem at @offset of the file @path, and return -EINVAL. */
int data_problems__add(struct data_problems *problems, enum data_problem_id id,
		       const char *path, u64 offset, const char *fmt, ...) __printf(5, 6);

/* Report that @path can't be read because of @err, and return -EINVAL. */
int data_problems__unreadable(struct data_problems *problems, const char *path, int err);

/* This is a callback for a second pass over a recording. It prints only what is fatal. */
void data_problems__report_fatal(struct data_problems *problems,
				 const struct data_problem *problem);

/* This one prints what the default does, but does not send the user to 'perf data repair'. */
void data_problems__report_told(struct data_problems *problems, const struct data_problem *problem);

/* This one prints nothing. */
void data_problems__ignore(struct data_problems *problems, const struct data_problem *problem);

/* Return 0 if the recording is sound, 1 if it is damaged, and 2 if it can't be read. */
int data_problems__exit_status(const struct data_problems *problems);

/* Return whether a reader tells the user of @problem. It keeps quiet about most notes. */
bool data_problem__is_told(const struct data_problem *problem);

/* Write @problem to @line as it is printed, without a newline. Returns @line. */
const char *data_problem__format(const struct data_problem *problem, char *line, size_t size);

/* Print @problem on stderr. */
void data_problem__print(const struct data_problem *problem);

/* Return the words with which a message names the input @path, which may be "-". */
const char *data_input_name(const char *path);

/*
 * Return the command that repairs @input, quoted for a shell and safe on a
 * terminal. The caller frees it. It is NULL if memory ran out.
 */
char *data_repair_command(const char *input);

/* Tell the user on stderr how to repair @input. */
void data_print_remedy(const char *input);

#define DATA_QUOTE_SIZE 256

/* Write the start of @bytes to @quote, in quotes and safe on a terminal. Returns @quote. */
const char *data_quote(char quote[DATA_QUOTE_SIZE], const void *bytes, size_t size);

#endif /* __PERF_DATA_IO_PROBLEM_H */
