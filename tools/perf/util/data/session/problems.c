// SPDX-License-Identifier: GPL-2.0
#include "problems.h"

#include <inttypes.h>
#include <string.h>
#include <linux/kernel.h>

#include "input.h"
#include "util/data.h"
#include "util/data/format/layout-simpleperf.h"
#include "util/data/io/problem.h"
#include "util/debug.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/session.h"

const char *perf_session__input_name(const struct perf_session *session)
{
	return data_input_name(session->data ? session_input__path(session->data) : "-");
}

static void skipped_types__add(struct skipped_types *skipped, u32 type)
{
	skipped->count++;

	for (unsigned int i = 0; i < skipped->nr_types; i++) {
		if (skipped->types[i] == type)
			return;
	}

	if (skipped->nr_types < ARRAY_SIZE(skipped->types))
		skipped->types[skipped->nr_types++] = type;
	else
		skipped->more_types = true;
}

static void skipped_types__warn(struct skipped_types *skipped, const char *name, const char *what)
{
	char list[ARRAY_SIZE(skipped->types) * sizeof(", 4294967295")];
	size_t len = 0;

	if (!skipped->count)
		return;

	for (unsigned int i = 0; i < skipped->nr_types; i++)
		len += scnprintf(list + len, sizeof(list) - len, "%s%u", i ? ", " : "",
				 skipped->types[i]);

	ui__warning("%s: skipped %" PRIu64
		    " %s%s of unknown type %s%s, probably from a newer kernel or perf\n",
		    name, skipped->count, what, skipped->count == 1 ? "" : "s", list,
		    skipped->more_types ? " and others" : "");
	memset(skipped, 0, sizeof(*skipped));
}

void perf_session__skip_record(struct perf_session *session, u32 type)
{
	/* No perf can use simpleperf's own records, so don't report them as unknown. */
	if (!data_layout__simpleperf_record(type))
		skipped_types__add(&session->problems->records, type);
}

void perf_session__skip_feature(struct perf_session *session, u32 feat)
{
	if (!data_layout__simpleperf_feature(feat))
		skipped_types__add(&session->problems->features, feat);
}

void perf_session__warn_skipped(const struct perf_session *session)
{
	const char *name = perf_session__input_name(session);

	skipped_types__warn(&session->problems->features, name, "feature");
	skipped_types__warn(&session->problems->records, name, "record");
}

bool perf_session__has_trace_formats(struct perf_session *session __maybe_unused)
{
#ifdef HAVE_LIBTRACEEVENT
	struct evsel *evsel;

	/* In a pipe, the formats may be yet to come. */
	if (perf_data__is_pipe(session->data))
		return true;

	evlist__for_each_entry(session->evlist, evsel) {
		if (evsel->core.attr.type == PERF_TYPE_TRACEPOINT && !evsel__tp_format(evsel))
			return false;
	}
#endif
	return true;
}
