// SPDX-License-Identifier: GPL-2.0
#include "jit-wait.h"

#include <stdio.h>
#include <sys/stat.h>

#include "util/binaries/jit-memory.h"
#include "util/binaries/provenance.h"
#include "util/binaries/running.h"
#include "util/data/io/source.h"
#include "util/event.h"
#include "util/intlist.h"

static bool gives_jit_memory(struct intlist *pids, const union perf_event *event)
{
	if (event->header.type == PERF_RECORD_FORK)
		return pids && intlist__has_entry(pids, event->fork.ppid);
	return event->header.type == PERF_RECORD_MMAP2 && mapping__is_jit_memory(event);
}

void jit_wait__see(struct intlist **pids, const struct data_span *span)
{
	const union perf_event *event = span->bytes;

	if (span->kind != DATA_SPAN_RECORD || !gives_jit_memory(*pids, event))
		return;

	*pids = *pids ?: intlist__new(NULL);
	if (*pids)
		intlist__findnew(*pids, event->header.type == PERF_RECORD_FORK ? event->fork.pid :
										 event->mmap2.pid);
}

bool jit_wait__is_needed(struct intlist *pids, struct provenance *provenance)
{
	struct int_node *node, *next;
	char path[64];
	struct stat st;

	if (!pids || !provenance__is_here(provenance))
		return false;

	intlist__for_each_entry_safe(node, next, pids) {
		if (process__start_date(node->i))
			continue;
		snprintf(path, sizeof(path), "/tmp/perf-%lu.map", node->i);
		if (!stat(path, &st) &&
		    timespec__ns(st.st_mtim) > provenance__end_date(provenance, /*born=*/0))
			return true;
		intlist__remove(pids, node);
	}
	return false;
}
