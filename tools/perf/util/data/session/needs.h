/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which binaries and JIT maps a recording's samples need, and how many of the samples get
 * a name. A session reads the recording, so the answer is the one that 'perf report' gets.
 *
 *	struct data_needs *needs = data_needs__find(&options);
 *
 *	for (size_t i = 0; i < needs->nr; i++)
 *		use(needs->list[i]);
 *	data_needs__delete(needs);
 */
#ifndef __PERF_DATA_SESSION_NEEDS_H
#define __PERF_DATA_SESSION_NEEDS_H

#include "util/binaries/need.h"

struct binary_finder;

struct data_needs_options {
	const char			*path;
	/* Where to look for files, if not where a reader of @path would. May be NULL. */
	const struct binary_finder	*finder;
	/* Look at every frame of every sample. Without this, nr_stacks is too low. */
	bool				count_stacks;
	bool				list_functions;
};

struct data_needs {
	/* Those with the most samples come first. */
	struct binary_need	**list;
	size_t			nr;
	/* It is in @list too, unless it is NULL. */
	struct binary_need	*kernel;
	u64			nr_samples;
	/* The samples whose address is in no mapping of code */
	u64			nr_stray;
	/* One of them has a nr_ahead. */
	bool			has_shared_paths;
	/* A jitdump has yet to be injected. */
	bool			has_jitdump;
	/* The recording is damaged, which has been reported. The rest is of what is intact. */
	bool			is_damaged;
};

/* A runtime announces its jitdump by mapping it, and injecting it drops that mapping. */
bool is_jitdump_path(const char *path);

/* Read a recording and return its needs, or NULL after a message. */
struct data_needs *data_needs__find(const struct data_needs_options *options);

/* Free @needs, which may be NULL, along with the maps and dsos that it leads to. */
void data_needs__delete(struct data_needs *needs);

/* Return how many of 100 samples @nr are. */
static inline double data_needs__percent(const struct data_needs *needs, u64 nr)
{
	return needs->nr_samples ? 100.0 * nr / needs->nr_samples : 0;
}

#endif /* __PERF_DATA_SESSION_NEEDS_H */
