// SPDX-License-Identifier: GPL-2.0
#include "evidence.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/time64.h>

/* This is over a year. No recording pauses for so long, and nearly all garbage is further off. */
#define MAX_PAUSE		(1ULL << 55)
/* Next to damage, a record that is no sample is suspect if it is this far from all samples. */
#define SIDE_BAND_MARGIN	(3600ULL * NSEC_PER_SEC)
#define OFF_CPU_TIME		(~0ULL << 32)
#define MAX_OFF_CPU_SAMPLES	(1 << 24)
/* Longer runs of zeros at a sample's end count as one kind. */
#define MAX_ZEROS		127
/* This key stands for all the samples of an event, and goes by their very last word. */
#define ANY_ZEROS		(MAX_ZEROS + 1)
/* It takes this many samples to say that a value is far beyond them all. */
#define MIN_WITNESSES		16
/* A value is absurd at this many times the highest. Kernel and user addresses differ by less. */
#define ABSURD			(1 << 18)

/*
 * How samples usually end. For one event, and one number of zeros at the end, this is
 * the range of the last word that is not zero. Damage that begins inside a sample
 * changes that word or the number of zeros.
 */
struct ending {
	u64	lowest;
	u64	highest;
	u64	count;
};

static size_t ending_hash(long key, void *ctx __maybe_unused)
{
	return key;
}

static bool ending_equal(long a, long b, void *ctx __maybe_unused)
{
	return a == b;
}

void data_evidence__init(struct data_evidence *evidence, const struct data_recording *recording)
{
	*evidence = (struct data_evidence) { .first_time = UINT64_MAX };
	data_rules__init(&evidence->rules, recording);
	hashmap__init(&evidence->endings, ending_hash, ending_equal, NULL);
}

void data_evidence__exit(struct data_evidence *evidence)
{
	struct hashmap_entry *entry;
	size_t bucket;

	hashmap__for_each_entry(&evidence->endings, entry, bucket)
		free(entry->pvalue);
	hashmap__clear(&evidence->endings);
}

static enum data_fit refuse(struct data_evidence *evidence, const struct data_record *record,
			    const char *cause)
{
	const char *name = data_layout__record_name(record->header.type);

	snprintf(evidence->cause, sizeof(evidence->cause), "%s record: %s",
		 name ? name : "unknown", cause);
	return DATA_FIT_NONE;
}

/* 'perf record --off-cpu' numbers its last samples from here, to have them sorted last. */
static bool is_off_cpu_time(u64 time)
{
	return time - OFF_CPU_TIME < MAX_OFF_CPU_SAMPLES;
}

static bool is_near_samples(const struct data_evidence *evidence, u64 time, u64 margin)
{
	if (is_off_cpu_time(time))
		return true;
	return time < evidence->first_time ? evidence->first_time - time <= margin :
	       time <= evidence->last_time || time - evidence->last_time <= margin;
}

/*
 * Return whether the time of the sample that was last walked is near the others. The
 * recording may go on for as long again as is known of it.
 */
static bool has_usual_time(const struct data_evidence *evidence)
{
	u64 span = evidence->last_time - evidence->first_time;

	return is_near_samples(evidence, evidence->rules.walk.vars[DATA_VAR_TIME],
			       max_t(u64, span, NSEC_PER_SEC));
}

static bool has_impossible_time(const struct data_evidence *evidence, u32 type)
{
	const struct data_walk *walk = &evidence->rules.walk;
	u64 time = walk->vars[DATA_VAR_TIME];

	if (!evidence->last_time || !walk->event)
		return false;
	if (type != PERF_RECORD_SAMPLE)
		/* What perf synthesizes has no time, or all ones. */
		return time && time != UINT64_MAX && !is_near_samples(evidence, time, MAX_PAUSE);
	return walk->event->attr.sample_type & PERF_SAMPLE_TIME &&
	       !is_near_samples(evidence, time, time ? MAX_PAUSE : NSEC_PER_SEC);
}

static bool has_stray_id(const struct data_walk *walk)
{
	return walk->event->attr.sample_type & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER) &&
	       !data_recording__find_event(walk->recording, walk->vars[DATA_VAR_ID]);
}

/* Return what the survey shows to be wrong with a record that fits its layout, or NULL. */
static const char *find_oddity(const struct data_evidence *evidence,
			       const struct data_record *record)
{
	u32 type = record->header.type;

	if (has_impossible_time(evidence, type))
		return "its time is far from that of the others";
	if (type == PERF_RECORD_SAMPLE && evidence->nr_stray_ids < evidence->nr_listed_ids / 4 &&
	    has_stray_id(&evidence->rules.walk))
		return "its ID is that of no event";
	if (type < PERF_RECORD_USER_TYPE_START && !data_layout__record(type))
		return "its type may be damaged";
	/* perf gives up at a record that refers to one which is lost. */
	if (type == PERF_RECORD_AUXTRACE && !evidence->has_aux_info)
		return "what it refers to is lost";
	return NULL;
}

enum data_fit data_evidence__judge(struct data_evidence *evidence,
				   const struct data_record *record)
{
	const struct perf_event_header *header = &record->header;
	enum data_breach breach = data_rules__record(&evidence->rules, record);
	const char *oddity;

	/* Until the survey is done, it may be the events that are wrong, and not the record. */
	if (breach && (evidence->is_complete || evidence->rules.walk.flaw ||
		       (breach != DATA_BREACH_LISTED_ID && breach != DATA_BREACH_NO_EVENT)))
		return refuse(evidence, record, evidence->rules.cause);

	oddity = evidence->is_complete ? find_oddity(evidence, record) : NULL;
	if (oddity)
		return refuse(evidence, record, oddity);

	if (!data_header__is_known(header))
		return DATA_FIT_POSSIBLE;
	/* A sample with bytes to spare is flawed, unless its attr is newer than this perf. */
	if (header->type == PERF_RECORD_SAMPLE ||
	    data_walk__is_exact_record(&evidence->rules.walk, record->bytes))
		return DATA_FIT_EXACT;
	return DATA_FIT_POSSIBLE;
}

static size_t trailing_zeros(const struct data_record *record)
{
	const u8 *end = record->bytes + record->header.size;
	size_t zeros = 0;

	/* This can't run out of the record, since its header is not zero. */
	while (zeros < MAX_ZEROS && !*--end)
		zeros++;
	return zeros;
}

static long ending_key(const struct data_evidence *evidence, size_t zeros)
{
	return evidence->rules.walk.event->index * (ANY_ZEROS + 1) + zeros;
}

static u64 last_word(const struct data_evidence *evidence, const struct data_record *record)
{
	return data_recording__u64(evidence->rules.walk.recording,
				   record->bytes + record->header.size - sizeof(u64));
}

/*
 * Return the key in evidence->endings for @record, which is the sample that was last
 * walked, and store its last word that is not zero in @word.
 */
static long get_ending(const struct data_evidence *evidence, const struct data_record *record,
		       u64 *word)
{
	size_t zeros = trailing_zeros(record);

	*word = data_recording__u64(evidence->rules.walk.recording,
				    record->bytes + round_down(record->header.size - zeros - 1,
							       sizeof(u64)));
	return ending_key(evidence, zeros);
}

static int learn_ending(struct data_evidence *evidence, long key, u64 word)
{
	struct ending *ending;

	if (!hashmap__find(&evidence->endings, key, &ending)) {
		ending = malloc(sizeof(*ending));
		if (!ending || hashmap__add(&evidence->endings, key, ending)) {
			free(ending);
			return -ENOMEM;
		}
		*ending = (struct ending) { .lowest = word, .highest = word };
	}
	ending->lowest = min(ending->lowest, word);
	ending->highest = max(ending->highest, word);
	ending->count++;
	return 0;
}

static void learn_time(struct data_evidence *evidence, u64 time)
{
	u64 earlier = min(time, evidence->previous_time);
	u64 later = max(time, evidence->previous_time);

	if (is_off_cpu_time(time))
		return;

	/* Only two times that are near each other count, since one alone may be damaged. */
	if (earlier && later - earlier < MAX_PAUSE) {
		evidence->first_time = min(evidence->first_time, earlier);
		evidence->last_time = max(evidence->last_time, later);
	}
	evidence->previous_time = time;
}

int data_evidence__learn(struct data_evidence *evidence, const struct data_record *record)
{
	long key;
	u64 word;

	if (evidence->is_complete)
		return 0;
	if (record->header.type == PERF_RECORD_AUXTRACE_INFO)
		evidence->has_aux_info = true;
	if (record->header.type != PERF_RECORD_SAMPLE)
		return 0;

	if (has_stray_id(&evidence->rules.walk))
		evidence->nr_stray_ids++;
	else
		evidence->nr_listed_ids++;
	learn_time(evidence, evidence->rules.walk.vars[DATA_VAR_TIME]);
	key = get_ending(evidence, record, &word);
	if (learn_ending(evidence, key, word))
		return -ENOMEM;
	return learn_ending(evidence, ending_key(evidence, ANY_ZEROS), last_word(evidence, record));
}

static struct ending all_endings(const struct data_evidence *evidence)
{
	const struct ending *all;

	return hashmap__find(&evidence->endings, ending_key(evidence, ANY_ZEROS), &all) ?
	       *all : (struct ending) {};
}

static bool has_absurd_ending(const struct data_evidence *evidence,
			      const struct data_record *record)
{
	struct ending all = all_endings(evidence);

	return all.count >= MIN_WITNESSES && last_word(evidence, record) / ABSURD > all.highest;
}

static bool has_usual_ending(const struct data_evidence *evidence, const struct data_record *record)
{
	const struct ending *ending;
	u64 word, margin;

	if (!hashmap__find(&evidence->endings, get_ending(evidence, record, &word), &ending))
		return false;

	/* A long run of zeros may be a hole in the file, unless most samples end in one. */
	if (trailing_zeros(record) == MAX_ZEROS && ending->count < all_endings(evidence).count / 2)
		return false;

	/* A value that grows, such as a time, is at its highest just before a cut. */
	margin = ending->highest - ending->lowest;
	return word < ending->lowest ? ending->lowest - word <= margin :
	       word <= ending->highest || word - ending->highest <= margin;
}

/* Return whether the sample_id of @record, which is no sample, looks like those of others. */
static bool has_usual_trailer(const struct data_evidence *evidence,
			      const struct data_record *record)
{
	const struct perf_event_attr *attr = &evidence->rules.walk.event->attr;
	u64 time = evidence->rules.walk.vars[DATA_VAR_TIME];

	if (time)
		return !evidence->last_time || is_near_samples(evidence, time, SIDE_BAND_MARGIN);
	/* One that perf has synthesized ends in padding and an empty sample_id, and no more. */
	return trailing_zeros(record) <= data_attr__trailer_size(attr) + 2 * sizeof(u64);
}

/* Return whether the last byte of @record could be a part of the @damage that follows it. */
static bool ends_like(const struct data_record *record, const u8 *damage)
{
	const u8 *end = record->bytes + record->header.size;

	if (!memchr_inv((void *)damage, damage[0], sizeof(u32)))
		return end[-1] == damage[0];
	/* Random bytes are seldom zero. */
	return end[-1] || end[-2] || memchr(damage, 0, sizeof(u32));
}

bool data_evidence__is_touched(struct data_evidence *evidence, const struct data_record *record,
			       const u8 *damage)
{
	const u8 *end = record->bytes + record->header.size;
	struct data_walk *walk = &evidence->rules.walk;
	u32 type = record->header.type;

	/* AUX data and zstd data have decoders, which find damage better than we could. */
	if (record->payload_size || data_header__is_container(&record->header))
		return false;

	/* Where bytes are missing, a sample ends in the fields of another. */
	data_walk__record(walk, record->bytes);
	if (type == PERF_RECORD_SAMPLE && evidence->last_time && walk->vars[DATA_VAR_TIME] &&
	    !has_usual_time(evidence))
		return true;
	if (record->header.size == sizeof(record->header))
		return false;
	if (!ends_like(record, damage))
		return type == PERF_RECORD_SAMPLE && has_absurd_ending(evidence, record);

	if (type == PERF_RECORD_SAMPLE)
		return !has_usual_ending(evidence, record);
	if (walk->event && data_attr__trailer_size(&walk->event->attr))
		return !has_usual_trailer(evidence, record);
	/* All other records end in padding or in a small number. */
	return end[-1] && end[-2];
}

bool data_evidence__is_overgrown(struct data_evidence *evidence, const struct data_record *record)
{
	/* Only what ends in a string or a list fits its layout at any size. */
	switch (record->header.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_COMM:
	case PERF_RECORD_CGROUP:
	case PERF_RECORD_EVENT_UPDATE:
	case PERF_RECORD_AUXTRACE_INFO:
		break;
	default:
		if (!evidence->rules.walk.surplus)
			return false;
	}

	for (size_t at = sizeof(u64); at + sizeof(u64) <= record->header.size; at += sizeof(u64)) {
		struct perf_event_header last = data_evidence__header(evidence, record->bytes + at);
		struct data_walk walk;

		if (last.size != record->header.size - at || !data_header__is_known(&last))
			continue;
		walk = evidence->rules.walk;
		if (data_walk__is_exact_record(&walk, record->bytes + at)) {
			refuse(evidence, record, "its size takes in other records");
			return true;
		}
	}
	return false;
}
