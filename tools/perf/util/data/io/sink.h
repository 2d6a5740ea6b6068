/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The bytes of an output: buffered, and compressed where that is asked for. This
 * is the lower half of the writer, and knows nothing of where a format keeps what.
 *
 * The first error is reported and remembered, and nothing is written after it. So
 * a caller may make several calls, and then ask data_sink__error() once.
 */
#ifndef __PERF_DATA_IO_SINK_H
#define __PERF_DATA_IO_SINK_H

#include <stdbool.h>
#include <stddef.h>
#include <linux/types.h>

struct data_sink;

/* Return a sink that writes to @fd, which messages call @name, or NULL if memory ran out. */
struct data_sink *data_sink__new(int fd, const char *name);

/* Free @sink, which may be NULL. This neither writes what is buffered nor closes the fd. */
void data_sink__delete(struct data_sink *sink);

/* Return the name of the output. */
const char *data_sink__name(const struct data_sink *sink);

/* Return the first error, or 0. */
int data_sink__error(const struct data_sink *sink);

/* Write @bytes as they are. */
void data_sink__write(struct data_sink *sink, const void *bytes, size_t size);

/*
 * Write whole records, which are compressed if that has been turned on. With
 * @is_lent they stay in place until data_sink__release(), and need not be copied.
 */
void data_sink__records(struct data_sink *sink, const void *bytes, size_t size, bool is_lent);

/* Let go of all that was lent. */
void data_sink__release(struct data_sink *sink);

/* Write all that is buffered. */
void data_sink__flush(struct data_sink *sink);

/* Return the offset that the next byte of data_sink__write() gets. */
u64 data_sink__tell(struct data_sink *sink);

/* Go on writing at @offset. */
void data_sink__seek(struct data_sink *sink, u64 offset);

/*
 * Compress records from here on, at zstd's @level, into containers of @type. None
 * of those holds more than @limit bytes.
 */
void data_sink__compress(struct data_sink *sink, u32 type, int level, size_t limit);

#endif /* __PERF_DATA_IO_SINK_H */
