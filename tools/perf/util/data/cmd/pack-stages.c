// SPDX-License-Identifier: GPL-2.0
#include "pack-stages.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/data/format/fields.h"
#include "util/data/session/needs.h"
#include "util/data/stage/stage.h"
#include "util/event.h"

struct pack_stage {
	struct data_stage	stage;
	bool			*found_jitdump;
	const struct data_needs	*needs;
};

static int watch_for_jitdump(struct data_stage *stage, struct data_span *span)
{
	const union perf_event *event = span->bytes;
	const char *name = NULL;

	if (span->header.type == PERF_RECORD_MMAP)
		name = event->mmap.filename;
	else if (span->header.type == PERF_RECORD_MMAP2)
		name = event->mmap2.filename;

	if (name && is_jitdump_path(name))
		*container_of(stage, struct pack_stage, stage)->found_jitdump = true;
	return DATA_STAGE_PASS;
}

struct data_source *data_jitdump_watch__new(struct data_source *input, bool *found)
{
	static const struct data_stage_ops ops = { .take = watch_for_jitdump };
	struct pack_stage *self = data_stage__new(input, sizeof(*self), &ops);

	if (!self)
		return NULL;
	self->found_jitdump = found;
	return &self->stage.source;
}

static int refuse_aux(struct data_stage *stage, struct data_span *span)
{
	if (span->header.type != PERF_RECORD_AUXTRACE_INFO &&
	    span->header.type != PERF_RECORD_AUXTRACE)
		return DATA_STAGE_PASS;
	return data_fail(-EINVAL,
			 "%s: --names-only drops the code that its AUX data needs; run 'perf inject --itrace --strip' first",
			 stage->source.name);
}

struct data_source *data_no_aux__new(struct data_source *input)
{
	static const struct data_stage_ops ops = { .take = refuse_aux };
	struct data_stage *stage = data_stage__new(input, sizeof(*stage), &ops);

	return stage ? &stage->source : NULL;
}

static const struct binary_need *find_moved(const struct data_needs *needs,
					    const union perf_event *event)
{
	struct binary_identity identity;

	binary_identity__init(&identity, event);
	for (size_t i = 0; i < needs->nr && !identity.id.size; i++) {
		const struct binary_need *need = needs->list[i];

		if (need->nr_ahead && !strcmp(need->binary.place.path, data_mapping__path(event)) &&
		    !binary_identity__is_other_file(&need->binary.identity, &identity))
			return need;
	}
	return NULL;
}

static int move_mapping(struct data_stage *stage, struct data_span *span)
{
	const struct binary_need *need = NULL;
	char path[PATH_MAX];
	void *moved;
	int err;

	if (span->header.type == PERF_RECORD_MMAP || span->header.type == PERF_RECORD_MMAP2)
		need = find_moved(container_of(stage, struct pack_stage, stage)->needs,
				  span->bytes);
	if (!need)
		return DATA_STAGE_PASS;

	moved = malloc(PERF_SAMPLE_MAX_SIZE);
	if (!moved)
		return data_no_memory();
	binary_need__bundled_path(need, path);
	if (data_mapping__rename(moved, span->bytes, path))
		err = data_stage__emit(stage, moved);
	else
		err = data_fail(-E2BIG, "%s: a mapping has no room for another path",
				stage->source.name);
	free(moved);
	return err ? err : DATA_STAGE_TAKEN;
}

struct data_source *data_bundled_paths__new(struct data_source *input,
					    const struct data_needs *needs)
{
	static const struct data_stage_ops ops = { .take = move_mapping };
	struct pack_stage *self = data_stage__new(input, sizeof(*self), &ops);

	if (!self)
		return NULL;
	self->needs = needs;
	return &self->stage.source;
}
