/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The records of a file, a pipe or a directory, in the order in which they are
 * stored, decompressed and otherwise untouched.
 *
 * Call data_reader__open(), then data_reader__next() until it returns 0 or less,
 * and data_reader__close(). The reader finds only where each record is, so it
 * serves the commands that look at damage. Others take checked.h, which holds
 * each record to the rules and is a source.
 */
#ifndef __PERF_DATA_IO_READER_H
#define __PERF_DATA_IO_READER_H

#include <linux/compiler.h>

#include "files.h"
#include "util/data/format/record.h"

/*
 * This is not opaque, because data_reader__next() is inlined into the loop over all
 * records. Callers may read all of it, and set only @shows_any_value.
 */
struct data_reader {
	struct data_recording	recording;
	struct data_problems	*problems;
	struct data_files	*files;
	/* How many of the files belong to the recording, and which one @input is */
	size_t			nr_files;
	size_t			file;
	struct data_input	input;
	/* Where the next record is: the input's window, or @unpacked */
	struct data_window	*window;
	u64			payload_left;
	u32			payload_type;
	/* Where the first file's data ends, or UINT64_MAX if only the end of the input tells */
	u64			data_end;
	/* A feature that fits its layout is no problem, whatever it says. This is for dump. */
	bool			shows_any_value;
	/* The size of the files that are finished */
	u64			finished_size;

	struct data_window	unpacked;
	void			*zstd;
	/* What is left of the container at @packed_offset */
	const u8		*packed;
	size_t			packed_size;
	u64			packed_offset;
	/* COMPRESSED or COMPRESSED2, once there has been a container */
	u32			packed_type;
};

/*
 * Read all of @files that is not a record. This fails only where no record could
 * be understood, and problems->worst tells of other damage. Close the reader in
 * either case. Returns 0, or an error that has been added to @problems.
 */
int data_reader__open(struct data_reader *reader, struct data_files *files,
		      struct data_problems *problems);

/* Free what @reader holds, which is not its files. */
void data_reader__close(struct data_reader *reader);

/* Return whether the next record is at hand, so that getting it moves no earlier one. */
static inline bool data_reader__has_record(const struct data_reader *reader)
{
	size_t left = data_window__left(reader->window);
	struct perf_event_header header;

	if (left < sizeof(header) || reader->payload_left)
		return false;
	header = data_header__read(reader->window->pos, reader->recording.foreign);
	return header.size <= left && !data_header__has_payload(&header);
}

/* This is the slow path of data_reader__next(), which is the one to call. */
int __data_reader__next(struct data_reader *reader, struct data_record *record);

/*
 * Fill @record, whose bytes are valid until the next call, and return 1. A
 * container comes ahead of its contents. Returns 0 at the end, or an error that
 * has been reported, with record->offset set to its place.
 */
static inline int data_reader__next(struct data_reader *reader, struct data_record *record)
{
	struct data_window *window = reader->window;
	size_t left = data_window__left(window);

	/* Nearly every record is a native one of the kernel's that is already here. */
	if (unlikely(left < sizeof(record->header) || reader->payload_left ||
		     reader->recording.foreign))
		return __data_reader__next(reader, record);

	memcpy(&record->header, window->pos, sizeof(record->header));
	if (unlikely(record->header.type - 1 >= PERF_RECORD_USER_TYPE_START - 1 ||
		     record->header.size < sizeof(record->header) || record->header.size > left))
		return __data_reader__next(reader, record);

	record->bytes = window->pos;
	record->payload_size = 0;
	record->offset = window == &reader->unpacked ? reader->packed_offset :
						       reader->input.end_offset - left;
	window->pos += record->header.size;
	return 1;
}

/*
 * Point @bytes at the next piece of the last record's payload, and return its size.
 * Returns 0 at the end, or an error that has been reported. What is not asked for
 * is skipped.
 */
ssize_t data_reader__payload(struct data_reader *reader, const void **bytes);

/*
 * Go on at @offset of a seekable input, where a record that is not compressed
 * starts. Returns 0, or an error that has been reported.
 */
int data_reader__seek(struct data_reader *reader, u64 offset);

/* Return whether @record, which is the last one returned, came out of a container. */
static inline bool data_reader__was_unpacked(const struct data_reader *reader,
					     const struct data_record *record)
{
	return reader->window == &reader->unpacked && !data_header__is_container(&record->header);
}

/* Report a problem at @offset of the file that is being read, and return -EINVAL. */
#define data_reader__problem(reader, id, offset, ...)					\
	data_problems__add((reader)->problems, DATA_PROBLEM_##id, (reader)->input.path,	\
			   offset, __VA_ARGS__)

/* Return how many of files->total_size bytes have been read. */
static inline u64 data_reader__progress(const struct data_reader *reader)
{
	return reader->finished_size + reader->input.end_offset;
}

#endif /* __PERF_DATA_IO_READER_H */
