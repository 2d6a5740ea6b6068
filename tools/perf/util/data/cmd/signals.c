// SPDX-License-Identifier: GPL-2.0
#include "signals.h"

#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <internal/lib.h>

#include "util/data/archive/scratch.h"
#include "util/session.h"

static const char *unfinished_file, *unfinished_folder;
static bool has_output;

static void say(const char *text)
{
	writen(STDERR_FILENO, text, strlen(text));
}

static void abort_command(int sig)
{
	/* A stream can't be taken back. Let the command end it in good order, and fail. */
	if (has_output && !unfinished_file && sig == SIGINT && !session_done) {
		session_done = 1;
		return;
	}

	if (!has_output || unfinished_file)
		say("Interrupted: the output is not written\n");
	if (unfinished_file) {
		unlink(unfinished_file);
		rmdir(unfinished_folder);
	}
	data_scratch__remove_all();
	signal(sig, SIG_DFL);
	raise(sig);
}

static void handle(int sig, void (*handler)(int), int flags)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = flags }, inherited;

	if (!sigaction(sig, NULL, &inherited) && inherited.sa_handler != SIG_IGN)
		sigaction(sig, &action, NULL);
}

static void read_on(int sig)
{
	int saved_errno = errno;

	/* Without SA_RESTART, since the pipe may have nothing more to say. */
	handle(sig, abort_command, 0);
	say("Reading the input to its end; interrupt again to give up\n");
	errno = saved_errno;
}

static bool is_pipe(const char *path)
{
	struct stat st;

	if (strcmp(path, "-") ? stat(path, &st) : fstat(STDIN_FILENO, &st))
		return false;
	return S_ISFIFO(st.st_mode) || S_ISSOCK(st.st_mode);
}

void data_signals__install(const char *input)
{
	handle(SIGHUP, abort_command, 0);
	handle(SIGTERM, abort_command, 0);
	if (is_pipe(input))
		handle(SIGINT, read_on, SA_RESTART);
	else
		handle(SIGINT, abort_command, 0);
}

void data_signals__note_output(void)
{
	has_output = true;
}

void data_signals__guard(const char *file, const char *folder)
{
	unfinished_folder = folder;
	unfinished_file = file;
}
