// SPDX-License-Identifier: GPL-2.0
#include "download.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>

#include "lookup.h"
#include "util/debug.h"
#include "util/time-utils.h"

static bool forgets_misses;
/* A run waits for a hung server once, and not once for each file. */
static bool has_timed_out;

static const char *servers(void)
{
	return skip_spaces(getenv("DEBUGINFOD_URLS") ?: "");
}

bool download__has_servers(void)
{
	return *servers();
}

void download__forget_misses(void)
{
	forgets_misses = true;
}

const char *download__strerror(int err)
{
	if (err == -EBADMSG)
		return "debuginfod sent a file of another build";
	if (err == -EIO)
		return "the download can't be written: no space left, or over a limit";
	if (err == -ETIME)
		return "debuginfod timed out";
	return err == -ENOENT ? "debuginfod lacks it, or failed to send it" : strerror(-err);
}

#ifdef HAVE_DEBUGINFOD_SUPPORT
#include <elfutils/debuginfod.h>

/* debuginfod-client-config(7) has these rules for the place of the client's cache. */
static void client_cache(char path[PATH_MAX])
{
	const char *given = getenv("DEBUGINFOD_CACHE_PATH"), *xdg = getenv("XDG_CACHE_HOME");
	const char *home = getenv("HOME") ?: "/";

	scnprintf(path, PATH_MAX, "%s/.debuginfod_client_cache", home);
	if (given)
		strlcpy(path, given, PATH_MAX);
	else if (access(path, F_OK))
		scnprintf(path, PATH_MAX, "%s%s/debuginfod_client", xdg ?: home,
			  xdg ? "" : "/.cache");
}

/* The library notes a miss by an empty file, and does so for a server that was only busy too. */
static void forget_miss(const char *id, enum download_kind kind)
{
	char cache[PATH_MAX], path[PATH_MAX];
	struct stat st;

	client_cache(cache);
	scnprintf(path, sizeof(path), "%s/%s/%s", cache, id,
		  kind == DOWNLOAD_DEBUGINFO ? "debuginfo" : "executable");
	if (!stat(path, &st) && !st.st_size)
		unlink(path);
}

/* After a timeout, this is how long the other servers have to begin their answer. */
#define SHORT_WAIT (2 * NSEC_PER_SEC)

struct query {
	u64	start;
	bool	is_cancelled;
};

static int cancel_if_silent(debuginfod_client *client, long done __maybe_unused,
			    long total __maybe_unused)
{
	struct query *query = debuginfod_get_user_data(client);

	query->is_cancelled = !debuginfod_get_url(client) && rdclock() - query->start > SHORT_WAIT;
	return query->is_cancelled;
}

static int ask_servers(const char *id, enum download_kind kind, char **path)
{
	debuginfod_client *client = debuginfod_begin();
	struct query query = { .start = rdclock() };
	mode_t mask = umask(0);
	int fd;

	umask(mask);
	if (!client)
		return -ENOMEM;
	if (forgets_misses)
		forget_miss(id, kind);
	if (verbose > 0)
		debuginfod_set_verbose_fd(client, STDERR_FILENO);
	debuginfod_set_user_data(client, &query);
	if (has_timed_out)
		debuginfod_set_progressfn(client, cancel_if_silent);

	if (kind == DOWNLOAD_DEBUGINFO)
		fd = debuginfod_find_debuginfo(client, (const unsigned char *)id, 0, path);
	else
		fd = debuginfod_find_executable(client, (const unsigned char *)id, 0, path);
	debuginfod_end(client);
	if (fd < 0)
		return query.is_cancelled ? -ETIME : fd;

	/* The library leaves it 0400, which shuts the other users of a cache out. */
	fchmod(fd, (kind == DOWNLOAD_DEBUGINFO ? 0644 : 0755) & ~mask);
	close(fd);
	return 0;
}
#else
static int ask_servers(const char *id __maybe_unused, enum download_kind kind __maybe_unused,
		       char **path __maybe_unused)
{
	return -ENOENT;
}
#endif

static int download_as(const struct build_id *bid, const char *id, enum download_kind kind,
		       char **path)
{
	bool is_hopeless = has_timed_out && !strchr(servers(), ' ');
	int err = is_hopeless ? -ETIME : ask_servers(id, kind, path);

	has_timed_out |= err == -ETIME;
	if (err || filename__has_build_id(*path, bid))
		return err;

	/* Remove the wrong file from the library's cache, which would else serve it for ever. */
	unlink(*path);
	free(*path);
	return -EBADMSG;
}

int download(const struct build_id *bid, enum download_kind kind, char **path)
{
	struct build_id_names names;
	int err = -ENOENT;

	build_id__names(bid, &names);
	for (int i = 0; i < names.nr && download__has_servers(); i++) {
		int ret = download_as(bid, names.name[i], kind, path);

		if (!ret)
			return 0;
		if (ret != -ENOENT)
			err = ret;
		if (ret == -ETIME)
			break;
	}
	return err;
}
