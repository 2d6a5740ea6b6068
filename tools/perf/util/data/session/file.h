/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The file behind a session's perf_data__fd().
 *
 * The session parses its header from that fd, and tools read payloads from it. So
 * wherever the user's file is not what they can read, input.c calls one of
 * these functions to put another file in its place.
 */
#ifndef __PERF_DATA_SESSION_FILE_H
#define __PERF_DATA_SESSION_FILE_H

struct data_files;
struct data_source;
struct data_span;
struct perf_data;
struct perf_session;

/* Put the file @fd in the place of @data's, whose times it gets. This takes over @fd. */
void session_file__replace(struct perf_data *data, int fd);

/*
 * Have @data read the first of @files. That is another file than the user's if it has
 * been unpacked, or copied from a pipe. Returns 0, or a negative errno after a message.
 */
int session_file__use_first(struct perf_data *data, const struct data_files *files);

/*
 * Have @data read a file that has the description of @native, which is the native
 * stage, and no records. Returns 0, or a negative errno after a message.
 */
int session_file__copy_header(struct perf_data *data, const struct data_source *native);

/*
 * Have @session read a plain file with all the records of @source. Returns 0, or an
 * error that has been reported.
 */
int session_file__copy_records(struct perf_session *session, struct data_source *source);

/*
 * Have @data read a file that holds only the payload of @record, which @source has
 * just given. The record moves to @room, which can hold any. If the payload is cut
 * short, @record becomes the next whole one. Returns as data_source__next() does.
 */
int session_file__copy_payload(struct perf_data *data, struct data_source *source,
			       struct data_span *record, void *room);

#endif /* __PERF_DATA_SESSION_FILE_H */
