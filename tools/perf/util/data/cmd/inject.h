/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The list of stages of perf inject. Most runs need only this:
 *
 *	input -> native -> build IDs -> output
 *
 * A mode that is a perf_tool has a session in the middle, and its tool writes
 * into an inbox:
 *
 *	input -> native -> session, tool -> inbox -> build IDs -> output
 *
 * Call inject_list__open(). Then call either inject_list__copy(), or
 * inject_list__feed(), inject_list__start(), inject_list__write() for each record
 * and inject_list__finish(). End with inject_list__exit() in any case.
 */
#ifndef __PERF_DATA_CMD_INJECT_H
#define __PERF_DATA_CMD_INJECT_H

#include "output.h"
#include "util/data/build-ids/build-ids.h"

struct data_writer;
struct evlist;
struct jit_conf;
struct perf_data;

struct inject_list {
	/* Set by the caller */
	struct data_output		output;
	struct data_build_ids_options	ids;

	struct data_problems		problems;
	struct data_files		*files;
	/* The last stage so far, which owns the others */
	struct data_source		*source;
	struct data_source		*inbox;
	struct data_writer		*writer;
};

/* One mode of perf inject, for another command to run. It changes no build ID. */
struct inject_job {
	const char			*input;
	/* An empty file in $TMPDIR */
	int				output;
	const struct binary_finder	*finder;
	bool				convert_callchain;
	/* If set, inject the jitdumps in this way. */
	struct jit_conf			*jit;
};

/* Run @job. Returns 0 or a reported error. builtin-inject.c has this function. */
int perf_inject__run(struct inject_job *job);

/* Open @path, so that list->source knows its events. Returns 0, or an error that is reported. */
int inject_list__open(struct inject_list *list, const char *path, bool force);

/* Free all that @list holds, and take away an output that was not committed. */
void inject_list__exit(struct inject_list *list);

/* Return whether the input has user stacks that can be unwound. */
bool inject_list__has_user_stacks(const struct inject_list *list);

/* Return whether the input's mappings have a time to be sorted by. */
bool inject_list__can_be_sorted(const struct inject_list *list);

/* Write the whole input with no session, but for the commit. Returns 0 or a reported error. */
int inject_list__copy(struct inject_list *list);

/*
 * Have a session on @data read the input, and make list->source the inbox. With
 * @seeks, the session can peek at any record of a file. Returns 0 or a reported error.
 */
int inject_list__feed(struct inject_list *list, struct perf_data *data, bool seeks);

/* Complete the list behind the inbox, and open the output. Returns 0 or a reported error. */
int inject_list__start(struct inject_list *list);

/* Write @event. Returns 0 or a reported error. */
int inject_list__write(struct inject_list *list, const union perf_event *event);

/* Write a piece of the last event's payload. Returns 0 or a reported error. */
int inject_list__write_payload(struct inject_list *list, const void *bytes, size_t size);

/* Complete the output, but for the commit. @err is how the session ended, and is passed on. */
int inject_list__finish(struct inject_list *list, int err);

/* Give the output's events the attrs that they have in @evlist. Returns 0 or a reported error. */
int inject_list__take_attrs(struct inject_list *list, struct evlist *evlist);

/* Give the output's events that have no name the one in @evlist. Returns 0 or a reported error. */
int inject_list__take_names(struct inject_list *list, struct evlist *evlist);

#endif /* __PERF_DATA_CMD_INJECT_H */
