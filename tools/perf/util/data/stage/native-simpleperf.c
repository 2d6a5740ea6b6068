// SPDX-License-Identifier: GPL-2.0
#include "native-simpleperf.h"

#include <errno.h>

#include "util/debug.h"

void native_simpleperf__init(struct native_simpleperf *self, struct data_stage *stage, bool warns)
{
	*self = (struct native_simpleperf) { .stage = stage, .warns = warns };
	data_table__init(&self->moved_ids, sizeof(u64));
}

void native_simpleperf__exit(struct native_simpleperf *self)
{
	data_table__clear(&self->moved_ids);
}

/* The rules have seen to it that each event named here has an ID that is its own. */
static int note_moved_ids(struct native_simpleperf *self, const struct data_record *record)
{
	const struct data_recording *in = self->stage->input->recording;
	struct simpleperf_id entry;

	for (size_t i = 0; in->nr_events > 1 && simpleperf__get_id(in, record, i, &entry); i++) {
		const struct data_event *event = in->events[entry.event];
		bool is_own = data_recording__find_event(in, entry.id) == event;
		u64 *id;

		if (is_own && !data_table__find(&self->moved_ids, entry.id, 0))
			continue;
		id = data_table__get(&self->moved_ids, entry.id, 0);
		if (!id)
			return -ENOMEM;
		*id = is_own ? entry.id : event->ids[0];
	}
	return DATA_STAGE_TAKEN;
}

/*
 * Stock perf stops at a record whose size is not a multiple of 8, and simpleperf at
 * one that has been padded. A record that is split always has such a piece.
 */
static bool is_in_the_way(const struct data_span *span)
{
	u32 type = span->header.type;

	return type == SIMPLEPERF_RECORD_SPLIT || type == SIMPLEPERF_RECORD_SPLIT_END ||
	       (data_layout__simpleperf_record(type) &&
		(span->payload_size || span->size % sizeof(u64)));
}

int native_simpleperf__take_record(struct native_simpleperf *self, const struct data_span *span)
{
	const struct data_recording *in = self->stage->input->recording;
	struct data_record record = data_span__record(span);

	/* The recording's description has taken in what these records say. */
	if (in->is_by_simpleperf ? simpleperf__holds_tracing_data(&self->split, &record, in) :
				   data_header__holds_tracing_data(&span->header))
		return DATA_STAGE_TAKEN;
	if (in->is_by_simpleperf && span->header.type == SIMPLEPERF_RECORD_EVENT_ID)
		return note_moved_ids(self, &record);
	if (!is_in_the_way(span))
		return DATA_STAGE_PASS;

	if (self->warns)
		pr_warning("Warning: %s: simpleperf's unaligned records, such as its copy of kallsyms, are left out\n",
			   self->stage->source.name);
	self->warns = false;
	return DATA_STAGE_TAKEN;
}

/* Put the sample that perf is to see into @room, unless that is @sample as it is. */
static bool rewrite(const struct native_simpleperf *self, const struct data_sample *sample,
		    void *room)
{
	size_t place = data_attr__id_place(&sample->event->attr, PERF_RECORD_SAMPLE);
	const u64 *moved = NULL;
	u64 id;

	if (place && self->moved_ids.first) {
		memcpy(&id, sample->record + place, sizeof(id));
		moved = data_table__find(&self->moved_ids, id, 0);
	}
	if (!moved && !(sample->size % sizeof(u64)))
		return false;

	/* A sample whose byte order has been changed is there already. */
	memmove(room, sample->record, sample->size);
	if (moved)
		memcpy(room + place, moved, sizeof(*moved));
	simpleperf__pad_stack(self->stage->source.recording, room);
	return true;
}

int native_simpleperf__take_samples(struct native_simpleperf *self, const struct data_span *run,
				    void *room)
{
	struct data_stage *stage = self->stage;
	size_t first = 0;

	if (!stage->input->recording->is_by_simpleperf)
		return DATA_STAGE_PASS;

	for (size_t i = 0; i < run->nr_samples; i++) {
		if (!rewrite(self, &run->samples[i], room))
			continue;
		data_stage__pass_samples(stage, run, first, i - first);
		data_stage__emit(stage, room);
		first = i + 1;
	}
	if (!first)
		return DATA_STAGE_PASS;

	data_stage__pass_samples(stage, run, first, run->nr_samples - first);
	return stage->err ? stage->err : DATA_STAGE_TAKEN;
}
