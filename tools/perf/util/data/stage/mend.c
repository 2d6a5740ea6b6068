// SPDX-License-Identifier: GPL-2.0
#include "mend.h"

#include <errno.h>
#include <linux/kernel.h>

#include "stage.h"
#include "util/data/format/describe.h"
#include "util/data/format/event-names.h"
#include "util/data/format/events.h"
#include "util/data/format/rules.h"
#include "util/data/format/stand-in.h"
#include "util/debug.h"
#include "util/event.h"

#define MAX_ZSTD_LEVEL	22

struct data_mend {
	struct data_stage		stage;
	const struct data_mend_options	*options;
	struct data_mend_counts		*counts;
	u64				padded[PERF_SAMPLE_MAX_SIZE / sizeof(u64)];
};

static bool describes_other_events(const struct data_recording *out)
{
	struct data_recording described;
	bool differs;

	data_recording__init(&described);
	differs = !data_events__from_description(&described, out) &&
		  described.nr_events != out->nr_events;
	data_recording__exit(&described);
	return differs;
}

/* 'perf stat record' writes a HEADER_COMPRESSED that is all zeros. */
static bool has_unusable_settings(const struct data_recording *out)
{
	const struct data_blob *blob = &out->features[HEADER_COMPRESSED];
	struct data_compression settings = {};

	memcpy(&settings, blob->bytes, min(sizeof(settings), blob->size));
	return !settings.mmap_len || settings.mmap_len % 4096 || settings.level > MAX_ZSTD_LEVEL ||
	       settings.type != PERF_COMP_ZSTD;
}

/* This perf steps over such a feature, but older ones refuse the recording. */
static bool has_unknown_version(const struct data_recording *out, int feature)
{
	const void *version = out->features[feature].bytes;

	if (feature == HEADER_MEM_TOPOLOGY)
		return data_recording__u64(out, version) != 1;
	return (feature == HEADER_CACHE || feature == HEADER_CLOCK_DATA) &&
	       data_recording__u32(out, version) != 1;
}

/* Return why an older perf would refuse @feature, which this one can read, or NULL. */
static const char *find_flaw(const struct data_recording *out, struct data_rules *rules,
			     int feature)
{
	const struct data_blob *blob = &out->features[feature];

	if (data_rules__feature(rules, feature, blob->bytes, blob->size))
		return rules->cause;
	if (rules->has_empty_string)
		return "it has been zeroed";
	if (has_unknown_version(out, feature))
		return "its version is unknown";
	if (feature == HEADER_EVENT_DESC && describes_other_events(out))
		return "it doesn't list the events that are left";
	return NULL;
}

static void weed(struct data_recording *out, const char *name)
{
	struct data_rules rules;

	/* The writer makes its own, if it compresses. */
	if (out->features[HEADER_COMPRESSED].size && has_unusable_settings(out))
		data_recording__clear_feature(out, HEADER_COMPRESSED);

	data_rules__init(&rules, out);
	for (int feature = 0; feature < HEADER_LAST_FEATURE; feature++) {
		const char *flaw;

		if (!out->features[feature].size) {
			/* It says nothing, and some versions of perf refuse it. */
			if (feature != HEADER_BUILD_ID && feature != HEADER_BRANCH_STACK &&
			    feature != HEADER_STAT)
				data_recording__clear_feature(out, feature);
			continue;
		}

		flaw = find_flaw(out, &rules, feature);
		if (flaw) {
			pr_warning("Warning: %s: feature %s is left out: %s\n", name,
				   header_feat__name(feature), flaw);
			data_recording__clear_feature(out, feature);
		}
	}
}

static bool fits_another_run(const struct data_recording *out, const struct data_recording *like,
			     int feature)
{
	switch (feature) {
	/* These tell of one run. */
	case HEADER_SAMPLE_TIME:
	case HEADER_CLOCK_DATA:
	case HEADER_BPF_PROG_INFO:
	case HEADER_BPF_BTF:
	/* These tell of how one run is stored. */
	case HEADER_AUXTRACE:
	case HEADER_DIR_FORMAT:
	case HEADER_COMPRESSED:
		return false;
	case HEADER_CPU_TOPOLOGY:
	case HEADER_CPU_DOMAIN_INFO:
		return out->nr_cpus == like->nr_cpus;
	default:
		return feature < HEADER_LAST_FEATURE;
	}
}

/* The description lists the IDs, which differ from run to run. */
static int borrow_names(struct data_recording *out, const struct data_recording *like)
{
	char **names = data_event_names__new(like);
	int err = names ? data_recording__describe(out, (const char *const *)names) : -ENOMEM;

	data_event_names__delete(names, like);
	return err;
}

static int borrow(struct data_recording *out, const struct data_recording *like,
		  const char *like_name)
{
	char borrowed[1024];
	int len = 0;

	if (like->features[HEADER_TRACING_DATA].size &&
	    (data_stand_in__is_in(out) || data_stand_in__is_needed(out)))
		data_recording__clear_feature(out, HEADER_TRACING_DATA);

	for (int feature = 0; feature < HEADER_FEAT_BITS; feature++) {
		const struct data_blob *blob = &like->features[feature];

		if (out->features[feature].bytes || !blob->size ||
		    !fits_another_run(out, like, feature))
			continue;

		if (feature == HEADER_EVENT_DESC ? borrow_names(out, like) :
		    data_recording__set_feature(out, feature, blob->bytes, blob->size))
			return -ENOMEM;
		len += scnprintf(borrowed + len, sizeof(borrowed) - len, " %s",
				 header_feat__name(feature));
	}
	if (len)
		pr_info("Borrowed from %s:%s\n", like_name, borrowed);
	return 0;
}

static int mend_features(struct data_mend *mend)
{
	const struct data_mend_options *options = mend->options;
	struct data_recording *out = mend->stage.source.recording;
	const char *name = mend->stage.source.name;

	weed(out, name);
	if (options->like && borrow(out, options->like, options->like_name))
		return data_no_memory();

	/* 'perf stat record' has no use for formats. */
	if (out->features[HEADER_STAT].bytes || !data_stand_in__is_needed(out) ||
	    (out->is_pipe && !mend->counts->nr_samples))
		return 0;

	pr_warning("Warning: %s: the formats of its tracepoints are lost; --like can supply them\n",
		   name);
	return data_stand_in__add(out, options->was_foreign) ? data_no_memory() : 0;
}

static int mend__take(struct data_stage *stage, struct data_span *span)
{
	struct data_mend *mend = container_of(stage, struct data_mend, stage);
	size_t size = PERF_ALIGN(span->size, sizeof(u64));

	if (data_header__is_container(&span->header) || data_header__is_description(&span->header))
		return DATA_STAGE_PASS;

	mend->counts->has_content |= span->size > sizeof(span->header);
	mend->counts->nr_samples += span->nr_samples;
	mend->counts->nr_records += max_t(size_t, span->nr_samples, 1);

	/* Pad an unaligned record with zeros. simpleperf's own records don't allow that. */
	if (size != span->size && size <= UINT16_MAX &&
	    !data_layout__simpleperf_record(span->header.type)) {
		span->bytes = memcpy(memset(mend->padded, 0, size), span->bytes, span->size);
		span->size = size;
		span->header.size = size;
		span->is_lent = false;
		memcpy(mend->padded, &span->header, sizeof(span->header));
	}
	return DATA_STAGE_PASS;
}

/* Only its end shows what a stream lacks. */
static int mend__finish(struct data_stage *stage)
{
	struct data_mend *mend = container_of(stage, struct data_mend, stage);

	return stage->source.recording->is_pipe ? mend_features(mend) : 0;
}

struct data_source *data_mend__new(struct data_source *input,
				   const struct data_mend_options *options,
				   struct data_mend_counts *counts)
{
	static const struct data_stage_ops ops = { .take = mend__take, .finish = mend__finish };
	struct data_mend *mend = data_stage__new(input, sizeof(*mend), &ops);

	if (!mend)
		return NULL;

	mend->options = options;
	mend->counts = counts;
	return data_stage__started(&mend->stage,
				   input->recording->is_pipe ? 0 : mend_features(mend));
}
