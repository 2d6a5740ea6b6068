/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A temporary folder that is filled with untrusted names and links, none of
 * which may lead out of it.
 *
 * Add the files and links in any order, and then call data_sandbox__finish().
 * No symbolic link exists before that, so nothing is ever written through one.
 * The functions return 0 or a negative errno, and print nothing. -EXDEV means
 * that a name or a link would lead outside.
 */
#ifndef __PERF_DATA_ARCHIVE_SANDBOX_H
#define __PERF_DATA_ARCHIVE_SANDBOX_H

#include <limits.h>
#include <stddef.h>

struct data_sandbox;

/* Make an empty folder, with data_scratch__folder(). */
int data_sandbox__new(struct data_sandbox **sandbox);

/* Free @sandbox, which may be NULL. Its folder stays until perf ends. */
void data_sandbox__delete(struct data_sandbox *sandbox);

/* Return the absolute name of the folder. */
const char *data_sandbox__root(const struct data_sandbox *sandbox);

/* Return the number of files, links and folders that were added. */
size_t data_sandbox__nr_entries(const struct data_sandbox *sandbox);

/*
 * Create the file @name and the folders above it, and return a descriptor to read
 * and write it. @path gets its absolute name. A leading slash is dropped.
 */
int data_sandbox__add_file(struct data_sandbox *sandbox, const char *name, char path[PATH_MAX]);

/* Make the folder @name, unless it is there. */
int data_sandbox__add_folder(struct data_sandbox *sandbox, const char *name);

/* Make @name another name of the file that was added as @target. */
int data_sandbox__add_hardlink(struct data_sandbox *sandbox, const char *name, const char *target);

/* Have data_sandbox__finish() make @name a symbolic link to @target. */
int data_sandbox__add_symlink(struct data_sandbox *sandbox, const char *name, const char *target);

/* Make the symbolic links. Nothing may be added after this. */
int data_sandbox__finish(struct data_sandbox *sandbox);

#endif /* __PERF_DATA_ARCHIVE_SANDBOX_H */
