// SPDX-License-Identifier: GPL-2.0
#include "legacy.h"

#include <byteswap.h>
#include <errno.h>
#include <string.h>
#include <linux/string.h>
#include <perf/event.h>

#include "util/data.h"
#include "util/data/format/recording.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "util/sample.h"
#include "util/session.h"
#include "input.h"
#include "problems.h"

/*
 * Name a tracepoint after an event type of @size bytes.  Other events are
 * listed too, but by their config alone, which does not tell them apart.
 */
int evlist__name_tracepoint(struct evlist *evlist, const struct perf_trace_event_type *type,
			    size_t size)
{
	struct evsel *evsel;

	evlist__for_each_entry(evlist, evsel) {
		if (evsel->core.attr.type != PERF_TYPE_TRACEPOINT ||
		    evsel->core.attr.config != type->event_id || evsel->name)
			continue;

		evsel->name = strndup(type->name, size - offsetof(typeof(*type), name));
		if (!evsel->name)
			return -ENOMEM;
	}
	return 0;
}

/*
 * Before 2.6.34, perf asked for no ID in the samples of several events.  They
 * can still be parsed if all events lay them out alike.
 */
bool evlist__lacks_sample_ids(struct evlist *evlist)
{
	const struct perf_event_attr *first;
	struct evsel *evsel;

	if (evlist__nr_entries(evlist) < 2 || evlist__id_pos(evlist) >= 0)
		return false;

	first = &evlist__first(evlist)->core.attr;
	evlist__for_each_entry(evlist, evsel) {
		const struct perf_event_attr *attr = &evsel->core.attr;

		if (attr->sample_type != first->sample_type ||
		    attr->read_format != first->read_format ||
		    attr->branch_sample_type != first->branch_sample_type ||
		    attr->sample_regs_user != first->sample_regs_user ||
		    attr->sample_regs_intr != first->sample_regs_intr)
			return false;
	}
	return true;
}

/*
 * Choose the event for a sample that has no ID.  The raw data of a tracepoint
 * starts with its config, and that of other events is zero.
 */
void perf_session__attribute_sample(struct perf_session *session, struct perf_sample *sample)
{
	struct evsel *evsel, *found = NULL;
	unsigned int candidates = 0;
	u16 tracepoint = 0;

	if (sample->raw_size >= sizeof(tracepoint))
		memcpy(&tracepoint, sample->raw_data, sizeof(tracepoint));
	if (session->data->input && session_input__recorded(session->data->input)->foreign)
		tracepoint = bswap_16(tracepoint);

	evlist__for_each_entry(session->evlist, evsel) {
		const struct perf_event_attr *attr = &evsel->core.attr;

		if (sample->raw_data &&
		    tracepoint != (attr->type == PERF_TYPE_TRACEPOINT ? attr->config : 0))
			continue;

		if (!candidates++)
			found = evsel;
	}

	if (candidates != 1)
		pr_warning_once("%s: samples carry no event ID, so those of %u events are merged under the first\n",
				perf_session__input_name(session),
				candidates ?: (unsigned int)evlist__nr_entries(session->evlist));

	if (found) {
		evsel__put(sample->evsel);
		sample->evsel = evsel__get(found);
	}
}
