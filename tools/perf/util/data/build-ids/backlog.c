// SPDX-License-Identifier: GPL-2.0
#include "backlog.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/zalloc.h>

#include "util/data/io/input.h"

struct inject_backlog_buffer {
	void	*items;
	size_t	size;
};

/* Empty the buffer into the temporary file. Returns false if the file does not take it. */
static bool spill(struct inject_backlog *backlog)
{
	if (!backlog->nr_spilled)
		backlog->fd = data_tmpfile();
	if (backlog->fd < 0)
		return false;

	if (writen(backlog->fd, &backlog->size, sizeof(backlog->size)) < 0 ||
	    writen(backlog->fd, backlog->items, backlog->size) < 0) {
		if (!backlog->nr_spilled)
			close(backlog->fd);
		return false;
	}
	backlog->nr_spilled++;
	backlog->size = 0;
	return true;
}

/* Set the buffer aside in memory. */
static int keep(struct inject_backlog *backlog)
{
	struct inject_backlog_buffer *kept;

	kept = reallocarray(backlog->kept, backlog->nr_kept + 1, sizeof(*kept));
	if (!kept)
		return -ENOMEM;

	kept[backlog->nr_kept++] = (struct inject_backlog_buffer) { backlog->items, backlog->size };
	backlog->kept = kept;
	backlog->items = NULL;
	backlog->size = 0;
	return 0;
}

int inject_backlog__make_room(struct inject_backlog *backlog)
{
	if (backlog->items) {
		int err;

		/* After a failed write the file ends in part of a buffer, so it gets no more. */
		if (!backlog->nr_kept && spill(backlog))
			return 0;

		err = keep(backlog);
		if (err)
			return err;
	}

	backlog->items = malloc(INJECT_BACKLOG_MEMORY);
	return backlog->items ? 0 : -ENOMEM;
}

static int visit_spilled(struct inject_backlog *backlog, inject_backlog_fn visit, void *arg)
{
	void *items = malloc(INJECT_BACKLOG_MEMORY);
	off_t offset = 0;
	int err = 0;

	if (!items)
		return -ENOMEM;

	for (size_t i = 0; i < backlog->nr_spilled; i++) {
		size_t size;

		/* A file that ends too soon sets no errno. */
		errno = EIO;
		if (preadn(backlog->fd, &size, sizeof(size), offset) <= 0 ||
		    preadn(backlog->fd, items, size, offset + sizeof(size)) <= 0) {
			err = -errno;
			break;
		}
		offset += sizeof(size) + size;
		visit(arg, items, size);
	}
	free(items);
	return err;
}

int inject_backlog__visit(struct inject_backlog *backlog, inject_backlog_fn visit, void *arg)
{
	if (backlog->nr_spilled) {
		int err = visit_spilled(backlog, visit, arg);

		if (err)
			return err;
	}

	for (size_t i = 0; i < backlog->nr_kept; i++)
		visit(arg, backlog->kept[i].items, backlog->kept[i].size);
	if (backlog->size)
		visit(arg, backlog->items, backlog->size);
	return 0;
}

void inject_backlog__clear(struct inject_backlog *backlog)
{
	if (backlog->nr_spilled)
		close(backlog->fd);
	while (backlog->nr_kept)
		free(backlog->kept[--backlog->nr_kept].items);
	zfree(&backlog->kept);
	backlog->nr_spilled = 0;
	backlog->size = 0;
}

void inject_backlog__exit(struct inject_backlog *backlog)
{
	inject_backlog__clear(backlog);
	zfree(&backlog->items);
}
