// SPDX-License-Identifier: GPL-2.0
#include "session-pipe.h"

#include <byteswap.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "data.h"
#include "evlist.h"
#include "session.h"

/**
 * perf_session__skip_payload - step over the bytes that follow a record
 *
 * In a file the reader does that, given the return value.  In a pipe they have
 * to be read, or they are taken for the next record.
 *
 * Return: @size, -EBADMSG if the input ends first, or another error.
 */
s64 perf_session__skip_payload(struct perf_session *session, u64 size)
{
	char buf[BUFSIZ];

	if (!perf_data__is_pipe(session->data))
		return size;

	for (u64 left = size; left; ) {
		ssize_t n = perf_data__read(session->data, buf, min_t(u64, left, sizeof(buf)));

		if (n <= 0)
			return n ? -errno : -EBADMSG;
		left -= n;
	}
	return size;
}

/*
 * From 4.14 to 4.16, perf sent the features before the attrs.  Keep a copy of
 * @event, of which only the header is swapped, if it needs the attrs.
 *
 * Return: 1 if it was kept, 0 if not, or -ENOMEM.
 */
int held_features__hold(struct held_features *held, struct perf_session *session,
			const union perf_event *event, u64 offset)
{
	u64 feat;

	if (event->header.type != PERF_RECORD_HEADER_FEATURE ||
	    event->header.size < sizeof(event->feat) ||
	    evlist__nr_entries(session->evlist) || held->nr == ARRAY_SIZE(held->records))
		return 0;

	feat = session->header.needs_swap ? bswap_64(event->feat.feat_id) : event->feat.feat_id;
	if (feat != HEADER_EVENT_DESC && feat != HEADER_GROUP_DESC)
		return 0;

	held->records[held->nr] = memdup(event, event->header.size);
	if (!held->records[held->nr])
		return -ENOMEM;

	held->offsets[held->nr++] = offset;
	return 1;
}

void held_features__free(struct held_features *held)
{
	while (held->nr)
		free(held->records[--held->nr]);
}
