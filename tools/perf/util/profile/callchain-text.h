/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Print callchains from a cache of the text of their frames. A recording has
 * millions of frames but far fewer addresses, so most need no lookup and no
 * formatting. The text is what sample__fprintf_callchain() prints.
 *
 *	if (callchain_text__collect(text, thread, sample, max_stack, print_opts))
 *		callchain_text__fprintf(text, fp);
 *	else
 *		resolve and print the callchain as usual
 *
 * The cache has a fixed limit. It holds references to dsos, so delete it
 * before the session.
 */
#ifndef __PERF_PROFILE_CALLCHAIN_TEXT_H
#define __PERF_PROFILE_CALLCHAIN_TEXT_H

#include <stdbool.h>
#include <stdio.h>

struct callchain_text;
struct perf_sample;
struct thread;

/* Return an empty cache, or NULL if there is no memory. */
struct callchain_text *callchain_text__new(void);

/* Free a cache. @text may be NULL. */
void callchain_text__delete(struct callchain_text *text);

/*
 * Find the text of each frame of @sample, in the EVSEL__PRINT_* format of
 * @print_opts. Returns false if that fails, or if a frame's text would depend
 * on more than its address and map, as it does with LBR or --stop-bt.
 */
bool callchain_text__collect(struct callchain_text *text, struct thread *thread,
			     struct perf_sample *sample, int max_stack, unsigned int print_opts);

/* Print the frames that the last successful callchain_text__collect() found. */
void callchain_text__fprintf(const struct callchain_text *text, FILE *fp);

#endif /* __PERF_PROFILE_CALLCHAIN_TEXT_H */
