// SPDX-License-Identifier: GPL-2.0
#include "inject-backlog.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/zalloc.h>

#include "data-format/input.h"

static int spill(struct inject_backlog *backlog)
{
	if (!backlog->nr_spilled) {
		backlog->fd = data_tmpfile();
		if (backlog->fd < 0)
			return backlog->fd;
	}
	backlog->nr_spilled++;

	if (writen(backlog->fd, &backlog->size, sizeof(backlog->size)) < 0 ||
	    writen(backlog->fd, backlog->items, backlog->size) < 0)
		return -errno;
	backlog->size = 0;
	return 0;
}

int inject_backlog__make_room(struct inject_backlog *backlog)
{
	if (backlog->items)
		return spill(backlog);

	backlog->items = malloc(INJECT_BACKLOG_MEMORY);
	return backlog->items ? 0 : -ENOMEM;
}

int inject_backlog__visit(struct inject_backlog *backlog,
			  void (*visit)(void *arg, const void *items, size_t size), void *arg)
{
	void *items = backlog->nr_spilled ? malloc(INJECT_BACKLOG_MEMORY) : NULL;
	off_t offset = 0;

	for (size_t i = 0; i < backlog->nr_spilled; i++) {
		size_t size;

		errno = items ? EIO : ENOMEM;
		if (!items || preadn(backlog->fd, &size, sizeof(size), offset) <= 0 ||
		    preadn(backlog->fd, items, size, offset + sizeof(size)) <= 0) {
			free(items);
			return -errno;
		}
		offset += sizeof(size) + size;
		visit(arg, items, size);
	}
	free(items);

	if (backlog->size)
		visit(arg, backlog->items, backlog->size);
	return 0;
}

void inject_backlog__clear(struct inject_backlog *backlog)
{
	if (backlog->nr_spilled)
		close(backlog->fd);
	backlog->nr_spilled = 0;
	backlog->size = 0;
}

void inject_backlog__exit(struct inject_backlog *backlog)
{
	inject_backlog__clear(backlog);
	zfree(&backlog->items);
}
