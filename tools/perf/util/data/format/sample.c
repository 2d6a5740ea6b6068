// SPDX-License-Identifier: GPL-2.0
#include "sample.h"

#include <linux/bitops.h>
#include <linux/compiler.h>
#include <perf/event.h>

#include "walk.h"

/* Reading past the end gives zeros, and leaves @pos past @size. */
struct cursor {
	const void	*bytes;
	size_t		pos;
	size_t		size;
	/* The branch stack is only a count of 0. */
	bool		no_branches;
	/* The user registers may go on past @pos. */
	bool		has_more_regs;
};

static __always_inline const void *take(struct cursor *cursor, u64 nr, size_t size)
{
	static const u64 zero;
	const void *bytes = cursor->bytes + cursor->pos;

	cursor->pos += nr > UINT16_MAX ? UINT16_MAX + 1 : nr * size;
	return likely(cursor->pos <= cursor->size) ? bytes : &zero;
}

static __always_inline u64 take_u64(struct cursor *cursor)
{
	u64 value;

	memcpy(&value, take(cursor, 1, sizeof(value)), sizeof(value));
	return value;
}

static __always_inline u32 take_u32(struct cursor *cursor)
{
	u32 value;

	memcpy(&value, take(cursor, 1, sizeof(value)), sizeof(value));
	return value;
}

static __always_inline void take_pid_and_time(struct data_sample *sample, struct cursor *cursor,
					      u64 fields)
{
	if (fields & PERF_SAMPLE_TID) {
		sample->pid = take_u32(cursor);
		cursor->pos += sizeof(u32);
	}
	if (fields & PERF_SAMPLE_TIME)
		sample->time = take_u64(cursor);
}

static __always_inline void take_chain(struct data_sample *sample, struct cursor *cursor)
{
	u64 nr = take_u64(cursor);

	sample->nr_chain = nr;
	sample->chain = take(cursor, nr, sizeof(u64));
}

static __always_inline void skip_read_values(struct cursor *cursor, u64 format)
{
	const u64 once = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	const u64 with_each = PERF_FORMAT_ID | PERF_FORMAT_LOST;
	u64 nr = format & PERF_FORMAT_GROUP ? take_u64(cursor) : 1;

	take(cursor, hweight64(format & once), sizeof(u64));
	take(cursor, nr, (1 + hweight64(format & with_each)) * sizeof(u64));
}

/* One word each: between the time and the read values, and after the user registers */
#define EARLY_WORDS	(PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |		\
			 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)
#define LATE_WORDS	(PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT |			\
			 PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_TRANSACTION |			\
			 PERF_SAMPLE_PHYS_ADDR | PERF_SAMPLE_CGROUP |				\
			 PERF_SAMPLE_DATA_PAGE_SIZE | PERF_SAMPLE_CODE_PAGE_SIZE)
#define BEFORE_PID	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP)
#define BEFORE_CPU	(BEFORE_PID | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR |	\
			 PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)
#define UNCOMMON	(PERF_SAMPLE_READ | PERF_SAMPLE_RAW | PERF_SAMPLE_BRANCH_STACK |	\
			 PERF_SAMPLE_REGS_USER)
#define UNCHECKED	(PERF_SAMPLE_STACK_USER | PERF_SAMPLE_REGS_INTR | PERF_SAMPLE_AUX |	\
			 ~(u64)(PERF_SAMPLE_MAX - 1))

static __always_inline void take_uncommon(struct data_sample *sample, struct cursor *cursor,
					  const struct perf_event_attr *attr)
{
	u64 fields = attr->sample_type, nr;

	if (fields & PERF_SAMPLE_READ)
		skip_read_values(cursor, attr->read_format);
	if (fields & PERF_SAMPLE_CALLCHAIN)
		take_chain(sample, cursor);
	if (fields & PERF_SAMPLE_RAW)
		take(cursor, take_u32(cursor), 1);
	if (fields & PERF_SAMPLE_BRANCH_STACK) {
		nr = take_u64(cursor);
		if ((attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX) &&
		    !cursor->no_branches)
			cursor->pos += sizeof(u64);
		sample->nr_branches = nr;
		sample->branches = take(cursor, nr, sizeof(struct perf_branch_entry));
		if (attr->branch_sample_type & PERF_SAMPLE_BRANCH_COUNTERS)
			take(cursor, nr, sizeof(u64));
	}
	if (fields & PERF_SAMPLE_REGS_USER) {
		u64 abi = take_u64(cursor);

		if (abi)
			sample->user_regs = take(cursor, hweight64(attr->sample_regs_user),
						 sizeof(u64));
		cursor->has_more_regs = abi > PERF_SAMPLE_REGS_ABI_64;
	}
}

static __always_inline void take_sample(struct data_sample *sample, struct cursor *cursor,
					u64 fields, size_t early_size)
{
	if (fields & PERF_SAMPLE_IDENTIFIER)
		cursor->pos += sizeof(u64);
	if (fields & PERF_SAMPLE_IP)
		sample->ip = take_u64(cursor);
	take_pid_and_time(sample, cursor, fields);
	cursor->pos += early_size;

	if (unlikely(fields & UNCOMMON))
		take_uncommon(sample, cursor, &sample->event->attr);
	else if (fields & PERF_SAMPLE_CALLCHAIN)
		take_chain(sample, cursor);
}

/* For an initializer, gcc clears the struct with a 'rep stos' that costs more than the rest. */
static __always_inline void init_sample(struct data_sample *sample, const void *record,
					struct perf_event_header header,
					const struct data_event *event)
{
	sample->record = record;
	sample->size = header.size;
	sample->event = event;
	sample->time = 0;
	sample->pid = -1;
	sample->cpumode = header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	sample->ip = 0;
	sample->nr_chain = 0;
	sample->chain = NULL;
	sample->nr_branches = 0;
	sample->branches = NULL;
	sample->user_regs = NULL;
}

static __always_inline bool begin(struct data_sample *sample, struct cursor *cursor,
				  const struct data_recording *recording, const void *record,
				  struct perf_event_header header)
{
	const struct data_event *event = recording->nr_events == 1 ? recording->events[0] :
		data_recording__event_of(recording, record, header.type, header.size,
					 /*foreign=*/false);

	*cursor = (struct cursor) { .bytes = record, .pos = sizeof(header), .size = header.size };
	init_sample(sample, record, header, event);
	return event;
}

static noinline bool has_no_branches(const struct data_recording *recording, const void *record)
{
	struct data_walk walk;

	data_walk__init(&walk, recording, /*foreign=*/false, /*visitor=*/NULL);
	return !data_walk__record(&walk, record) && walk.vars[DATA_VAR_NO_BRANCHES];
}

bool data_sample__lacks_hw_idx(const struct data_sample *sample,
			       const struct data_recording *recording)
{
	return (sample->event->attr.branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX) &&
	       sample->branches && !sample->nr_branches &&
	       has_no_branches(recording, sample->record);
}

bool data_sample__peek(struct data_sample *sample, const struct data_recording *recording,
		       const void *record)
{
	const struct perf_event_attr *attr;
	struct perf_event_header header;
	struct cursor cursor;
	size_t trailer;

	memcpy(&header, record, sizeof(header));
	if (!begin(sample, &cursor, recording, record, header))
		return false;

	attr = &sample->event->attr;
	if (header.type == PERF_RECORD_SAMPLE) {
		if (unlikely(attr->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX))
			cursor.no_branches = has_no_branches(recording, record);
		take_sample(sample, &cursor, attr->sample_type,
			    hweight64(attr->sample_type & EARLY_WORDS) * sizeof(u64));
		return cursor.pos <= cursor.size;
	}

	if (header.type == PERF_RECORD_CALLCHAIN_DEFERRED) {
		cursor.pos = offsetof(struct perf_record_callchain_deferred, nr);
		take_chain(sample, &cursor);
	}

	trailer = data_attr__trailer_size(attr);
	if (cursor.pos + trailer > cursor.size)
		return false;
	cursor.pos = cursor.size - trailer;
	take_pid_and_time(sample, &cursor, trailer ? attr->sample_type : 0);
	return true;
}

/* Return where a sample keeps @field, which follows those of @before that it has, or 0. */
static size_t place_of(u64 fields, u64 field, u64 before)
{
	return fields & field ? (1 + hweight64(fields & before)) * sizeof(u64) : 0;
}

/* A value of all ones stands for "none". */
static __always_inline bool exceeds(const void *bytes, u32 max)
{
	u32 value;

	memcpy(&value, bytes, sizeof(value));
	return value + 1 > max + 1;
}

#define READ_AHEAD	2048
#define CACHE_LINE	64
#define USUAL		(PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)

/* How a sample starts that has the USUAL fields, and no IDENTIFIER */
struct usual_start {
	struct perf_event_header	header;
	u64				ip;
	u32				pid;
	u32				tid;
	u64				time;
};

#define USUAL_FIELD(record, name) ((record) + offsetof(struct usual_start, name))

static bool is_usual(u64 fields)
{
	return (fields & ~(EARLY_WORDS | PERF_SAMPLE_CALLCHAIN)) == USUAL;
}

/* Do as peek_any() does, but faster, where @event is the only one and is_usual(). */
static void peek_usual(struct data_sample_run *run, const struct data_event *event,
		       const void *bytes, size_t size)
{
	const u64 fields = event->attr.sample_type;
	const size_t cpu_at = place_of(fields, PERF_SAMPLE_CPU, BEFORE_CPU);
	const bool has_chain = fields & PERF_SAMPLE_CALLCHAIN;
	const size_t fixed = (1 + hweight64(fields)) * sizeof(u64);
	const void *pos = bytes, *end = bytes + size, *fetched = bytes + READ_AHEAD;
	struct data_sample *sample = run->samples;

	for (; sample < run->samples + DATA_SAMPLE_RUN_MAX && (size_t)(end - pos) >= fixed;
	     sample++) {
		struct perf_event_header header;
		u64 nr = 0;

		/* In a mapped file, each header would otherwise be a wait for memory. */
		for (; fetched < pos + READ_AHEAD; fetched += CACHE_LINE)
			__builtin_prefetch(fetched);

		memcpy(&header, pos, sizeof(header));
		if (has_chain)
			memcpy(&nr, pos + fixed - sizeof(nr), sizeof(nr));

		if (header.type != PERF_RECORD_SAMPLE || header.size > end - pos ||
		    nr > UINT16_MAX || header.size != fixed + nr * sizeof(u64) ||
		    exceeds(USUAL_FIELD(pos, pid), DATA_MAX_PID) ||
		    exceeds(USUAL_FIELD(pos, tid), DATA_MAX_PID) ||
		    (cpu_at && exceeds(pos + cpu_at, DATA_MAX_CPU)))
			break;

		init_sample(sample, pos, header, event);
		memcpy(&sample->ip, USUAL_FIELD(pos, ip), sizeof(sample->ip));
		memcpy(&sample->pid, USUAL_FIELD(pos, pid), sizeof(sample->pid));
		memcpy(&sample->time, USUAL_FIELD(pos, time), sizeof(sample->time));
		sample->nr_chain = nr;
		sample->chain = has_chain ? pos + fixed : NULL;
		pos += header.size;
	}
	run->nr = sample - run->samples;
	run->size = pos - bytes;
}

static void peek_any(struct data_sample_run *run, const struct data_recording *recording,
		     const void *bytes, size_t size)
{
	size_t nr = 0, at = 0, early_size = 0, late_size = 0, pid_at = 0, cpu_at = 0;
	struct perf_event_header header;
	u64 fields = 0;

	for (; nr < DATA_SAMPLE_RUN_MAX && size - at >= sizeof(header); nr++, at += header.size) {
		struct data_sample *sample = &run->samples[nr];
		struct cursor cursor;

		memcpy(&header, bytes + at, sizeof(header));
		if (header.type != PERF_RECORD_SAMPLE || header.size > size - at ||
		    !begin(sample, &cursor, recording, bytes + at, header))
			break;

		if (unlikely(fields != sample->event->attr.sample_type)) {
			fields = sample->event->attr.sample_type;
			if (fields & UNCHECKED)
				break;
			early_size = hweight64(fields & EARLY_WORDS) * sizeof(u64);
			late_size = hweight64(fields & LATE_WORDS) * sizeof(u64);
			pid_at = place_of(fields, PERF_SAMPLE_TID, BEFORE_PID);
			cpu_at = place_of(fields, PERF_SAMPLE_CPU, BEFORE_CPU);
		}

		take_sample(sample, &cursor, fields, early_size);
		if (cursor.pos + late_size != header.size || cursor.has_more_regs ||
		    header.size % sizeof(u64))
			break;
		if (pid_at && (exceeds(bytes + at + pid_at, DATA_MAX_PID) ||
			       exceeds(bytes + at + pid_at + sizeof(u32), DATA_MAX_PID)))
			break;
		if (cpu_at && exceeds(bytes + at + cpu_at, DATA_MAX_CPU))
			break;
	}
	run->nr = nr;
	run->size = at;
}

void data_sample_run__peek(struct data_sample_run *run, const struct data_recording *recording,
			   const void *bytes, size_t size)
{
	if (recording->nr_events == 1 && is_usual(recording->events[0]->attr.sample_type))
		peek_usual(run, recording->events[0], bytes, size);
	else
		peek_any(run, recording, bytes, size);
}
