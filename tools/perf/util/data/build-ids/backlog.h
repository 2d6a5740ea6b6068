/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Items that wait for the end of a round. A recording may have no rounds, so
 * only a few megabytes stay in memory, and the rest goes to a temporary file. If
 * that can't be written, the rest stays in memory too.
 *
 * Start from all zeros, and end with inject_backlog__exit().
 */
#ifndef __PERF_DATA_BUILD_IDS_BACKLOG_H
#define __PERF_DATA_BUILD_IDS_BACKLOG_H

#include <linux/compiler.h>
#include <linux/types.h>
#include <stddef.h>

#define INJECT_BACKLOG_MEMORY (8 << 20)

struct inject_backlog {
	/* The buffer that is being filled */
	void	*items;
	size_t	size;
	/* The temporary file holds @nr_spilled buffers, each after its size. */
	int	fd;
	size_t	nr_spilled;
	/* The full buffers that the file did not take */
	struct inject_backlog_buffer *kept;
	size_t	nr_kept;
};

typedef void (*inject_backlog_fn)(void *arg, const void *items, size_t size);

/* This is the slow part of inject_backlog__add(). Returns 0 or -ENOMEM. */
int inject_backlog__make_room(struct inject_backlog *backlog);

/* Return room for an item of @size bytes, a multiple of 8, or NULL if there is no memory. */
static inline void *inject_backlog__add(struct inject_backlog *backlog, size_t size)
{
	void *item;

	if (unlikely(!backlog->items || size > INJECT_BACKLOG_MEMORY - backlog->size) &&
	    inject_backlog__make_room(backlog))
		return NULL;

	item = backlog->items + backlog->size;
	backlog->size += size;
	return item;
}

/*
 * Pass all items to @visit, many at a time, in the order in which they were
 * added. Returns 0, or a negative errno if they can't be read back.
 */
int inject_backlog__visit(struct inject_backlog *backlog, inject_backlog_fn visit, void *arg);

/* Drop all items, and keep one buffer for the next ones. */
void inject_backlog__clear(struct inject_backlog *backlog);

/* Drop all items, and free everything. */
void inject_backlog__exit(struct inject_backlog *backlog);

#endif /* __PERF_DATA_BUILD_IDS_BACKLOG_H */
