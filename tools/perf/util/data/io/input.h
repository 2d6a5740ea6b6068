/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A window of fixed size that slides over a file or a pipe, so that memory does
 * not grow with the input.
 *
 * Open the input, call data_input__fill() to have bytes at window.pos, and move
 * window.pos on to consume them. Nothing here prints: errors are for the caller
 * to report.
 */
#ifndef __PERF_DATA_IO_INPUT_H
#define __PERF_DATA_IO_INPUT_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

/* This holds several of the largest records, and is small enough to stay in the cache. */
#define DATA_WINDOW_SIZE	(256 * 1024)

struct data_window {
	u8	*buffer;
	/* What is read and not yet consumed */
	u8	*pos;
	u8	*end;
};

struct data_input {
	struct data_window	window;
	int			fd;
	char			*path;
	bool			seekable;
	/* Of a seekable input */
	u64			size;
	/* The offset of window.end */
	u64			end_offset;
	/* Nothing from this offset on is read. */
	u64			limit;
	/* The mapping that data_input__map() has last made, or NULL */
	void			*map;
	size_t			map_size;
};

/* Give @window an empty buffer, which the caller frees. Returns 0 or -ENOMEM. */
int data_window__init(struct data_window *window);

/* Move what is left to the front, keeping its alignment. Returns the room behind it. */
size_t data_window__slide(struct data_window *window);

/* Return how many bytes are read and not yet consumed. */
static inline size_t data_window__left(const struct data_window *window)
{
	return window->end - window->pos;
}

/* Open @path, where "-" is standard input. Close it in either case. Returns 0 or -errno. */
int data_input__open(struct data_input *input, const char *path);

/* Open @input on a copy of @fd, and call it @path. Returns as data_input__open() does. */
int data_input__open_fd(struct data_input *input, const char *path, int fd);

/* Close @input, which may be all zeros or closed already. */
void data_input__close(struct data_input *input);

/* Read until the window holds @size bytes or the input ends. Returns 0 or -errno. */
int data_input__fill(struct data_input *input, size_t size);

/*
 * Do what data_input__fill() does for a seekable input, but have the window lie in a
 * read-only mapping. That is faster where few of the bytes are looked at.
 */
int data_input__map(struct data_input *input, size_t size);

/* Go to @offset, or to the end of a shorter pipe. A pipe can't go back. Returns 0 or -errno. */
int data_input__seek(struct data_input *input, u64 offset);

/*
 * Make a pipe seekable by copying the rest of it to a temporary file. Offsets stay
 * as they are, and what was consumed reads as zeros. Returns 0 or -errno.
 */
int data_input__spool(struct data_input *input);

/* Return the offset of window.pos. */
static inline u64 data_input__offset(const struct data_input *input)
{
	return input->end_offset - data_window__left(&input->window);
}

/*
 * Open a new file that has no name. It is in $TMPDIR, or in /tmp if that is unset
 * or empty, or in memory if it can't be made there. Returns the fd or -errno.
 */
int data_tmpfile(void);

/*
 * Open a new file in memory, for bytes that will be read into memory anyway. A full
 * $TMPDIR then does no harm. Returns the fd or -errno.
 */
int data_memfile(void);

#endif /* __PERF_DATA_IO_INPUT_H */
