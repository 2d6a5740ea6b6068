/* SPDX-License-Identifier: GPL-2.0 */
/* Telling the user, once, which files were left out or guessed at, and what to do about it. */
#ifndef __PERF_BINARIES_WARNING_H
#define __PERF_BINARIES_WARNING_H

#include <stdio.h>

struct machine;

/* Without -v, a list names this many files and counts the rest. */
#define MAX_LISTED_FILES 20

/* The files of one warning. Zero it, add the files, and print it. */
struct unverified_list {
	FILE		*lines;
	char		*text;
	size_t		size;
	unsigned int	nr;
};

/* Add the file @name, which comes from a recording, with the judge's @reason. */
void unverified_list__add(struct unverified_list *list, const char *name, const char *reason);

/* Unless @list is empty, print it between the lines @heading and @advice, and free it. */
void unverified_list__warn(struct unverified_list *list, const char *heading, const char *advice);

/* Print one warning for the unverified files of @machine that none has named yet. */
void machine__warn_unverified(struct machine *machine);

/* If the kernel of @machine has no symbols because it is another one, say so, once. */
void machine__warn_other_kernel(struct machine *machine);

#endif /* __PERF_BINARIES_WARNING_H */
