/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Write the records of a source as a well-formed recording, in file format or as a
 * stream. The source is in host order. It need not know which format it gets: its
 * events, features and build IDs end up where that format wants them.
 *
 * Most callers need only data_writer__copy(). One that feeds the head of the list
 * itself makes a writer, and calls data_writer__pump() after each record.
 */
#ifndef __PERF_DATA_IO_WRITER_H
#define __PERF_DATA_IO_WRITER_H

#include "source.h"

struct data_writer;

struct data_writer_options {
	int		fd;
	/* What messages call the output */
	const char	*name;
	/* Write a stream. A file needs an fd that can seek. */
	bool		is_pipe;
	/* Otherwise the output is compressed from the input's first container on. */
	bool		never_compresses;
	/* The level of that, or 0 for one that follows the input's */
	int		zstd_level;
};

/* Write all of @source, which stays the caller's. Returns 0, or an error that is reported. */
int data_writer__copy(const struct data_writer_options *options, struct data_source *source);

/*
 * Write a file that has the description of @recording, and a hole in place of the
 * section @data. Returns 0, or a negative errno after a message.
 */
int data_writer__description(const struct data_writer_options *options,
			     const struct data_recording *recording, struct perf_file_section data);

/* Return a writer that has started the output for @source, or NULL after a message. */
struct data_writer *data_writer__new(const struct data_writer_options *options,
				     struct data_source *source);

/*
 * Write what the source has, up to its next pause. Returns 1 at a pause, 0 at the
 * end, or an error that has been reported.
 */
int data_writer__pump(struct data_writer *writer);

/* Write a sample that has not come through the source, at a pause. Returns 0 or an error. */
int data_writer__put_sample(struct data_writer *writer, const void *bytes, size_t size);

/* Send a stream's reader all that is buffered. Returns 0, or an error that is reported. */
int data_writer__flush(struct data_writer *writer);

/* Write the rest of the source, and complete the output. Returns as data_writer__copy() does. */
int data_writer__finish(struct data_writer *writer);

/* Free @writer, which may be NULL. Its source and its fd stay the caller's. */
void data_writer__delete(struct data_writer *writer);

#endif /* __PERF_DATA_IO_WRITER_H */
