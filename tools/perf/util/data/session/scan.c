// SPDX-License-Identifier: GPL-2.0
#include "scan.h"

#include <linux/err.h>
#include <linux/kernel.h>

#include "util/build-id.h"
#include "util/data/io/problem.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/header.h"
#include "util/off_cpu.h"
#include "util/session.h"

static int process_sample(const struct perf_tool *tool, union perf_event *event,
			  struct perf_sample *sample, struct machine *machine)
{
	return map_hits__sample(container_of(tool, struct binary_scan, tool)->hits, event, sample,
				machine);
}

/* A fork copies all mappings of the parent, and only the samples have a use for that. */
static int process_fork(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine)
{
	if (tool->sample == process_event_sample_stub)
		return 0;
	return perf_event__process_fork(tool, event, sample, machine);
}

/* The sums of off-CPU time come last, when their threads may have ended. */
static int process_exit(const struct perf_tool *tool, union perf_event *event,
			struct perf_sample *sample, struct machine *machine)
{
	struct evlist *evlist = container_of(tool, struct binary_scan, tool)->session->evlist;

	if (evlist__find_evsel_by_str(evlist, OFFCPU_EVENT))
		return 0;
	return perf_event__process_exit(tool, event, sample, machine);
}

int binary_scan__open(struct binary_scan *scan, struct perf_data *data)
{
	struct perf_tool *tool = &scan->tool;
	struct perf_session *session;

	perf_tool__init(tool, /*ordered_events=*/true);
	tool->ordering_requires_timestamps = true;
	tool->dont_split_sample_group = true;
	tool->attr	= perf_event__process_attr;
	tool->feature	= perf_event__process_feature;
#ifdef HAVE_LIBTRACEEVENT
	tool->tracing_data = perf_event__process_tracing_data;
#endif
	tool->build_id	= perf_event__process_build_id;
	tool->id_index	= perf_event__process_id_index;
	tool->comm	= perf_event__process_comm;
	tool->fork	= process_fork;
	tool->exit	= process_exit;
	tool->mmap	= perf_event__process_mmap;
	tool->mmap2	= perf_event__process_mmap2;
	tool->ksymbol	= perf_event__process_ksymbol;
	tool->sample	= process_sample;

	scan->hits = map_hits__new();
	if (!scan->hits)
		return data_no_memory();
	session = perf_session__new(data, tool);
	scan->session = IS_ERR(session) ? NULL : session;
	return PTR_ERR_OR_ZERO(session);
}

void binary_scan__close(struct binary_scan *scan)
{
	perf_session__delete(scan->session);
	map_hits__delete(scan->hits);
}
