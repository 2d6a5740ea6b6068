// SPDX-License-Identifier: GPL-2.0
/* The events of a merge: which are the same, how a record says which it is of, and their IDs. */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "plan.h"
#include "util/data/format/describe.h"
#include "util/debug.h"

#define ID_FIELDS	(PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER)

/* An event of an input, as it would be in the result */
struct candidate {
	struct perf_event_attr	attr;
	struct merge_event	event;
	/* If it leads a group: the name as the feature has it, and the number of members */
	struct data_text	group_name;
	u32			group_size;
};

/* Hash what is measured and how a sample is laid out. Other settings may differ. */
static u64 identity_of(const struct data_event *event, const struct perf_event_attr *attr,
		       const char *name)
{
	const void *newer = event->recorded.bytes + sizeof(*attr);
	size_t newer_size = event->recorded.size - min(event->recorded.size, sizeof(*attr));
	u64 fields = attr->sample_type & ~(u64)ID_FIELDS;
	bool has_period = fields & PERF_SAMPLE_PERIOD, has_counts = fields & PERF_SAMPLE_READ;
	const u64 what[] = {
		/* Each machine numbers its PMUs as it finds them. */
		attr->type >= PERF_TYPE_MAX && name ? PERF_TYPE_MAX : attr->type,
		attr->config, attr->config1, attr->config2, attr->config3, attr->bp_type,
		attr->exclude_user, attr->exclude_kernel, fields,
		has_period ? 0 : attr->sample_period, !has_period && attr->freq,
		has_counts || attr->inherit_stat ? attr->read_format : 0,
		has_counts && attr->inherit,
		attr->branch_sample_type, attr->sample_regs_user, attr->sample_regs_intr,
	};
	u64 hash = data_hash(0, what, sizeof(what));

	return memchr_inv(newer, 0, newer_size) ? data_hash(hash, newer, newer_size) : hash;
}

/* The members of a group are the same only as those of a group that is the same. */
static void bind_group(struct candidate *members, u32 nr)
{
	u64 hash = 0;

	for (u32 i = 0; i < nr; i++) {
		hash = data_hash(hash, &members[i].event.identity, sizeof(u64));
		hash = data_hash__string(hash, members[i].event.name);
	}
	for (u32 i = 0; i < nr; i++)
		members[i].event.identity = data_hash(hash, &i, sizeof(i));
	members->group_size = nr;
}

static void bind_groups(struct candidate *candidates, const struct data_recording *recording)
{
	const struct data_blob *desc = &recording->features[HEADER_GROUP_DESC];
	const void *at = desc->bytes + sizeof(u32);
	size_t next = 0;

	/* The reader has checked the sizes, but not the numbers. */
	for (u32 nr = desc->size ? data_field__u32(desc->bytes) : 0; nr; nr--) {
		struct data_text name = { at, sizeof(u32) + data_field__u32(at) };
		u32 leader = data_field__u32(at + name.size);
		u32 size = data_field__u32(at + name.size + sizeof(u32));

		at += name.size + 2 * sizeof(u32);
		if (!size || leader < next || (u64)leader + size > recording->nr_events)
			continue;
		candidates[leader].group_name = name;
		bind_group(&candidates[leader], size);
		next = leader + size;
	}
}

static bool is_same(const struct merge_event *event, const struct merge_event *other,
		    const struct merge_input *input)
{
	return event->identity == other->identity && event->taken_by != input->index + 1 &&
	       (!event->name || !other->name || !strcmp(event->name, other->name));
}

/* Return the index of the event that @wanted is, or else the number of events. */
static size_t find(const struct data_merge *merge, const struct merge_input *input,
		   const struct merge_event *wanted, size_t likely_index)
{
	size_t nr = merge->recording.nr_events, i = 0;

	if (likely_index < nr && is_same(&merge->events[likely_index], wanted, input))
		return likely_index;
	while (i < nr && !is_same(&merge->events[i], wanted, input))
		i++;
	return i;
}

static void warn_of_namesake(const struct data_merge *merge, const struct merge_input *input,
			     const char *name)
{
	char quote[DATA_QUOTE_SIZE];

	for (size_t i = 0; name && i < merge->recording.nr_events; i++) {
		const struct merge_event *event = &merge->events[i];

		if (event->taken_by <= input->index && event->name && !strcmp(event->name, name)) {
			pr_warning("Warning: %s: %s was recorded with other options than before, so it stays an event of its own\n",
				   input->name, data_quote(quote, name, strlen(name)));
			return;
		}
	}
}

/* Returns 0 or -ENOMEM. */
static int append(struct data_merge *merge, const struct data_event *recorded,
		  const struct candidate *candidate)
{
	const u32 group[] = { merge->recording.nr_events, candidate->group_size };
	size_t index = merge->recording.nr_events;
	struct merge_event *events = reallocarray(merge->events, index + 1, sizeof(*events));
	struct data_event *event;

	if (!events)
		return -ENOMEM;
	merge->events = events;
	events[index] = candidate->event;
	events[index].name = NULL;
	events[index].ids = (struct strbuf)STRBUF_INIT;

	event = data_recording__add_event(&merge->recording, recorded->recorded.bytes,
					  recorded->recorded.size, NULL, 0);
	if (!event)
		return -ENOMEM;
	event->attr = candidate->attr;
	if (!candidate->group_size)
		return 0;

	merge->nr_groups++;
	if (strbuf_add(&merge->groups, candidate->group_name.start, candidate->group_name.size))
		return -ENOMEM;
	return strbuf_add(&merge->groups, group, sizeof(group));
}

static int place(struct data_merge *merge, struct merge_input *input,
		 const struct data_event *recorded, const struct candidate *candidate)
{
	struct merge_member *member = &input->members[recorded->index];
	const char *name = candidate->event.name;
	struct perf_event_attr *attr;
	struct merge_event *event;

	member->index = find(merge, input, &candidate->event, recorded->index);
	if (member->index == DATA_MAX_EVENTS)
		return data_fail(-E2BIG, "%s: too many different events; merge fewer inputs",
				 input->name);
	if (member->index == merge->recording.nr_events) {
		/* A dummy event has no samples, so a second one needs no warning. */
		if (recorded->attr.type != PERF_TYPE_SOFTWARE ||
		    recorded->attr.config != PERF_COUNT_SW_DUMMY)
			warn_of_namesake(merge, input, name);
		if (append(merge, recorded, candidate))
			return data_no_memory();
	}

	attr = &merge->recording.events[member->index]->attr;
	attr->defer_callchain |= recorded->attr.defer_callchain;
	merge->adds_identifiers |= !!((attr->sample_type ^ recorded->attr.sample_type) & ID_FIELDS);
	merge->adds_trailers |= recorded->attr.sample_id_all !=
				merge->recording.events[0]->attr.sample_id_all;

	event = &merge->events[member->index];
	event->taken_by = input->index + 1;
	if (name && !event->name)
		event->name = strdup(name);

	member->places = data_attr__places(&recorded->attr);
	member->has_new_config = candidate->attr.config != recorded->attr.config;
	member->nr_ids = recorded->nr_ids;
	member->ids = memdup(recorded->ids, (recorded->nr_ids + 1) * sizeof(u64));
	return member->ids && (event->name || !name) ? 0 : data_no_memory();
}

static int nominate(struct data_merge *merge, const struct merge_input *input,
		    const struct data_recording *recording, char **names,
		    struct candidate *candidates)
{
	struct data_tracing tracing;
	int err = data_tracing__parse(&tracing, &recording->features[HEADER_TRACING_DATA]);

	if (err)
		data_no_memory();
	for (size_t i = 0; !err && i < recording->nr_events; i++) {
		struct perf_event_attr *attr = &candidates[i].attr;
		struct merge_event *event = &candidates[i].event;

		*attr = recording->events[i]->attr;
		if (data_attr__is_off_cpu(attr, names[i]))
			*event = (struct merge_event) {
				.raw_pids = { 0, sizeof(u32) }, .nr_raw_pids = 2,
				.is_off_cpu = true,
			};
		if (attr->type == PERF_TYPE_TRACEPOINT)
			err = merge_tracing__add(merge, input, &tracing, attr, names[i], event);
		event->name = names[i];
		event->identity = identity_of(recording->events[i], attr, names[i]);
	}
	data_tracing__exit(&tracing);
	if (!err)
		bind_groups(candidates, recording);
	return err;
}

int merge_events__add(struct data_merge *merge, struct merge_input *input,
		      const struct data_recording *recording, char **names)
{
	struct candidate *candidates = calloc(recording->nr_events + 1, sizeof(*candidates));
	int err;

	input->members = calloc(recording->nr_events + 1, sizeof(*input->members));
	if (!candidates || !input->members) {
		free(candidates);
		return data_no_memory();
	}

	input->nr_members = recording->nr_events;
	err = nominate(merge, input, recording, names, candidates);
	for (size_t i = 0; !err && i < recording->nr_events; i++)
		err = place(merge, input, recording->events[i], &candidates[i]);
	free(candidates);
	return err;
}

/* A reader looks for the ID where the first event has it. */
static bool have_ids_in_one_place(const struct data_recording *recording, u32 type)
{
	size_t place = data_attr__id_place(&recording->events[0]->attr, type);

	for (size_t i = 1; i < recording->nr_events; i++) {
		if (data_attr__id_place(&recording->events[i]->attr, type) != place)
			return false;
	}
	return place || type != PERF_RECORD_SAMPLE || recording->nr_events == 1;
}

static int settle_layout(struct data_merge *merge)
{
	struct data_recording *recording = &merge->recording;

	for (size_t i = 0; i < recording->nr_events; i++)
		recording->events[i]->attr.sample_id_all |= merge->adds_trailers;
	merge->adds_identifiers |= !have_ids_in_one_place(recording, PERF_RECORD_SAMPLE) ||
				   !have_ids_in_one_place(recording, PERF_RECORD_COMM);

	for (size_t i = 0; i < recording->nr_events; i++) {
		struct perf_event_attr *attr = &recording->events[i]->attr;

		if (merge->adds_identifiers)
			attr->sample_type = (attr->sample_type & ~(u64)ID_FIELDS) |
					    PERF_SAMPLE_IDENTIFIER;
		merge->events[i].places = data_attr__places(attr);
		if (data_event__store_attr(recording->events[i]))
			return data_no_memory();
	}
	return 0;
}

/* A reader keeps the last count for each ID, so counts that start again need new IDs. */
static bool goes_on_counting(const struct merge_input *input, const struct merge_input *before)
{
	struct data_table_row *row;

	data_table__for_each(&input->counters, row) {
		const struct merge_counter *now = (const void *)row->value, *earlier;

		earlier = data_table__find(&before->counters, row->key, row->subkey);
		if (!input->is_uncut || !before->is_uncut ||
		    (earlier && now->first <= earlier->last))
			return false;
	}
	return true;
}

static void settle_id_spaces(struct data_merge *merge)
{
	for (size_t i = 0; i < merge->nr_inputs; i++) {
		struct merge_input *input = merge->order[i], **before = &merge->order[i];

		input->id_space = i;
		if (input->starts_run)
			continue;
		do {
			before--;
		} while ((*before)->run != input->run);
		if (goes_on_counting(input, *before))
			input->id_space = (*before)->id_space;
	}
}

struct id_pool {
	struct data_table	taken;
	u64			last_new;
};

/*
 * Return what @id of @member becomes, or 0 after a message. It stays as it is if it
 * can. An event that has no ID gets one under the @key that stands for it.
 */
static u64 assign_id(struct data_merge *merge, struct id_pool *pool, struct merge_input *input,
		     const struct merge_member *member, u64 id, u64 key)
{
	u64 *assigned = data_table__get(&merge->new_ids, key, input->id_space), new_id = id;
	int ret;

	if (!assigned)
		return 0;
	if (!*assigned) {
		ret = id ? data_table__add(&pool->taken, id, 0) : 0;
		while (!ret) {
			new_id = ++pool->last_new;
			ret = data_table__add(&pool->taken, new_id, 0);
		}
		if (ret < 0)
			return 0;
		if (strbuf_add(&merge->events[member->index].ids, &new_id, sizeof(new_id))) {
			data_no_memory();
			return 0;
		}
		*assigned = new_id;
	}
	input->has_new_ids |= *assigned != id;
	return *assigned;
}

static int assign_ids(struct data_merge *merge, struct id_pool *pool, struct merge_input *input)
{
	for (size_t i = 0; i < input->nr_members; i++) {
		struct merge_member *member = &input->members[i];

		/* End with the first ID again, or with 0 if there is none, as the default. */
		for (size_t at = 0; at <= member->nr_ids; at++) {
			u64 id = member->ids[at < member->nr_ids ? at : 0];

			member->default_id = assign_id(merge, pool, input, member, id,
						       id ? id : ~(u64)i);
			if (!member->default_id)
				return -ENOMEM;
		}
	}
	return 0;
}

/* Returns 0 or -ENOMEM. */
static int describe(struct data_merge *merge)
{
	struct data_recording *recording = &merge->recording;
	const char **names = calloc(recording->nr_events, sizeof(*names));
	struct strbuf groups = STRBUF_INIT;
	int err = names ? 0 : -ENOMEM;

	for (size_t i = 0; !err && i < recording->nr_events; i++) {
		struct data_event *event = recording->events[i];
		struct strbuf *ids = &merge->events[i].ids;

		names[i] = merge->events[i].name;
		free(event->ids);
		event->nr_ids = ids->len / sizeof(u64);
		event->ids = (void *)strbuf_detach(ids, NULL);
	}
	if (!err)
		err = data_recording__describe(recording, names);

	data_recording__clear_feature(recording, HEADER_GROUP_DESC);
	if (!err && merge->nr_groups &&
	    (strbuf_add(&groups, &merge->nr_groups, sizeof(merge->nr_groups)) ||
	     strbuf_add(&groups, merge->groups.buf, merge->groups.len) ||
	     data_recording__set_feature(recording, HEADER_GROUP_DESC, groups.buf, groups.len)))
		err = -ENOMEM;
	strbuf_release(&groups);
	free(names);
	return err;
}

int merge_events__settle(struct data_merge *merge)
{
	struct id_pool pool = {};
	int err = settle_layout(merge);

	settle_id_spaces(merge);
	data_table__init(&pool.taken, 0);
	for (size_t i = 0; !err && i < merge->nr_inputs; i++)
		err = assign_ids(merge, &pool, &merge->inputs[i]);
	data_table__clear(&pool.taken);

	if (!err && describe(merge))
		err = data_no_memory();
	return err;
}

void merge_events__exit(struct data_merge *merge)
{
	for (size_t i = 0; i < merge->recording.nr_events; i++) {
		free(merge->events[i].name);
		strbuf_release(&merge->events[i].ids);
	}
	for (size_t i = 0; i < merge->nr_inputs; i++) {
		struct merge_input *input = &merge->inputs[i];

		while (input->nr_members)
			free(input->members[--input->nr_members].ids);
		free(input->members);
	}
	free(merge->events);
	strbuf_release(&merge->groups);
	data_table__clear(&merge->new_ids);
}
