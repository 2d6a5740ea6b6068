// SPDX-License-Identifier: GPL-2.0
/*
 * Each command has signal handlers of its own, and none can catch SIGKILL. So a
 * small child process removes the folders, as soon as its pipe from perf is
 * written to or closed. When perf exits it waits for the child, so that the
 * folders are gone by then. After a fatal signal they go a moment later.
 */
#include "scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <internal/lib.h>
#include <linux/compiler.h>

#include "util/util.h"
#include "util/data/io/tmpdir.h"

static char root[PATH_MAX];
static pid_t owner, cleaner;
static int cleaner_pipe;

static void __noreturn run_cleaner(int pipe_fd)
{
	char byte;

	/* A signal to perf's process group must not reach it, nor a pager wait for it. */
	setsid();
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		if (fd != pipe_fd)
			close(fd);
	}
	readn(pipe_fd, &byte, 1);
	_exit(rm_rf(root) != 0);
}

void data_scratch__remove_all(void)
{
	if (getpid() != owner)
		return;
	owner = 0;
	if (writen(cleaner_pipe, "", 1) == 1)
		waitpid(cleaner, NULL, 0);
}

static int start_cleaner(void)
{
	int fds[2], err;

	if (pipe2(fds, O_CLOEXEC))
		return -errno;

	cleaner = fork();
	if (!cleaner) {
		close(fds[1]);
		run_cleaner(fds[0]);
	}
	err = cleaner < 0 ? -errno : 0;
	close(fds[0]);
	if (err) {
		close(fds[1]);
		return err;
	}
	cleaner_pipe = fds[1];
	owner = getpid();
	atexit(data_scratch__remove_all);
	return 0;
}

static int make_root(void)
{
	const char *dir = getenv("TMPDIR");
	char pattern[PATH_MAX];
	int err;

	if (dir && *dir)
		snprintf(pattern, sizeof(pattern), "%s/perf-data-XXXXXX", dir);
	else
		tmpdir__template(pattern, "perf-data-");
	if (!mkdtemp(pattern))
		return -errno;

	err = realpath(pattern, root) ? start_cleaner() : -errno;
	if (err)
		rmdir(pattern);
	return err;
}

int data_scratch__folder(char path[PATH_MAX])
{
	static unsigned int nr_folders;

	if (!owner) {
		sigset_t all, saved;
		int err;

		/* The cleaner inherits the mask, and keeps it. */
		sigfillset(&all);
		sigprocmask(SIG_BLOCK, &all, &saved);
		err = make_root();
		sigprocmask(SIG_SETMASK, &saved, NULL);
		if (err)
			return err;
	}

	if (snprintf(path, PATH_MAX, "%s/%u", root, nr_folders++) >= PATH_MAX)
		return -ENAMETOOLONG;
	return mkdir(path, 0700) ? -errno : 0;
}
