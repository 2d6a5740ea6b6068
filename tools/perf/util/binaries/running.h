/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reaching a file through the processes that run on this machine. A deleted
 * file lives on while it is mapped, and a container's files are below the root
 * of each of its processes.
 *
 * These functions only offer names in /proc. A name may lead to another file
 * or to none, so the visitor checks each by its build ID or its inode.
 */
#ifndef __PERF_BINARIES_RUNNING_H
#define __PERF_BINARIES_RUNNING_H

#include <stdbool.h>
#include <sys/types.h>
#include <linux/types.h>

/* The room for the name of a process's root folder. */
#define PROCESS_ROOT_SIZE 32

/* Where a binary was mapped. By now, @pid may be that of another process. */
struct binary_place {
	const char	*path;
	pid_t		pid;
	u64		start;
	u64		end;
};

/* Try the file @name, of a process whose root folder is @root. Returns true to stop. */
typedef bool (*running_visitor_t)(const char *name, const char *root, void *arg);

/* Offer the files that the process of @place may have mapped there. Returns true if stopped. */
bool running__visit_process(const struct binary_place *place, running_visitor_t visit, void *arg);

/*
 * Offer each file that any process has mapped from @path, and then @path in each
 * container. The processes are those that ran at the first call. Returns true if
 * stopped. Not for use by two threads.
 */
bool running__visit_all(const char *path, running_visitor_t visit, void *arg);

/* Return the path of a copy of the vdso that perf itself has, or "". */
const char *running__vdso(void);

/* Write the name of the root folder of @pid to @root, and return that. */
const char *process__root(pid_t pid, char root[PROCESS_ROOT_SIZE]);

/* Return whether @pid runs, and sees other files than perf does. */
bool process__has_own_root(pid_t pid);

/* Return the date at which @pid started, rounded down to a tick, or 0 if it does not run. */
u64 process__start_date(pid_t pid);

/* Return the pid that @pid has in its own pid namespace. */
pid_t process__inner_pid(pid_t pid);

/* Return the mount namespace of @pid, or 0 if it is perf's own or can't be seen. */
u64 process__mount_namespace(pid_t pid);

/* Return the length of @path without the " (deleted)" that the kernel may have appended. */
size_t path__len_undeleted(const char *path);

#endif /* __PERF_BINARIES_RUNNING_H */
