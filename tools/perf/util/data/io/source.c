// SPDX-License-Identifier: GPL-2.0
#include "source.h"

#include <errno.h>
#include <inttypes.h>

#include "problem.h"
#include "util/data/format/describe.h"

int data_span__teach(const struct data_span *span, struct data_recording *recording)
{
	struct data_record record = data_span__record(span);
	int err = 0;

	if (span->kind == DATA_SPAN_RECORD)
		err = data_recording__learn(recording, &record);
	else if (span->header.type == PERF_RECORD_HEADER_TRACING_DATA)
		err = data_recording__set_feature(recording, HEADER_TRACING_DATA, span->bytes,
						  span->size);
	if (err == -E2BIG)
		return data_fail(err, "%s: at offset %#" PRIx64 ": more than %u events",
				 data_input_name(span->path), span->offset, DATA_MAX_EVENTS);
	return err ? data_fail(err, "Can't describe the recording: %s", strerror(-err)) : 0;
}

int data_source__drain(struct data_source *source)
{
	struct data_span span;
	int ret;

	do {
		ret = data_source__next(source, &span);
	} while (ret > 0);
	return ret;
}
