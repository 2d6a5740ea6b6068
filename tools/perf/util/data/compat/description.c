// SPDX-License-Identifier: GPL-2.0
/* The events and features of a recording, for an older perf. */
#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "internal.h"
#include "util/data/format/layout.h"
#include "util/util.h"

#define FLAGS_OFFSET	(offsetof(struct perf_event_attr, read_format) + sizeof(u64))

static u64 unknown_bits(const struct data_compat *compat, enum data_limit limit, u64 bits)
{
	return bits & ~(2 * compat->version.limits[limit] - 1);
}

static int refuse_fields(const struct data_compat *compat, size_t event, u64 fields)
{
	static const struct data_name names[] = {
		{ PERF_SAMPLE_DATA_PAGE_SIZE,	"PERF_SAMPLE_DATA_PAGE_SIZE" },
		{ PERF_SAMPLE_CODE_PAGE_SIZE,	"PERF_SAMPLE_CODE_PAGE_SIZE" },
		{ PERF_SAMPLE_WEIGHT_STRUCT,	"PERF_SAMPLE_WEIGHT_STRUCT" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (fields & names[i].value)
			data_compat__refuse(compat, "event %zu has %s", event, names[i].name);
		fields &= ~names[i].value;
	}
	if (fields)
		data_compat__refuse(compat, "event %zu has sample_type %#llx", event,
				    (unsigned long long)fields);
	return -EINVAL;
}

/* An event with SIMD registers also gives the upper bits of its masks another meaning. */
static bool has_simd_registers(const struct data_event *event)
{
	const struct data_blob *attr = &event->recorded;

	return (event->attr.sample_type & (PERF_SAMPLE_REGS_USER | PERF_SAMPLE_REGS_INTR)) &&
	       attr->size >= DATA_ATTR_SIMD_OFFSET + DATA_ATTR_SIMD_SIZE &&
	       memchr_inv(attr->bytes + DATA_ATTR_SIMD_OFFSET, 0, DATA_ATTR_SIMD_SIZE);
}

/* A buffer that is written backward has its newest sample first. */
static bool can_sum_counts(const struct perf_event_attr *attr)
{
	return (attr->sample_type & PERF_SAMPLE_TID) && (attr->read_format & PERF_FORMAT_ID) &&
	       !attr->write_backward;
}

static int check_event(const struct data_compat *compat, const struct data_event *event)
{
	const struct perf_event_attr *attr = &event->attr;
	u64 fields = unknown_bits(compat, DATA_LIMIT_SAMPLE_TYPE, attr->sample_type);
	u64 values = unknown_bits(compat, DATA_LIMIT_READ_FORMAT, attr->read_format);
	u64 branch = unknown_bits(compat, DATA_LIMIT_BRANCH_TYPE, attr->branch_sample_type);
	bool reads = attr->sample_type & PERF_SAMPLE_READ;
	const char *what = NULL;

	if (fields)
		return refuse_fields(compat, event->index, fields);

	/* The privilege level takes bits of a branch entry that were spare. */
	branch &= ~(u64)PERF_SAMPLE_BRANCH_PRIV_SAVE;

	if (values && (reads || attr->inherit_stat))
		what = values == PERF_FORMAT_LOST ? "counts with PERF_FORMAT_LOST" :
						    "counts with an unknown read_format";
	else if (branch && (attr->sample_type & PERF_SAMPLE_BRANCH_STACK))
		what = branch == PERF_SAMPLE_BRANCH_COUNTERS ? "PERF_SAMPLE_BRANCH_COUNTERS" :
							       "an unknown branch_sample_type";
	else if (!compat->version.limits[DATA_KNOWS_INHERITED_READ] &&
		 data_attr__counts_per_thread(attr) && !can_sum_counts(attr))
		what = "PERF_SAMPLE_READ with inherit, which counts for each thread";
	else if (has_simd_registers(event))
		what = "SIMD registers (PERF_SAMPLE_REGS_ABI_SIMD)";

	return what ? data_compat__refuse(compat, "event %zu has %s", event->index, what) : 0;
}

int data_compat__check_events(const struct data_compat *compat,
			      const struct data_recording *recording)
{
	int err = 0;

	for (size_t i = 0; !err && i < recording->nr_events; i++)
		err = check_event(compat, recording->events[i]);
	return err;
}

static void clear_flags(struct data_compat *compat, struct perf_event_attr *attr)
{
	static const char * const names[64] = {
		[34] = "build_id", "inherit_thread", "remove_on_exec", "sigtrap",
		"defer_callchain", "defer_output",
	};
	u8 *flags = (u8 *)attr + FLAGS_OFFSET;

	for (int bit = compat->version.limits[DATA_LIMIT_ATTR_FLAGS]; bit < 64; bit++) {
		u8 mask = host_is_bigendian() ? 0x80 >> bit % 8 : 1 << bit % 8;

		if (!(flags[bit / 8] & mask))
			continue;
		flags[bit / 8] &= ~mask;
		if (names[bit])
			data_compat__note(compat, "dropped attr flag %s", names[bit]);
		else
			data_compat__note(compat, "dropped attr flag %d", bit);
	}
}

static void clear_bits(struct data_compat *compat, enum data_limit limit, __u64 *bits,
		       const char *name)
{
	unsigned long long unknown = unknown_bits(compat, limit, *bits);

	*bits &= ~unknown;
	if (unknown)
		data_compat__note(compat, "dropped attr %s %#llx", name, unknown);
}

/* Fit the attr in the *@size bytes at @bytes, in place. */
static void fit_attr(struct data_compat *compat, void *bytes, size_t *size)
{
	size_t fitted = min_t(size_t, *size, compat->version.limits[DATA_LIMIT_ATTR_SIZE]);
	struct perf_event_attr attr = { .size = 0 };

	memcpy(&attr, bytes, min(*size, sizeof(attr)));
	clear_flags(compat, &attr);
	clear_bits(compat, DATA_LIMIT_READ_FORMAT, &attr.read_format, "read_format");
	clear_bits(compat, DATA_LIMIT_BRANCH_TYPE, &attr.branch_sample_type, "branch_sample_type");

	if (data_attr__counts_per_thread(&attr) &&
	    !compat->version.limits[DATA_KNOWS_INHERITED_READ]) {
		attr.inherit = 0;
		data_compat__note(compat, "summed the threads' counts, and dropped inherit");
	}
	if (attr.aux_action && !compat->version.limits[DATA_KNOWS_AUX_ACTION]) {
		attr.aux_action = 0;
		data_compat__note(compat, "dropped attr field aux_action");
	}
	for (size_t at = fitted; at < *size; at += sizeof(u64)) {
		static const char * const names[] = { "sig_data", "config3", "config4" };
		size_t i = (at - PERF_ATTR_SIZE_VER6) / sizeof(u64);

		if (memchr_inv(bytes + at, 0, min(*size - at, sizeof(u64))))
			data_compat__note(compat, "dropped attr field %s",
					  i < ARRAY_SIZE(names) ? names[i] : "(unknown)");
	}
	if (fitted < *size) {
		attr.size = fitted;
		data_compat__note(compat, "cut attrs from %zu to %zu bytes", *size, fitted);
	}

	memcpy(bytes, &attr, min(fitted, sizeof(attr)));
	*size = fitted;
}

/* HEADER_EVENT_DESC has a copy of each attr. It can only shrink, so edit it in place. */
static int fit_event_desc(struct data_compat *compat, struct data_blob *desc)
{
	struct { u32 nr, attr_size; } head;
	struct { u32 nr_ids, name_size; } counts;
	size_t from = sizeof(head), to = from, fitted = 0;

	if (desc->size < sizeof(head))
		return 0;
	memcpy(&head, desc->bytes, sizeof(head));

	for (u32 i = 0; i < head.nr; i++) {
		u64 rest = sizeof(counts);

		if (head.attr_size + rest <= desc->size - from) {
			memcpy(&counts, desc->bytes + from + head.attr_size, sizeof(counts));
			rest += counts.name_size + (u64)counts.nr_ids * sizeof(u64);
		}
		if (head.attr_size + rest > desc->size - from)
			return data_compat__refuse(compat, "feature EVENT_DESC is cut short");

		fitted = head.attr_size;
		fit_attr(compat, desc->bytes + from, &fitted);
		memmove(desc->bytes + to, desc->bytes + from, fitted);
		memmove(desc->bytes + to + fitted, desc->bytes + from + head.attr_size, rest);
		from += head.attr_size + rest;
		to += fitted + rest;
	}

	head.attr_size = fitted;
	memcpy(desc->bytes, &head, sizeof(head));
	desc->size = to;
	return 0;
}

static bool knows_feature(const struct data_compat *compat, unsigned int feature)
{
	const struct data_recording *out = compat->stage.source.recording;
	const struct data_blob *blob = &out->features[feature];

	/*
	 * It starts with a count and the size of a bpf_prog_info. An older perf refuses
	 * a larger one.
	 */
	if (feature == HEADER_BPF_PROG_INFO && blob->size >= 2 * sizeof(u32))
		return data_recording__u32(out, blob->bytes + sizeof(u32)) <=
		       compat->version.limits[DATA_LIMIT_BPF_INFO_SIZE];
	return feature <= compat->version.limits[DATA_LIMIT_FEATURE];
}

/* Note what the first versions of perf did not record, and older readers need. */
static void note_unrecorded(struct data_compat *compat, const struct data_recording *out)
{
	const char *lack = NULL;

	for (size_t i = 0; !lack && i < out->nr_events; i++) {
		const struct perf_event_attr *attr = &out->events[i]->attr;

		if (attr->type == PERF_TYPE_TRACEPOINT && !out->features[HEADER_TRACING_DATA].bytes)
			lack = "tracing data";
		else if (i && !(attr->sample_type & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER)))
			lack = "sample IDs";
	}
	if (lack)
		data_compat__note(compat, "may be refused: no %s", lack);
}

int data_compat__fit_header(struct data_compat *compat)
{
	struct data_recording *out = compat->stage.source.recording;
	int err = data_compat__check_events(compat, out);

	if (err)
		return err;

	note_unrecorded(compat, out);
	for (size_t i = 0; i < out->nr_events; i++)
		fit_attr(compat, out->events[i]->recorded.bytes, &out->events[i]->recorded.size);

	/* 'perf stat record' writes this feature with a buffer size of 0, which 7.2 refuses. */
	if (!compat->is_packed && out->features[HEADER_COMPRESSED].bytes) {
		data_recording__clear_feature(out, HEADER_COMPRESSED);
		data_compat__note(compat, "dropped feature COMPRESSED");
	}

	for (int feature = 0; feature < HEADER_FEAT_BITS; feature++) {
		const char *name = data_layout__feature_name(feature);

		if (!out->features[feature].bytes || knows_feature(compat, feature))
			continue;
		data_recording__clear_feature(out, feature);
		if (name)
			data_compat__note(compat, "dropped feature %s", name);
		else
			data_compat__note(compat, "dropped feature %d", feature);
	}
	return fit_event_desc(compat, &out->features[HEADER_EVENT_DESC]);
}
