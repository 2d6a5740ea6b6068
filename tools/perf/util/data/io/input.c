// SPDX-License-Identifier: GPL-2.0
#include "input.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/session.h"

#define MAP_SIZE (4 * 1024 * 1024)

int data_window__init(struct data_window *window)
{
	window->buffer = malloc(DATA_WINDOW_SIZE);
	window->pos = window->buffer;
	window->end = window->buffer;
	return window->buffer ? 0 : -ENOMEM;
}

size_t data_window__slide(struct data_window *window)
{
	size_t left = data_window__left(window);

	window->pos = memmove(window->buffer + (uintptr_t)window->pos % sizeof(u64),
			      window->pos, left);
	window->end = window->pos + left;
	return window->buffer + DATA_WINDOW_SIZE - window->end;
}

/* This takes over @fd, which is -1 if errno says why there is none. */
static int start(struct data_input *input, const char *path, int fd)
{
	int err = fd < 0 ? -errno : 0;
	struct stat st;

	*input = (struct data_input) { .fd = fd, .limit = UINT64_MAX, .path = strdup(path) };
	if (err)
		return err;
	if (!input->path || data_window__init(&input->window))
		return -ENOMEM;
	if (fstat(fd, &st))
		return -errno;

	input->seekable = S_ISREG(st.st_mode);
	input->size = input->seekable ? st.st_size : 0;
	return 0;
}

int data_input__open_fd(struct data_input *input, const char *path, int fd)
{
	return start(input, path, fcntl(fd, F_DUPFD_CLOEXEC, 0));
}

int data_input__open(struct data_input *input, const char *path)
{
	if (!strcmp(path, "-"))
		return data_input__open_fd(input, path, STDIN_FILENO);
	return start(input, path, open(path, O_RDONLY | O_CLOEXEC));
}

static void unmap(struct data_input *input)
{
	if (input->map)
		munmap(input->map, input->map_size);
	input->map = NULL;
}

void data_input__close(struct data_input *input)
{
	unmap(input);
	if (input->path && input->fd >= 0)
		close(input->fd);
	zfree(&input->window.buffer);
	zfree(&input->path);
}

int data_input__fill(struct data_input *input, size_t size)
{
	struct data_window *window = &input->window;

	while (data_window__left(window) < size && input->end_offset < input->limit) {
		size_t room = data_window__slide(window);
		ssize_t got;

		/* The signal may have come before the read, which could then wait for ever. */
		if (!input->seekable && session_done())
			return -EINTR;

		room = min_t(u64, room, input->limit - input->end_offset);
		got = input->seekable ? pread(input->fd, window->end, room, input->end_offset) :
					read(input->fd, window->end, room);
		if (got < 0 && errno == EINTR)
			continue;
		if (got < 0)
			return -errno;
		if (!got)
			break;
		window->end += got;
		input->end_offset += got;
	}
	return 0;
}

int data_input__map(struct data_input *input, size_t size)
{
	u64 offset = data_input__offset(input);
	u64 start = offset - offset % page_size;
	u64 end = min(input->limit, input->size);
	void *map;

	if (data_window__left(&input->window) >= size || input->end_offset >= end)
		return 0;

	end = min(end, start + MAP_SIZE);
	map = mmap(NULL, end - start, PROT_READ, MAP_SHARED, input->fd, start);
	if (map == MAP_FAILED)
		return data_input__fill(input, size);

	unmap(input);
	input->map = map;
	input->map_size = end - start;
	input->window.pos = map + (offset - start);
	input->window.end = map + input->map_size;
	input->end_offset = end;
	return 0;
}

int data_input__seek(struct data_input *input, u64 offset)
{
	struct data_window *window = &input->window;

	if (input->seekable && (offset < data_input__offset(input) || offset > input->end_offset)) {
		window->pos = window->buffer + offset % sizeof(u64);
		window->end = window->pos;
		input->end_offset = offset;
	}
	if (offset < data_input__offset(input))
		return -ESPIPE;

	while (offset > input->end_offset) {
		int err;

		window->pos = window->end;
		err = data_input__fill(input, 1);
		if (err || !data_window__left(window))
			return err;
	}
	window->pos = window->end - (input->end_offset - offset);
	return 0;
}

int data_input__spool(struct data_input *input)
{
	struct data_window *window = &input->window;
	u64 offset = data_input__offset(input);
	int fd = data_tmpfile(), err = 0;

	if (fd < 0)
		return fd;

	if (ftruncate(fd, offset) || lseek(fd, offset, SEEK_SET) < 0)
		err = -errno;
	while (!err) {
		err = data_input__fill(input, 1);
		if (err || !data_window__left(window))
			break;
		if (writen(fd, window->pos, data_window__left(window)) < 0)
			err = -errno;
		window->pos = window->end;
	}

	close(input->fd);
	input->fd = fd;
	input->seekable = true;
	input->size = input->end_offset;
	return err ? err : data_input__seek(input, offset);
}

int data_tmpfile(void)
{
	const char *dir = getenv("TMPDIR");
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/perf-data-XXXXXX", dir && *dir ? dir : "/tmp");
	fd = mkostemp(path, O_CLOEXEC);
	if (fd >= 0) {
		unlink(path);
		return fd;
	}

	/* A container may have no directory that can be written. */
	fd = memfd_create("perf-data", MFD_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

int data_memfile(void)
{
	int fd = memfd_create("perf-data", MFD_CLOEXEC);

	/* Kernels before 3.17 have no such files. */
	return fd < 0 ? data_tmpfile() : fd;
}
