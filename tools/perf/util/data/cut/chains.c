// SPDX-License-Identifier: GPL-2.0
/*
 * Which deferred callchains the selected samples need. A reader holds such a sample
 * back until the next callchain of its thread, and names it only then. That may be
 * after the window, on another CPU, and earlier in the file.
 *
 * Tell it of the selected samples that wait, and of every callchain. Then call
 * cut_chains__settle(), and ask about each callchain.
 */
#include <errno.h>
#include <stdint.h>
#include <linux/bitmap.h>
#include <linux/hash.h>
#include <linux/kernel.h>

#include "internal.h"

/* Cookies are kept as a bitmap of hashes. A collision only keeps a needless callchain. */
#define COOKIE_BITS	24

struct thread_chains {
	u32	pid;
	/* The times of its first and last samples that wait */
	bool	waits;
	u64	first;
	u64	last;
	/* The times of its latest callchain, and of the one that ends the last wait; or 0 */
	u64	latest;
	u64	closing;
	/* A sample has been let through, and no callchain after it. */
	bool	is_open;
};

void cut_chains__init(struct cut_chains *chains)
{
	data_table__init(&chains->threads, sizeof(struct thread_chains));
}

void cut_chains__exit(struct cut_chains *chains)
{
	data_table__clear(&chains->threads);
	bitmap_free(chains->cookies);
}

static size_t cookie_bit(u32 tid, u64 cookie)
{
	return hash_64(cookie + tid * GOLDEN_RATIO_64, COOKIE_BITS);
}

int cut_chains__add_sample(struct cut_chains *chains, struct cut_task task,
			   const struct data_sample *sample)
{
	struct thread_chains *thread = data_table__get(&chains->threads, task.tid, 0);

	if (!thread)
		return -ENOMEM;
	if (!chains->cookies)
		chains->cookies = bitmap_zalloc(1 << COOKIE_BITS);
	if (!chains->cookies)
		return data_no_memory();
	__set_bit(cookie_bit(task.tid, data_sample__cookie(sample)), chains->cookies);

	thread->pid = task.pid;
	thread->first = thread->waits ? min(thread->first, sample->time) : sample->time;
	thread->last = max(thread->last, sample->time);
	thread->waits = true;
	if (thread->closing < thread->last)
		thread->closing = thread->latest >= thread->last ? thread->latest : 0;
	return 0;
}

int cut_chains__add_chain(struct cut_chains *chains, const struct data_trailer *trailer)
{
	struct thread_chains *thread = data_table__get(&chains->threads, trailer->tid, 0);

	if (!thread)
		return -ENOMEM;

	thread->latest = max(thread->latest, trailer->time);
	if (trailer->time >= thread->last && (!thread->closing || trailer->time < thread->closing))
		thread->closing = trailer->time;
	return 0;
}

int cut_chains__settle(struct cut_chains *chains, struct cut_tasks *tasks)
{
	struct data_table_row *row;

	data_table__for_each(&chains->threads, row) {
		struct thread_chains *thread = (void *)row->value;
		struct cut_task task = { thread->pid, row->key };

		/* A sample that gets no callchain is named at the very end. */
		if (!thread->closing)
			thread->closing = UINT64_MAX;
		if (thread->waits &&
		    cut_tasks__need(tasks, task, thread->closing, thread->closing))
			return -ENOMEM;
	}
	return 0;
}

void cut_chains__passed(struct cut_chains *chains, u32 tid)
{
	struct thread_chains *thread = data_table__find(&chains->threads, tid, 0);

	if (thread)
		thread->is_open = true;
}

bool cut_chains__keeps(struct cut_chains *chains, const struct data_trailer *trailer,
		       u64 cookie)
{
	struct thread_chains *thread = data_table__find(&chains->threads, trailer->tid, 0);
	bool was_open;

	if (!thread || !thread->waits || trailer->time < thread->first ||
	    trailer->time > thread->closing)
		return false;

	/* If a sample's own callchain was lost, the next one still ends its wait. */
	was_open = thread->is_open;
	thread->is_open = false;
	return was_open || trailer->time >= thread->last ||
	       test_bit(cookie_bit(trailer->tid, cookie), chains->cookies);
}
