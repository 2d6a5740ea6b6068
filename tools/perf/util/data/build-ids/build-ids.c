// SPDX-License-Identifier: GPL-2.0
#include "build-ids.h"

#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>

#include "hits.h"
#include "util/binaries/known-build-ids.h"
#include "util/data/io/files.h"
#include "util/data/stage/origin.h"
#include "util/data/stage/provenance.h"
#include "util/data/stage/stage.h"
#include "util/vdso.h"

struct data_build_ids {
	struct data_stage	stage;
	struct inject_ids	ids;
	struct inject_hits	hits;
	bool			finds_hits;
	/* Of a further pass over the input. The one that it was made on reports them. */
	struct data_problems	problems;
};

static struct data_build_ids *to_build_ids(struct data_stage *stage)
{
	return container_of(stage, struct data_build_ids, stage);
}

static int take_mapping(struct data_build_ids *self, struct data_span *span)
{
	const union perf_event *event = span->bytes;
	struct inject_mapping mapping;
	int err = inject_ids__add_mapping(&self->ids, event, &mapping);

	if (!err && self->finds_hits)
		err = inject_hits__record(&self->hits, event, &mapping);
	if (err)
		return err;

	event = inject_ids__rewrite(&self->ids, event, mapping.binary);
	if (event == span->bytes)
		return DATA_STAGE_PASS;
	err = data_stage__emit(&self->stage, event);
	return err ? err : DATA_STAGE_TAKEN;
}

/* Where the mappings get the IDs, no table is to come of the vdso's recorded ID alone. */
static bool stays_a_record(const struct data_build_ids *self, const char *path)
{
	return !inject_ids__fills_table(&self->ids) && is_vdso_map(path) &&
	       !known_build_ids__find(self->ids.known, path, /*pid=*/0);
}

static int build_ids__take(struct data_stage *stage, struct data_span *span)
{
	struct data_build_ids *self = to_build_ids(stage);
	int err;

	data_provenance__see(&self->ids.provenance, stage->source.recording, span);
	switch (span->header.type) {
	case PERF_RECORD_SAMPLE:
		if (!self->finds_hits)
			return DATA_STAGE_PASS;
		return inject_hits__samples(&self->hits, span->samples, span->nr_samples);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return take_mapping(self, span);
	case PERF_RECORD_HEADER_BUILD_ID:
		if (stays_a_record(self,
				   ((const union perf_event *)span->bytes)->build_id.filename))
			return DATA_STAGE_PASS;
		err = inject_ids__add_build_id(&self->ids, span->bytes);
		return err ? err : DATA_STAGE_TAKEN;
	case PERF_RECORD_FORK:
		err = inject_ids__add_fork(&self->ids, span->bytes);
		if (err)
			return err;
		break;
	case PERF_RECORD_AUXTRACE_INFO:
		/* AUX data is not decoded, so no mapping is known to be unused. */
		if (self->ids.style == BID_RWS__MMAP2_BUILDID_LAZY)
			self->ids.style = BID_RWS__MMAP2_BUILDID_ALL;
		break;
	case PERF_RECORD_AUXTRACE:
		inject_ids__hit_all(&self->ids);
		break;
	default:
		break;
	}
	return self->finds_hits ? inject_hits__record(&self->hits, span->bytes, NULL) : 0;
}

static int build_ids__finish(struct data_stage *stage)
{
	struct data_build_ids *self = to_build_ids(stage);
	int err;

	if (stage->end && !self->ids.to_pipe)
		return 0;

	err = self->finds_hits ? inject_hits__finish(&self->hits) : 0;
	if (err)
		return err;

	if (self->ids.is_guessing)
		inject_ids__check_guesses(&self->ids);
	return self->ids.guessed_wrong ? -EAGAIN : inject_ids__finish(&self->ids);
}

static void build_ids__exit(struct data_stage *stage)
{
	struct data_build_ids *self = to_build_ids(stage);

	inject_hits__exit(&self->hits);
	inject_ids__exit(&self->ids);
}

static struct data_source *new_pass(struct data_build_ids *self, struct data_files *files)
{
	self->problems = (struct data_problems) { .report = data_problems__report_fatal };
	return data_files__another_pass(files, &self->problems);
}

static int look_ahead(struct data_build_ids *self, struct data_files *files)
{
	struct data_source *ahead = new_pass(self, files);
	int err;

	files->is_skimmed = true;
	err = ahead ? inject_ids__look_ahead(&self->ids, ahead) : 0;
	files->is_skimmed = false;
	data_source__delete(ahead);
	return err;
}

static void prepare_finder(struct inject_ids *ids, const struct data_recording *recording,
			   const struct data_build_ids_options *options)
{
	data_provenance__init(&ids->provenance, recording, options->files);
	if (options->finder) {
		ids->finder = *options->finder;
		ids->provenance = *options->finder->provenance;
	} else if (options->files) {
		binary_finder__use_bundle(&ids->finder, options->files->folder);
	}
	ids->finder.provenance = &ids->provenance;
	ids->finder.asks_all_processes = true;
	/* A server can be asked only for a binary that has an ID already. */
	ids->finder.asks_servers = false;
}

/*
 * What perf record found in place is dated by the start, which an old header does not give.
 * The files for a table are judged only at the end, when the start is known.
 */
static bool can_judge_in_time(struct inject_ids *ids)
{
	struct provenance *provenance = &ids->provenance;

	return !ids->use_local || inject_ids__fills_table(ids) || provenance->reference.date ||
	       provenance->first_time || !provenance__is_here(provenance);
}

struct data_source *data_build_ids__new(struct data_source *input,
					const struct data_build_ids_options *options)
{
	/* What a stream has got can't be taken back, so it gets its IDs even after a failure. */
	static const struct data_stage_ops ops = {
		.take			= build_ids__take,
		.finish			= build_ids__finish,
		.finishes_after_error	= true,
		.exit			= build_ids__exit,
	};
	struct data_build_ids *self = data_stage__new(input, sizeof(*self), &ops);
	bool is_file = options->files && options->files->first.seekable;
	int err;

	if (!self)
		return NULL;

	inject_ids__init(&self->ids, &self->stage, options->known);
	self->ids.style = options->style;
	self->ids.use_local = options->use_local;
	self->ids.is_quiet = options->is_quiet;
	prepare_finder(&self->ids, input->recording, options);
	self->ids.to_pipe = options->to_pipe;
	self->finds_hits = options->finds_hits;
	self->ids.is_guessing = is_file && options->may_guess && can_judge_in_time(&self->ids);

	err = inject_hits__init(&self->hits, &self->ids);
	if (!err)
		err = inject_ids__take_table(&self->ids);
	if (!err && is_file && !self->ids.is_guessing)
		err = look_ahead(self, options->files);
	return data_stage__started(&self->stage, err);
}

int data_build_ids__start_again(struct data_source *source, struct data_files *files)
{
	struct data_build_ids *self = container_of(source, struct data_build_ids, stage.source);
	struct data_source *input = new_pass(self, files);

	if (!input)
		return -EINVAL;

	data_stage__restart(&self->stage, input);
	self->ids.guessed_wrong = false;
	/* The first pass has found them. */
	self->finds_hits = false;
	return inject_ids__take_table(&self->ids);
}

bool data_build_ids__passes_samples(const struct data_source *source)
{
	const struct data_build_ids *self = container_of(source, struct data_build_ids,
							 stage.source);

	return !self->finds_hits && !self->stage.queue.len;
}

struct inject_ids *data_build_ids__ids(struct data_source *source)
{
	return &container_of(source, struct data_build_ids, stage.source)->ids;
}
