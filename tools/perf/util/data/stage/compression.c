// SPDX-License-Identifier: GPL-2.0
#include "compression.h"

#include <linux/kernel.h>

#include "stage.h"
#include "util/debug.h"

struct compression {
	struct data_stage	stage;
	bool			compresses;
};

static int compression__take(struct data_stage *stage, struct data_span *span)
{
	struct compression *compression = container_of(stage, struct compression, stage);

	/* A decoder seeks to the kernel's AUX records, and can't do that inside a container. */
	if (compression->compresses && span->header.type == PERF_RECORD_AUXTRACE_INFO)
		pr_warning("Warning: %s has AUX data, which an older perf may not decode once it is compressed\n",
			   stage->source.name);

	return data_header__is_container(&span->header) ? DATA_STAGE_TAKEN : DATA_STAGE_PASS;
}

static int compression__finish(struct data_stage *stage)
{
	if (!container_of(stage, struct compression, stage)->compresses)
		data_recording__clear_feature(stage->source.recording, HEADER_COMPRESSED);
	return 0;
}

struct data_source *data_compression__new(struct data_source *input, bool compresses)
{
	static const struct data_stage_ops ops = {
		.take	= compression__take,
		.finish	= compression__finish,
	};
	const struct perf_event_header first = { PERF_RECORD_COMPRESSED2, 0, sizeof(first) };
	struct compression *compression = data_stage__new(input, sizeof(*compression), &ops);
	int err = 0;

	if (!compression)
		return NULL;

	compression->compresses = compresses;
	if (compresses)
		err = data_stage__emit(&compression->stage, &first);
	return data_stage__started(&compression->stage, err);
}
