// SPDX-License-Identifier: GPL-2.0
#include "native.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <linux/kernel.h>

#include "native-simpleperf.h"
#include "stage.h"
#include "util/binaries/kernel-name.h"
#include "util/binaries/lookup.h"
#include "util/data/format/build-id-entry.h"
#include "util/data/format/describe.h"
#include "util/data/format/simpleperf.h"
#include "util/data/format/swap.h"
#include "util/data/format/walk.h"
#include "util/data/io/checked.h"
#include "util/debug.h"
#include "util/event.h"

/* Events lead a stream, but some versions put the features first. */
#define MAX_READ_AHEAD	(16 << 20)
#define UNKNOWN_TYPES	(DATA_UNKNOWN_RECORD | DATA_UNKNOWN_FEATURE)

struct data_native {
	struct data_stage		stage;
	enum data_purpose		purpose;
	bool				swaps_stacks;
	const struct data_recording	*in;
	struct data_recording		out;
	/* A mask of enum data_unknown */
	unsigned int			warned;
	struct data_sample		sample;
	struct native_simpleperf	simpleperf;
	union {
		struct perf_event_header	header;
		union data_build_id_record	build_id;
		u64				words[PERF_SAMPLE_MAX_SIZE / sizeof(u64)];
	} copy;
};

static void warn_unconverted(struct data_native *native, unsigned int unknown)
{
	static const struct data_name parts[] = {
		{ DATA_UNKNOWN_RECORD,	"records of unknown type are left out" },
		{ DATA_UNKNOWN_FEATURE,	"unknown features are left out" },
		{ DATA_UNKNOWN_BPF,	"BPF programs and their types are left out" },
		{ DATA_UNKNOWN_STACK,	"user stacks stay as they were, and can't be unwound" },
		{ DATA_UNKNOWN_AUX,	"AUX data stays as the hardware wrote it" },
		{ DATA_UNKNOWN_ATTR,	"attr fields newer than this perf stay as they were" },
		{ DATA_UNKNOWN_TAIL | DATA_UNKNOWN_REGS_ABI,
					"fields newer than this perf stay as they were" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (unknown & ~native->warned & parts[i].value)
			pr_warning("Warning: %s: changing the byte order: %s\n",
				   native->stage.source.name, parts[i].name);
	}
	native->warned |= unknown;
}

/* Bytes in the wrong order would be misread as native ones, unless nothing parses them. */
static bool is_left_out(struct data_native *native, unsigned int unknown)
{
	warn_unconverted(native, unknown);
	if (native->purpose == DATA_FOR_ANALYSIS)
		return unknown & DATA_UNKNOWN_BPF;
	return unknown & (DATA_UNKNOWN_BPF | UNKNOWN_TYPES);
}

static int describe_event(struct data_native *native, const struct data_event *event)
{
	size_t size = event->recorded.size;

	memcpy(&native->copy, event->recorded.bytes, size);
	if (native->in->foreign)
		warn_unconverted(native, max(data_swap__attr(&native->copy, size, true), 0));

	/* The IDs are in host order already. */
	return data_recording__add_event(&native->out, &native->copy, size, event->ids,
					 event->nr_ids) ? 0 : -ENOMEM;
}

/* Put the current form of @entry into native->copy. Its path may be in there. */
static void renew_build_id(struct data_native *native, struct data_build_id entry)
{
	union data_build_id_record record;

	if (native->in->legacy && !(entry.misc & PERF_RECORD_MISC_CPUMODE_MASK))
		entry.misc |= kernel_name__guess_cpumode(entry.path);
	if (native->purpose != DATA_FOR_ANALYSIS)
		build_id__drop_junk(&entry.id, entry.path);
	if (entry.id.size < BUILD_ID_SIZE)
		entry.misc |= PERF_RECORD_MISC_BUILD_ID_SIZE;

	data_build_id__format(&entry, &record);
	memcpy(&native->copy, &record, record.header.size);
}

static bool has_short_entry(const struct data_blob *table)
{
	struct data_build_id entry;

	for (size_t at = 0, next = 0; data_build_id__next(&entry, table, &next, false); at = next) {
		if (next - at < data_build_id__least_size(&entry))
			return true;
	}
	return false;
}

static int renew_build_ids(struct data_native *native)
{
	const struct data_blob *table = &native->out.features[HEADER_BUILD_ID];
	struct strbuf renewed = STRBUF_INIT;
	bool legacy = native->in->legacy;
	struct data_build_id entry;
	size_t offset = 0;
	int err = 0;

	if (!table->size ||
	    (!legacy && (native->purpose == DATA_FOR_ANALYSIS || !has_short_entry(table))))
		return 0;

	while (!err && data_build_id__next(&entry, table, &offset, legacy)) {
		renew_build_id(native, entry);
		native->copy.header.type = 0;
		err = strbuf_add(&renewed, &native->copy, native->copy.header.size);
	}
	if (!err)
		err = data_recording__set_feature(&native->out, HEADER_BUILD_ID, renewed.buf,
						  renewed.len);
	strbuf_release(&renewed);
	return err;
}

static int describe_feature(struct data_native *native, int feature)
{
	const struct data_blob *blob = &native->in->features[feature];
	struct data_recording *out = &native->out;
	int unknown;

	if (data_recording__set_feature(out, feature, blob->bytes, blob->size))
		return -ENOMEM;
	if (!native->in->foreign)
		return 0;

	unknown = data_swap__feature(native->in, feature, out->features[feature].bytes, blob->size,
				     /*to_host=*/true);
	if (unknown < 0 || is_left_out(native, unknown))
		data_recording__clear_feature(out, feature);
	data_recording__learn_feature(out, feature);
	return 0;
}

/* The table goes by config alone, which is unique only among tracepoints. */
static const char *legacy_name(const struct data_recording *in, const struct perf_event_attr *attr)
{
	const struct perf_trace_event_type *types = in->event_types.bytes;

	for (size_t i = 0; i < in->event_types.size / sizeof(*types); i++) {
		if (attr->type == PERF_TYPE_TRACEPOINT &&
		    attr->config == data_recording__u64(in, &types[i].event_id) &&
		    memchr(types[i].name, '\0', sizeof(types[i].name)))
			return types[i].name;
	}
	return NULL;
}

static int describe_legacy_names(struct data_native *native)
{
	const struct data_recording *in = native->in;
	const char **names = calloc(in->nr_events + 1, sizeof(*names));
	int err;

	if (!names)
		return -ENOMEM;

	for (size_t i = 0; i < in->nr_events; i++)
		names[i] = legacy_name(in, &in->events[i]->attr);
	err = data_recording__describe(&native->out, names);
	free(names);
	return err;
}

static int describe_file(struct data_native *native)
{
	const struct data_recording *in = native->in;
	int err = 0;

	for (size_t i = 0; !err && i < in->nr_events; i++)
		err = describe_event(native, in->events[i]);
	for (int feature = 0; !err && feature < HEADER_FEAT_BITS; feature++) {
		if (in->features[feature].bytes)
			err = describe_feature(native, feature);
	}
	if (!err)
		err = renew_build_ids(native);
	if (!err && in->event_types.size && !native->out.features[HEADER_EVENT_DESC].bytes)
		err = describe_legacy_names(native);
	if (!err && in->is_by_simpleperf)
		err = simpleperf__describe(&native->out, in);
	return err ? data_no_memory() : 0;
}

/* Return the size that a current perf expects, where old ones wrote less. */
static size_t current_size(const struct perf_event_header *header)
{
	size_t size = header->size;

	switch (header->type) {
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		return max(size, sizeof(struct perf_record_fork));
	case PERF_RECORD_HEADER_EVENT_TYPE:
		return max(size, sizeof(struct perf_record_header_event_type));
	case PERF_RECORD_HEADER_TRACING_DATA:
	case PERF_RECORD_CPU_MAP:
	case PERF_RECORD_EVENT_UPDATE:
		return size < UINT16_MAX - sizeof(u64) ? PERF_ALIGN(size, sizeof(u64)) : size;
	default:
		return size;
	}
}

static bool is_short_mmap2(const struct data_native *native, const struct data_span *span)
{
	const u8 *bytes = span->bytes;
	struct data_walk walk;

	/* A short MMAP2 has its path where others have prot, whose value is below any letter. */
	if (span->header.type != PERF_RECORD_MMAP2 ||
	    bytes[offsetof(struct perf_record_mmap2, prot)] < ' ')
		return false;

	data_walk__init(&walk, native->in, native->in->foreign, /*visitor=*/NULL);
	data_walk__record(&walk, bytes);
	return data_walk__is_short_mmap2(&walk);
}

/* Put prot and flags in front of the path. As for an MMAP record, misc tells code from data. */
static int lengthen_mmap2(struct data_native *native, const struct data_span *span)
{
	struct perf_record_mmap2 *mmap2 = (void *)&native->copy;
	const size_t at = offsetof(struct perf_record_mmap2, prot);
	const size_t more = offsetof(struct perf_record_mmap2, filename) - at;

	if (mmap2->header.size > UINT16_MAX - more)
		return data_fail(-EINVAL,
				 "%s: at offset %#" PRIx64 ": a mapping's path is too long",
				 native->stage.source.name, span->offset);

	memmove((void *)mmap2 + at + more, (void *)mmap2 + at, mmap2->header.size - at);
	mmap2->header.size += more;
	mmap2->prot = PROT_READ | (mmap2->header.misc & PERF_RECORD_MISC_MMAP_DATA ? 0 : PROT_EXEC);
	mmap2->flags = 0;
	return 0;
}

/* perf inject --jit has put the mode of its file into prot, where PROT_EXEC is S_IROTH. */
static bool hides_jit_code(const void *bytes)
{
	const struct perf_record_mmap2 *mmap2 = bytes;

	return mmap2->header.type == PERF_RECORD_MMAP2 && S_ISREG(mmap2->prot) &&
	       !(mmap2->prot & PROT_EXEC);
}

static bool is_current(const struct data_native *native, const struct data_span *span)
{
	if (native->in->foreign)
		return false;
	if (span->header.type == PERF_RECORD_SAMPLE || data_header__is_container(&span->header))
		return true;
	return !native->in->legacy && current_size(&span->header) == span->size &&
	       !((uintptr_t)span->bytes % sizeof(u64)) && !is_short_mmap2(native, span) &&
	       !hides_jit_code(span->bytes);
}

/* Point @span at a converted copy of its record, unless that has to be left out. */
static int convert(struct data_native *native, struct data_span *span)
{
	size_t size = current_size(&span->header);
	void *copy = memcpy(&native->copy, span->bytes, span->size);
	struct data_build_id entry;

	if (native->in->foreign) {
		int unknown = data_swap__record(native->in, copy, /*to_host=*/true);

		if (unknown < 0)
			return data_fail(-EINVAL,
					 "%s: at offset %#" PRIx64 ": can't change the byte order",
					 native->stage.source.name, span->offset);
		if (is_left_out(native, unknown))
			return DATA_STAGE_TAKEN;
		if (unknown & DATA_UNKNOWN_STACK && native->swaps_stacks)
			data_swap__user_stack(&native->out, copy);
	}
	memset(copy + span->size, 0, size - span->size);
	native->copy.header.size = size;

	if (is_short_mmap2(native, span) && lengthen_mmap2(native, span))
		return -EINVAL;
	if (hides_jit_code(copy))
		((struct perf_record_mmap2 *)copy)->prot |= PROT_EXEC;
	if (native->in->legacy && span->header.type == PERF_RECORD_HEADER_BUILD_ID &&
	    data_build_id__parse(&entry, copy, /*legacy=*/true))
		renew_build_id(native, entry);

	span->bytes = copy;
	span->header = native->copy.header;
	span->size = span->header.size;
	span->is_lent = false;
	return DATA_STAGE_PASS;
}

static int native__take(struct data_stage *stage, struct data_span *span)
{
	struct data_native *native = container_of(stage, struct data_native, stage);
	u32 type = span->header.type;
	int ret;

	if (span->kind == DATA_SPAN_SAMPLES)
		return native_simpleperf__take_samples(&native->simpleperf, span, &native->copy);
	/* A round of one of a directory's files says nothing of the files that follow it. */
	if (type == PERF_RECORD_FINISHED_ROUND && native->in->has_parts)
		return DATA_STAGE_TAKEN;
	/* A file has its events already, and to add one would list it twice. */
	if (type == PERF_RECORD_HEADER_ATTR && !native->in->is_pipe)
		return DATA_STAGE_TAKEN;

	ret = native_simpleperf__take_record(&native->simpleperf, span);
	if (ret == DATA_STAGE_PASS && !is_current(native, span))
		ret = convert(native, span);
	if (ret != DATA_STAGE_PASS)
		return ret;

	if (type == PERF_RECORD_SAMPLE) {
		data_span__make_run(span, &native->out, &native->sample);
		return native_simpleperf__take_samples(&native->simpleperf, span, &native->copy);
	}
	return type < PERF_RECORD_USER_TYPE_START ? 0 : data_span__teach(span, &native->out);
}

static int native__see_payload(struct data_stage *stage, const struct data_span *span)
{
	return data_span__teach(span, stage->source.recording);
}

static bool ends_description(const struct data_native *native, const struct data_span *span)
{
	bool is_end_marker = span->header.type == PERF_RECORD_HEADER_FEATURE &&
			     span->size == sizeof(struct perf_record_header_feature);

	return span->header.type < PERF_RECORD_USER_TYPE_START || span->payload_size ||
	       (is_end_marker && native->out.nr_events);
}

/*
 * Queue a stream's first records, so that its events are known. From 4.14 to 4.16
 * perf sent the features before the attrs, which they refer to, so the attrs go first.
 */
static int read_ahead(struct data_native *native)
{
	struct data_stage *stage = &native->stage;
	struct strbuf held = STRBUF_INIT;
	bool has_ended = false;
	struct data_span span;
	int ret = 0;

	while (ret >= 0 && !has_ended && held.len < MAX_READ_AHEAD) {
		ret = data_source__next(stage->input, &span);
		if (ret <= 0)
			break;
		if (span.kind == DATA_SPAN_PAUSE)
			continue;

		ret = native__take(stage, &span);
		if (ret != DATA_STAGE_PASS)
			continue;
		has_ended = ends_description(native, &span);
		span.kind = DATA_SPAN_RECORD;
		if (span.header.type == PERF_RECORD_HEADER_ATTR)
			ret = data_stage__emit_span(stage, &span);
		else if (strbuf_add(&held, &span, sizeof(span)) ||
			 strbuf_add(&held, span.bytes, span.size))
			ret = data_no_memory();
	}

	for (size_t at = 0; ret >= 0 && at < held.len; at += sizeof(span) + span.size) {
		memcpy(&span, held.buf + at, sizeof(span));
		span.bytes = held.buf + at + sizeof(span);
		ret = data_stage__emit_span(stage, &span);
	}
	strbuf_release(&held);
	return min(ret, 0);
}

static void native__exit(struct data_stage *stage)
{
	struct data_native *native = container_of(stage, struct data_native, stage);

	native_simpleperf__exit(&native->simpleperf);
	data_recording__exit(&native->out);
}

struct data_source *data_native__new(struct data_source *input, enum data_purpose purpose)
{
	static const struct data_stage_ops ops = {
		.take		= native__take,
		.see_payload	= native__see_payload,
		.exit		= native__exit,
	};
	struct data_native *native = data_stage__new(input, sizeof(*native), &ops);

	if (!native)
		return NULL;

	data_recording__init(&native->out);
	native->stage.source.recording = &native->out;
	native->in = input->recording;
	native->out.is_pipe = native->in->is_pipe;
	native->purpose = purpose;
	native_simpleperf__init(&native->simpleperf, &native->stage, purpose == DATA_FOR_WRITING);
	native->swaps_stacks = purpose == DATA_FOR_ANALYSIS;
	if (purpose == DATA_FOR_ANALYSIS)
		native->warned = ~(unsigned int)DATA_UNKNOWN_BPF;
	else if (purpose == DATA_FOR_LOOKING_AHEAD)
		native->warned = ~0U;

	return data_stage__started(&native->stage, native->in->is_pipe ? read_ahead(native) :
									 describe_file(native));
}

struct data_source *data_native__open(struct data_files *files, struct data_problems *problems)
{
	return data_native__new(data_checked__new(files, problems, DATA_DAMAGE_FAILS),
				DATA_FOR_WRITING);
}

void data_native__keep_stacks_unwindable(struct data_source *source)
{
	struct data_native *native = container_of(source, struct data_native, stage.source);

	native->swaps_stacks = true;
	native->warned |= DATA_UNKNOWN_STACK;
}

const struct data_recording *data_native__recorded(const struct data_source *source)
{
	return container_of(source, struct data_native, stage.source)->in;
}
