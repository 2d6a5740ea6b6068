// SPDX-License-Identifier: GPL-2.0
/* The walk over a record, whose tables depend on its type and on its event. */
#include <linux/bitops.h>
#include <linux/kernel.h>
#include <perf/event.h>

#include "record.h"
#include "walk-steps.h"

static void plan_sample(struct data_walk *walk)
{
	struct data_sample_plan *plan = &walk->plan;

	*plan = (struct data_sample_plan) {};
	for (int row = 0; data_layout__sample[row].kind != DATA_END; row++) {
		const struct data_field *field = &data_layout__sample[row];

		if (!holds(walk, &field->when))
			continue;
		if (plan->rows == plan->fixed_rows && field->size.fixed && !field->is_array) {
			plan->fixed_rows |= 1ULL << row;
			if (field->sets || field->max)
				plan->read_rows |= 1ULL << row;
			plan->offsets[row] = plan->fixed_size;
			plan->fixed_size += field->size.fixed;
		}
		plan->rows |= 1ULL << row;
	}
}

static noinline void plan_event(struct data_walk *walk, const struct data_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	walk->planned_event = event;
	walk->vars[DATA_VAR_READ_FORMAT] = attr->read_format;
	walk->vars[DATA_VAR_BRANCH_TYPE] = attr->branch_sample_type;
	walk->vars[DATA_VAR_NR_USER_REGS] = hweight64(attr->sample_regs_user);
	walk->vars[DATA_VAR_NR_INTR_REGS] = hweight64(attr->sample_regs_intr);
	if (walk->vars[DATA_VAR_SAMPLE_TYPE] == attr->sample_type)
		return;

	walk->vars[DATA_VAR_SAMPLE_TYPE] = attr->sample_type;
	plan_sample(walk);
}

/* If the ID is unknown, use the first event's layout. All usually have the same one. */
static void choose_event(struct data_walk *walk, const void *record, u32 type, size_t size)
{
	const struct data_recording *recording = walk->recording;
	const struct data_event *event = recording->events[0];

	if (recording->nr_events > 1)
		event = data_recording__event_of(recording, record, type, size, walk->foreign);
	walk->event = event;
	if (unlikely(!event)) {
		data_walk__flaw(walk, DATA_FLAW_UNKNOWN_ID, NULL, 0);
		event = recording->events[0];
	}
	if (event != walk->planned_event)
		plan_event(walk, event);
}

static __always_inline int walk_sample_rows(struct data_walk *walk)
{
	const struct data_sample_plan *plan = &walk->plan;
	u64 rows = plan->rows;

	/* Without a visitor, the fixed fields need only one bounds check and a few reads. */
	if (!walk->visitor && plan->fixed_size <= left(walk)) {
		for (u64 read = plan->read_rows; read; read &= read - 1) {
			int row = __builtin_ctzll(read);
			const struct data_field *field = &data_layout__sample[row];

			take_int(walk, field,
				 read_int(walk, walk->pos + plan->offsets[row], field->size.fixed));
		}
		walk->pos += plan->fixed_size;
		rows &= ~plan->fixed_rows;
	}

	for (; rows; rows &= rows - 1) {
		if (walk_field(walk, &data_layout__sample[__builtin_ctzll(rows)]))
			return -EINVAL;
	}
	return 0;
}

/* Return whether the sample has just the right size for this layout of the branch stack. */
static bool sample_fits(const struct data_walk *walk, u64 branch_type, bool no_branches)
{
	struct data_walk trial = *walk;

	trial.visitor = NULL;
	trial.vars[DATA_VAR_BRANCH_TYPE] = branch_type;
	trial.vars[DATA_VAR_NO_BRANCHES] = no_branches;
	return !walk_sample_rows(&trial) && !left(&trial);
}

/*
 * Only its size tells whether a sample has branch counters, as a group's leader
 * does if any member asks for them, and whether an empty stack has its hw_idx.
 */
static noinline void infer_branch_layout(struct data_walk *walk)
{
	u64 type = walk->planned_event->attr.branch_sample_type;
	u64 with_counters = type | PERF_SAMPLE_BRANCH_COUNTERS;

	walk->vars[DATA_VAR_BRANCH_TYPE] = type;
	walk->vars[DATA_VAR_NO_BRANCHES] = false;
	if (walk->recording->has_branch_counters && sample_fits(walk, with_counters, false))
		walk->vars[DATA_VAR_BRANCH_TYPE] = with_counters;
	else if ((type & PERF_SAMPLE_BRANCH_HW_INDEX) && !sample_fits(walk, type, false))
		walk->vars[DATA_VAR_NO_BRANCHES] = sample_fits(walk, type, true);
}

/* Return whether a newer kernel may have put fields that we don't know in @event's samples. */
static bool is_newer(const struct data_event *event)
{
	const struct data_blob *attr = &event->recorded;

	return event->attr.sample_type >= PERF_SAMPLE_MAX ||
	       event->attr.read_format >= PERF_FORMAT_MAX ||
	       event->attr.branch_sample_type >= PERF_SAMPLE_BRANCH_MAX ||
	       data_layout__attr_is_newer(attr->bytes, attr->size);
}

static int walk_sample(struct data_walk *walk)
{
	if (unlikely(walk->vars[DATA_VAR_SAMPLE_TYPE] & PERF_SAMPLE_BRANCH_STACK))
		infer_branch_layout(walk);
	if (unlikely(walk_sample_rows(walk))) {
		if (walk->flaw != DATA_FLAW_TOO_NEW)
			return -EINVAL;
		walk->flaw = walk->event ? DATA_FLAW_NONE : DATA_FLAW_UNKNOWN_ID;
		data_walk__surplus(walk, DATA_UNKNOWN_REGS_ABI);
		return 0;
	}

	if (unlikely(left(walk))) {
		if (!is_newer(walk->planned_event))
			data_walk__flaw(walk, DATA_FLAW_SURPLUS, NULL, left(walk));
		data_walk__surplus(walk, DATA_UNKNOWN_TAIL);
	}
	return 0;
}

/* Find the real end of a record that may be oversized, as evsel__event_size() does. */
static size_t written_size(const struct data_walk *walk, const struct data_layout *layout,
			   const u8 *record, u32 type)
{
	const struct data_recording *recording = walk->recording;
	size_t size = walk->end - record, body;
	const struct data_event *event;
	struct data_walk trial = *walk;

	trial.visitor = NULL;
	if (!recording->events[0]->attr.sample_id_all || data_walk__table(&trial, layout->fields))
		return size;

	body = PERF_ALIGN(trial.pos - record, sizeof(u64));
	event = data_recording__event_of(recording, record, type, size, walk->foreign);
	if (event && body + data_attr__trailer_size(&event->attr) == size)
		return size;
	return min(size, body + data_attr__trailer_size(&recording->events[0]->attr));
}

static noinline int walk_side_band(struct data_walk *walk, const struct data_layout *layout,
				   const u8 *record, u32 type)
{
	const u8 *end = walk->end;
	size_t trailer;
	int err;

	if (layout->may_be_oversized)
		end = record + written_size(walk, layout, record, type);
	choose_event(walk, record, type, end - record);

	trailer = data_attr__trailer_size(&walk->planned_event->attr);
	if (trailer > (size_t)(end - walk->pos))
		return data_walk__flaw(walk, DATA_FLAW_OVERRUN, "sample_id", trailer);

	walk->end = end - trailer;
	err = walk_all(walk, layout->fields, DATA_UNKNOWN_TAIL);
	if (err || !trailer)
		return err;

	walk->end = end;
	open_scope(walk, "sample_id", false);
	err = data_walk__table(walk, data_layout__sample_id);
	close_scope(walk, false);
	return err;
}

static noinline int walk_other(struct data_walk *walk, const u8 *record, u32 type)
{
	const struct data_layout *layout = data_layout__record(type);

	if (!layout)
		return data_walk__unknown(walk, DATA_UNKNOWN_RECORD);
	if (type == PERF_RECORD_SAMPLE)
		return data_walk__flaw(walk, DATA_FLAW_NO_EVENT, NULL, 0);

	walk->unknown |= layout->unknown;
	walk->vars[DATA_VAR_MISC] =
		read_int(walk, record + offsetof(struct perf_event_header, misc), sizeof(u16));
	if (type < PERF_RECORD_USER_TYPE_START && walk->recording->nr_events)
		return walk_side_band(walk, layout, record, type);
	if (type != PERF_RECORD_HEADER_FEATURE)
		return walk_all(walk, layout->fields, DATA_UNKNOWN_TAIL);

	if (data_walk__table(walk, layout->fields))
		return -EINVAL;
	/* An empty one marks the end of the features, whatever its number. */
	if (!left(walk))
		return 0;

	open_scope(walk, data_layout__feature_name(walk->vars[DATA_VAR_TAG]) ?: "UNKNOWN", false);
	data_walk__rest_as_feature(walk, walk->vars[DATA_VAR_TAG]);
	close_scope(walk, false);
	return walk->flaw >= DATA_FLAW_OVERRUN ? -EINVAL : 0;
}

int data_walk__record(struct data_walk *walk, const void *record)
{
	struct perf_event_header header = data_header__read(record, walk->foreign);

	begin(walk, record, header.size);
	if (unlikely(header.size < sizeof(header)))
		return data_walk__flaw(walk, DATA_FLAW_OVERRUN, "header", sizeof(header));
	walk->pos += sizeof(header);

	if (header.type != PERF_RECORD_SAMPLE || !walk->recording->nr_events)
		return walk_other(walk, record, header.type);

	choose_event(walk, record, header.type, header.size);
	return walk_sample(walk);
}

bool data_walk__is_exact_record(struct data_walk *walk, const void *record)
{
	struct perf_event_header header = data_header__read(record, walk->foreign);

	if (!data_layout__record(header.type))
		return false;
	if (header.type < PERF_RECORD_USER_TYPE_START &&
	    (header.size % sizeof(u64) || header.misc & DATA_UNUSED_MISC_BITS ||
	     (header.misc & PERF_RECORD_MISC_CPUMODE_MASK) > PERF_RECORD_MISC_GUEST_USER))
		return false;
	if (data_walk__record(walk, record) || walk->flaw || data_walk__unknown_abi(walk))
		return false;

	/* perf's own records may end in any number of zeros. */
	if (header.type >= PERF_RECORD_USER_TYPE_START)
		return !(walk->unknown & DATA_UNKNOWN_TAIL);
	return walk->surplus < sizeof(u64);
}
