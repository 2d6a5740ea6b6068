/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Items that wait for the end of a round. A recording may have no rounds, so
 * all past a few megabytes waits in a temporary file.
 */
#ifndef __PERF_INJECT_BACKLOG_H
#define __PERF_INJECT_BACKLOG_H

#include <linux/compiler.h>
#include <linux/types.h>
#include <stddef.h>

#define INJECT_BACKLOG_MEMORY (8 << 20)

/* All zeros is an empty one. */
struct inject_backlog {
	void	*items;
	size_t	size;
	/* The temporary file holds @nr_spilled buffers, each after its size. */
	int	fd;
	size_t	nr_spilled;
};

/* Each function that returns an int gives 0 or -errno. */
int inject_backlog__make_room(struct inject_backlog *backlog);

/* Room for an item of @size bytes, a multiple of 8. NULL, with errno, if there is none. */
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

/* Show @visit all items, many at a time, in the order in which they were added. */
int inject_backlog__visit(struct inject_backlog *backlog,
			  void (*visit)(void *arg, const void *items, size_t size), void *arg);
void inject_backlog__clear(struct inject_backlog *backlog);
void inject_backlog__exit(struct inject_backlog *backlog);

#endif /* __PERF_INJECT_BACKLOG_H */
