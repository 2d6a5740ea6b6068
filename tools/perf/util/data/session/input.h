/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How a perf_session gets its input: as native, current and valid records, from
 * the one reader in data/io/.
 *
 * The session parses the header itself. If the input's is not native and sound, it
 * is given a native copy of that. The records come in one of three ways:
 *
 *  - A plain file or directory is checked, and then mapped as it is.
 *  - Anything else is pulled from a source. That salvages it if it is damaged.
 *  - If that has AUX data, in which a decoder seeks, a native copy of it is mapped.
 *
 * The session calls session_input__open() before it parses the header, and
 * session_input__start() each time that it is about to read the records.
 */
#ifndef __PERF_DATA_SESSION_INPUT_H
#define __PERF_DATA_SESSION_INPUT_H

#include <stdbool.h>
#include <linux/types.h>

struct binary_finder;
struct data_files;
struct data_recording;
struct data_source;
struct data_span;
struct perf_data;
struct perf_session;
struct session_input;

/*
 * Open @data, and have the session that is next made on it read @source, which is
 * the native stage on @files and has not been pulled. Damage then makes the session
 * fail. With @seeks, it can peek at any record of a file. This takes over @source,
 * and @files must outlive the session. Returns 0, or a negative errno after a message.
 */
int session_input__feed(struct perf_data *data, struct data_files *files,
			struct data_source *source, bool seeks);

/*
 * Set data->input for the open @data, and leave a native header at its fd, or set
 * data->is_pipe. Returns 0, or an error that has been reported.
 */
int session_input__open(struct perf_data *data);

/* Free data->input, if there is one. */
void session_input__close(struct perf_data *data);

/* Return the path of @data as the user gave it, or "-" if there is none. */
const char *session_input__path(const struct perf_data *data);

/* Return the description as it was recorded, which tells of its age and byte order. */
const struct data_recording *session_input__recorded(const struct session_input *input);

/* Return the size of the input in bytes, or 0 if that is not known. */
u64 session_input__size(const struct session_input *input);

/* Return whether a part of the records is of no use, as to a command that writes them. */
bool session_input__is_strict(const struct session_input *input);

enum {
	/* The session maps its files. */
	SESSION_INPUT_MAPPED,
	/* The session calls session_input__next(). */
	SESSION_INPUT_PULLED,
};

/* Get ready to read the records of @session. Returns one of the above, or a reported error. */
int session_input__start(struct perf_session *session);

/*
 * Pull the next span, as data_source__next() does, but never a payload. That is
 * there to be read from @data's fd when its record comes.
 */
int session_input__next(struct perf_data *data, struct data_span *span);

/* Have the next pull give @span, which the last one gave, again. */
void session_input__put_back(struct perf_data *data, const struct data_span *span);

/* Return the finder, which knows where and when the recording was made, and of its bundle. */
const struct binary_finder *session_input__finder(const struct session_input *input);

#endif /* __PERF_DATA_SESSION_INPUT_H */
