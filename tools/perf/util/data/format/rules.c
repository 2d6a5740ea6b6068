// SPDX-License-Identifier: GPL-2.0
#include "rules.h"

#include <stdint.h>
#include <stdio.h>
#include <linux/bits.h>
#include <linux/ctype.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "events.h"
#include "simpleperf.h"

#define TRACING_MAGIC		"\027\010Dtracing"
#define MAX_SCHED_DOMAINS	64

/* A walk over a feature, which checks what a layout can't say. */
struct feature_walk {
	struct data_walk	walk;
	u64			feature;
	bool			has_empty_string;
	const char		*flaw;
	/* What earlier fields have said */
	u64			first_free;
	u64			limit;
};

void data_rules__init(struct data_rules *rules, const struct data_recording *recording)
{
	*rules = (struct data_rules) {};
	data_walk__init(&rules->walk, recording, recording->foreign, /*visitor=*/NULL);
}

static enum data_breach breach(struct data_rules *rules, enum data_breach what, const char *cause)
{
	if (cause)
		snprintf(rules->cause, sizeof(rules->cause), "%s", cause);
	else
		data_walk__explain(&rules->walk, rules->cause, sizeof(rules->cause));
	return what;
}

/* Step over @word at *@text, and then over any number of the characters in @set. */
static bool skip(const char **text, const char *end, const char *word, const char *set)
{
	if ((size_t)(end - *text) < strlen(word) || memcmp(*text, word, strlen(word)))
		return false;

	*text += strlen(word);
	while (*text < end && **text && strchr(set, **text))
		++*text;
	return true;
}

/* libtraceevent gives up on all tracing data at a format that has no name or ID. */
static bool is_format(const char *text, size_t size)
{
	const char *end = text + size;

	for (size_t i = 0; i < size; i++) {
		if (iscntrl(text[i]) && !isspace(text[i]))
			return false;
	}
	if (!skip(&text, end, "name:", " ") || text == end || isspace(*text))
		return false;
	while (text < end && (isalnum(*text) || strchr("_-.", *text)))
		text++;
	return skip(&text, end, "\nID: ", "0123456789") && skip(&text, end, "\nformat:\n", "");
}

static const char *check_tracing_data(const struct data_field *field, const char *text, size_t size)
{
	if (field->kind == DATA_BYTES && memcmp(text, TRACING_MAGIC, size))
		return "its magic number is wrong";
	if (field->kind == DATA_PAD && memcmp(text, "header_page", min_t(size_t, size, 12)) &&
	    memcmp(text, "header_event", size))
		return "a part of it has the wrong name";
	if (field->kind == DATA_TEXT && !field->name && !is_format(text, size))
		return "a tracepoint's format is garbled";
	return NULL;
}

static bool is_cpu_list(const char *text, size_t size)
{
	const char *end = text + strnlen(text, size);

	return skip(&text, end, "", "0123456789,-") && text == end;
}

/* Groups follow each other, and lie among the events. Some streams list the events later. */
static const char *check_group(struct feature_walk *check, const char *name, u64 value)
{
	size_t nr_events = check->walk.recording->nr_events;

	if (!strcmp(name, "leader_idx")) {
		if (value < check->first_free)
			return "its groups overlap";
		check->first_free = value;
	} else if (!strcmp(name, "nr_members")) {
		check->first_free += value;
		if (!value || (nr_events && check->first_free > nr_events))
			return "a group has members that are not among the events";
	}
	return NULL;
}

static const char *check_domain(struct feature_walk *check, const char *name, u64 value)
{
	if (!strcmp(name, "max_sched_domains")) {
		check->limit = value;
		return value > MAX_SCHED_DOMAINS ? "it has too many domains" : NULL;
	}
	if (!strcmp(name, "cpu") && value >= check->walk.recording->nr_cpus)
		return "it tells of a CPU that NRCPUS lacks";
	if ((!strcmp(name, "nr") && value > check->limit) ||
	    (!strcmp(name, "domain") && value >= check->limit))
		return "a CPU has too many domains";
	return NULL;
}

static const char *check_number(struct feature_walk *check, const char *name, u64 value)
{
	switch (check->feature) {
	case HEADER_CPU_TOPOLOGY:
		if (!strcmp(name, "nr") && value > check->walk.recording->nr_cpus)
			return "it tells of CPUs that NRCPUS lacks";
		return NULL;
	case HEADER_GROUP_DESC:
		return check_group(check, name, value);
	case HEADER_CPU_DOMAIN_INFO:
		return check_domain(check, name, value);
	default:
		return NULL;
	}
}

static void check_value(struct data_walk *walk, const struct data_field *field, const u8 *bytes,
			size_t size)
{
	struct feature_walk *check = container_of(walk, struct feature_walk, walk);
	const char *text = (const char *)bytes;

	if (check->flaw)
		return;

	if (check->feature == HEADER_TRACING_DATA)
		check->flaw = check_tracing_data(field, text, size);
	else if (field->kind == DATA_INT && field->name)
		check->flaw = check_number(check, field->name, data_walk__int(walk, bytes, size));
	else if (field->kind == DATA_TEXT && !size)
		/* The length of a string counts its NUL. */
		check->has_empty_string = true;
	else if (field->kind == DATA_TEXT && check->feature == HEADER_NUMA_TOPOLOGY &&
		 !is_cpu_list(text, size))
		check->flaw = "a list of CPUs is garbled";
}

enum data_breach data_rules__feature(struct data_rules *rules, u64 feature, const void *bytes,
				     size_t size)
{
	static const struct data_visitor visitor = { .value = check_value };
	const struct data_recording *recording = rules->walk.recording;
	struct feature_walk check = { .walk = rules->walk, .feature = feature };

	check.walk.visitor = &visitor;
	data_walk__feature(&check.walk, feature, bytes, size);
	rules->walk = check.walk;
	rules->walk.visitor = NULL;
	rules->has_empty_string = check.has_empty_string;

	if (check.walk.flaw)
		return breach(rules, DATA_BREACH_FEATURE, NULL);
	/* With a count or a length zeroed, what it counted is left over. */
	if (data_layout__feature(feature) && check.walk.surplus > sizeof(u64) &&
	    (check.has_empty_string || !data_recording__u32(recording, bytes)))
		return breach(rules, DATA_BREACH_FEATURE, "it has been zeroed");
	if (feature == HEADER_NRCPUS && size && !data_recording__nr_cpus(recording, bytes, size))
		return breach(rules, DATA_BREACH_FEATURE, "its numbers of CPUs are impossible");
	return check.flaw ? breach(rules, DATA_BREACH_FEATURE, check.flaw) : DATA_BREACH_NONE;
}

size_t data_rules__intact_build_ids(struct data_rules *rules, const struct data_blob *table)
{
	size_t at = 0;

	while (table->size - at >= sizeof(struct perf_event_header)) {
		size_t size = data_header__read(table->bytes + at, rules->walk.foreign).size;

		if (size < sizeof(struct perf_event_header) || size > table->size - at ||
		    data_walk__feature(&rules->walk, HEADER_BUILD_ID, table->bytes + at, size))
			break;
		at += size;
	}
	return at;
}

static bool indexes_known_ids(const struct data_recording *recording, const void *record)
{
	const void *entry = record + sizeof(struct perf_record_id_index);
	u64 nr = data_recording__u64(recording, record + offsetof(struct perf_record_id_index, nr));

	for (; nr; nr--, entry += sizeof(struct id_index_entry)) {
		if (!data_recording__find_event(recording, data_recording__u64(recording, entry)))
			return false;
	}
	return true;
}

static bool tells_of_known_event(const struct data_recording *recording,
				 const struct data_record *record)
{
	u64 id;

	if (record->header.type == PERF_RECORD_ID_INDEX)
		return indexes_known_ids(recording, record->bytes);
	if (record->header.type == PERF_RECORD_EVENT_UPDATE)
		id = data_recording__u64(recording,
					 record->bytes +
					 offsetof(struct perf_record_event_update, id));
	else if (record->header.type == PERF_RECORD_STAT)
		id = data_recording__u64(recording,
					 record->bytes + offsetof(struct perf_record_stat, id));
	else
		return true;

	/* An event that perf makes up has the ID 0. */
	return recording->nr_events == 1 || (recording->nr_events && !id) ||
	       data_recording__find_event(recording, id);
}

static bool is_cpu(u16 cpu)
{
	return cpu < INT16_MAX;
}

static bool is_list_of_cpus(const struct data_recording *recording, const void *list)
{
	u16 nr = data_recording__u16(recording, list);

	for (size_t i = 1; i <= nr; i++) {
		u16 cpu = data_recording__u16(recording, list + i * sizeof(cpu));

		/* All ones stand for any CPU. */
		if (!is_cpu(cpu) && cpu != UINT16_MAX)
			return false;
	}
	return nr;
}

static const char *check_cpu_mask(const struct data_recording *recording, const void *mask)
{
	size_t nr = data_recording__u16(recording, mask);
	size_t long_size = data_recording__u16(recording, mask + sizeof(u16));
	/* The words start at the first multiple of their size. */
	const void *words = mask + long_size;

	if (long_size != sizeof(u32) && long_size != sizeof(u64))
		return "the words of a mask have 4 or 8 bytes";
	if (nr * long_size * BITS_PER_BYTE >= INT16_MAX ||
	    !memchr_inv((void *)words, 0, nr * long_size))
		return "its mask of CPUs is empty or too large";
	return NULL;
}

/* A map is valid if cpu_map__new_data() can read it. */
static const char *check_cpu_map(const struct data_recording *recording, const void *map)
{
	const void *body = map + sizeof(u16);
	u16 first, last;

	switch (data_recording__u16(recording, map)) {
	case PERF_CPU_MAP__CPUS:
		return is_list_of_cpus(recording, body) ? NULL : "its list of CPUs is impossible";
	case PERF_CPU_MAP__MASK:
		return check_cpu_mask(recording, body);
	case PERF_CPU_MAP__RANGE_CPUS:
		/* The flag for any CPU, and its padding, come first. */
		first = data_recording__u16(recording, body + sizeof(u16));
		last = data_recording__u16(recording, body + 2 * sizeof(u16));
		return first <= last && is_cpu(last) ? NULL : "its range of CPUs is impossible";
	default:
		return "no map of CPUs has that type";
	}
}

/* Return what is impossible in a well-formed record of perf's own, or NULL. */
static const char *check_user_record(struct data_rules *rules, const struct data_record *record)
{
	const struct data_recording *recording = rules->walk.recording;
	const void *body = record->bytes + sizeof(record->header);
	u32 thread;

	switch (record->header.type) {
	case PERF_RECORD_CPU_MAP:
		return check_cpu_map(recording, body);
	case PERF_RECORD_THREAD_MAP:
		rules->nr_threads = data_recording__u64(recording, body);
		break;
	case PERF_RECORD_STAT:
		thread = data_recording__u32(recording,
					     record->bytes +
					     offsetof(struct perf_record_stat, thread));
		if (rules->nr_threads && thread >= rules->nr_threads)
			return "its thread is not in the map of threads";
		break;
	default:
		break;
	}
	return NULL;
}

/* No task has such a mapping. Writers guess at the kernel's, so those only draw a warning. */
static bool is_wrapping_mapping(const struct data_recording *recording,
				const struct data_record *record)
{
	const struct perf_record_mmap *mmap = (const void *)record->bytes;
	u16 cpumode = record->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	u64 start;

	if (record->header.type != PERF_RECORD_MMAP && record->header.type != PERF_RECORD_MMAP2)
		return false;
	if (cpumode == PERF_RECORD_MISC_KERNEL || cpumode == PERF_RECORD_MISC_GUEST_KERNEL)
		return false;

	start = data_recording__u64(recording, &mmap->start);
	return start + data_recording__u64(recording, &mmap->len) < start;
}

static enum data_breach judge_feature_record(struct data_rules *rules,
					     const struct data_record *record)
{
	const size_t start = sizeof(struct perf_record_header_feature);
	u64 feature = data_recording__u64(rules->walk.recording,
					  record->bytes + sizeof(record->header));
	enum data_breach found;

	found = data_rules__feature(rules, feature, record->bytes + start,
				    record->header.size - start);
	rules->walk.vars[DATA_VAR_TAG] = feature;
	return found;
}

static noinline enum data_breach judge_events(struct data_rules *rules)
{
	const char *flaw = data_events__find_conflict(rules->walk.recording);

	if (flaw)
		return breach(rules, DATA_BREACH_EVENTS, flaw);
	rules->nr_agreed = rules->walk.recording->nr_events;
	return DATA_BREACH_NONE;
}

static bool has_optional_fields(const struct data_field *field)
{
	while (field->kind != DATA_END && field->kind != DATA_MAY_END)
		field++;
	return field->kind == DATA_MAY_END;
}

/* Writers pad perf's own records, and that padding must not be read as an optional field. */
static bool is_always_aligned(u32 type)
{
	const struct data_layout *layout = data_layout__record(type);

	return type < PERF_RECORD_USER_TYPE_START ||
	       (layout && has_optional_fields(layout->fields));
}

enum data_breach data_rules__record(struct data_rules *rules, const struct data_record *record)
{
	const struct perf_event_header *header = &record->header;
	bool is_kernels = header->type < PERF_RECORD_USER_TYPE_START;
	struct data_walk *walk = &rules->walk;
	size_t nr_events = walk->recording->nr_events;
	const char *flaw;

	/* An empty one only marks the end of the features. */
	if (header->type == PERF_RECORD_HEADER_FEATURE &&
	    header->size > sizeof(struct perf_record_header_feature))
		return judge_feature_record(rules, record);

	data_walk__record(walk, record->bytes);
	if (unlikely(header->size % sizeof(u64) && is_always_aligned(header->type)) &&
	    !simpleperf__has_cut_stack(walk->recording, record))
		return breach(rules, DATA_BREACH_RECORD, "its size is not a multiple of 8");
	if (unlikely(is_kernels && !nr_events))
		return breach(rules, DATA_BREACH_NO_EVENT, "no event has been described");
	if (header->type == PERF_RECORD_SAMPLE && unlikely(rules->nr_agreed != nr_events) &&
	    judge_events(rules))
		return DATA_BREACH_EVENTS;

	if (unlikely(walk->flaw))
		return breach(rules, walk->flaw == DATA_FLAW_UNKNOWN_ID ? DATA_BREACH_OWN_ID :
									  DATA_BREACH_RECORD, NULL);
	if (unlikely(is_wrapping_mapping(walk->recording, record)))
		return breach(rules, DATA_BREACH_RECORD, "it maps beyond the last address");
	if (is_kernels)
		return DATA_BREACH_NONE;

	flaw = check_user_record(rules, record);
	if (flaw)
		return breach(rules, DATA_BREACH_RECORD, flaw);
	if (!tells_of_known_event(walk->recording, record))
		return breach(rules, DATA_BREACH_LISTED_ID, "it tells of an ID that no event has");
	if (header->type == SIMPLEPERF_RECORD_EVENT_ID && nr_events > 1)
		flaw = simpleperf__check_ids(walk->recording, record);
	return flaw ? breach(rules, DATA_BREACH_LISTED_ID, flaw) : DATA_BREACH_NONE;
}
