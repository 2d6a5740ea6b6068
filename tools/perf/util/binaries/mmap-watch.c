// SPDX-License-Identifier: GPL-2.0
#include "mmap-watch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include <internal/evlist.h>
#include <linux/zalloc.h>
#include <perf/cpumap.h>
#include <perf/evlist.h>
#include <perf/evsel.h>
#include <perf/mmap.h>
#include <perf/threadmap.h>

#include "util/debug.h"
#include "util/evsel.h"

/* For each CPU: room for a few hundred records, within an ordinary user's locked memory. */
#define BUFFER_PAGES 8
/* The pause between two reads. Waking for every record would disturb a busy machine. */
#define PAUSE_MS 5

struct mmap_watch {
	struct perf_evlist	*evlist;
	mmap_watch_fn_t		fn;
	void			*arg;
	pthread_t		thread;
	/* Closing the writing end stops the thread. */
	int			stop[2];
};

static void read_buffers(struct mmap_watch *watch)
{
	union perf_event *event;
	struct perf_mmap *map;

	perf_evlist__for_each_mmap(watch->evlist, map, /*overwrite=*/false) {
		if (perf_mmap__read_init(map))
			continue;
		while ((event = perf_mmap__read_event(map))) {
			watch->fn(event, watch->arg);
			perf_mmap__consume(map);
		}
		perf_mmap__read_done(map);
	}
}

static void *watch_thread(void *arg)
{
	struct mmap_watch *watch = arg;
	struct pollfd stop = { .fd = watch->stop[0], .events = POLLIN, };

	/* Threads that share their root folder can't enter a mount namespace. */
	unshare(CLONE_FS);

	while (!poll(&stop, 1, PAUSE_MS)) {
		perf_evlist__poll(watch->evlist, -1);
		read_buffers(watch);
		perf_evlist__filter_pollfd(watch->evlist, POLLERR | POLLHUP);
	}
	return NULL;
}

/* There is a descriptor for each thread on each CPU, and the recording needs its own. */
static bool has_descriptors(const struct evsel *tracking)
{
	rlim_t needed = perf_cpu_map__nr(tracking->core.cpus);
	struct rlimit limit;

	needed *= perf_thread_map__nr(tracking->core.threads);
	return !getrlimit(RLIMIT_NOFILE, &limit) && needed <= limit.rlim_cur / 8;
}

static int open_event(struct mmap_watch *watch, const struct evsel *tracking)
{
	struct perf_event_attr attr = {
		.type		= PERF_TYPE_SOFTWARE,
		.config		= PERF_COUNT_SW_DUMMY,
		.size		= sizeof(attr),
		.inherit	= tracking->core.attr.inherit,
		.exclude_kernel	= 1,
		.exclude_hv	= 1,
		.mmap		= 1,
		.mmap2		= 1,
		.build_id	= tracking->core.attr.build_id,
		.watermark	= 1,
		.wakeup_watermark = 1,
	};
	struct perf_evsel *evsel = perf_evsel__new(&attr);
	int err;

	if (!evsel)
		return -ENOMEM;
	perf_evlist__add(watch->evlist, evsel);
	perf_evlist__set_maps(watch->evlist, tracking->core.cpus, tracking->core.threads);

	err = perf_evlist__open(watch->evlist);
	if (err)
		return err;
	return perf_evlist__mmap(watch->evlist, BUFFER_PAGES);
}

static int start_thread(struct mmap_watch *watch)
{
	sigset_t all, old;
	int err;

	if (pipe2(watch->stop, O_CLOEXEC))
		return -errno;
	err = perf_evlist__add_pollfd(watch->evlist, watch->stop[0], /*ptr=*/NULL, POLLIN,
				      fdarray_flag__nonfilterable);
	if (err >= 0) {
		/* Signals are for the thread that records. */
		sigfillset(&all);
		pthread_sigmask(SIG_SETMASK, &all, &old);
		err = -pthread_create(&watch->thread, NULL, watch_thread, watch);
		pthread_sigmask(SIG_SETMASK, &old, NULL);
	}
	if (err) {
		close(watch->stop[0]);
		close(watch->stop[1]);
	}
	return err;
}

struct mmap_watch *mmap_watch__start(const struct evsel *tracking, mmap_watch_fn_t fn, void *arg)
{
	struct mmap_watch *watch = zalloc(sizeof(*watch));
	int err = -EMFILE;

	if (!watch)
		return NULL;
	watch->fn = fn;
	watch->arg = arg;
	watch->evlist = perf_evlist__new();

	if (watch->evlist && has_descriptors(tracking))
		err = open_event(watch, tracking);
	if (!err)
		err = start_thread(watch);
	if (!err)
		return watch;

	pr_debug("Not watching for new mappings: error %d\n", err);
	perf_evlist__delete(watch->evlist);
	free(watch);
	return NULL;
}

void mmap_watch__stop(struct mmap_watch *watch)
{
	if (!watch)
		return;
	close(watch->stop[1]);
	pthread_join(watch->thread, NULL);
	close(watch->stop[0]);
	perf_evlist__delete(watch->evlist);
	free(watch);
}
