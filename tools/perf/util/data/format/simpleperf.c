// SPDX-License-Identifier: GPL-2.0
#include "simpleperf.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <linux/bitops.h>
#include <linux/kernel.h>

#include "describe.h"
#include "event-names.h"
#include "events.h"
#include "layout-simpleperf.h"
#include "util/auxtrace.h"
#include "walk.h"

bool simpleperf__wrote_record(const struct perf_event_header *header)
{
	return data_layout__simpleperf_record(header->type) ||
	       data_header__holds_tracing_data(header);
}

/* The oldest versions have no feature of their own. */
static bool is_its_command(const struct data_recording *recording)
{
	const struct data_blob *cmdline = &recording->features[HEADER_CMDLINE];
	const size_t first_word = 2 * sizeof(u32);
	const char *program, *slash;

	if (recording->features[HEADER_VERSION].bytes || cmdline->size <= first_word ||
	    !memchr(cmdline->bytes + first_word, '\0', cmdline->size - first_word))
		return false;

	program = cmdline->bytes + first_word;
	slash = strrchr(program, '/');
	return strstr(slash ? slash : program, "simpleperf");
}

bool simpleperf__wrote_features(const struct data_recording *recording)
{
	/* The bitmap outlasts the features of a file that is cut short. */
	return test_bit(SIMPLEPERF_FEATURE_META_INFO, recording->header.adds_features) ||
	       is_its_command(recording);
}

static bool is_tracing_data(const struct perf_event_header *header)
{
	return header->type == SIMPLEPERF_RECORD_TRACING_DATA ||
	       data_header__holds_tracing_data(header);
}

bool simpleperf__holds_tracing_data(enum simpleperf_split *split, const struct data_record *record,
				    const struct data_recording *recording)
{
	const struct perf_event_header *header = &record->header;
	bool was_in_it = *split == SIMPLEPERF_SPLIT_TRACING_DATA;

	/* The pieces may be spread over containers. */
	if (data_header__is_container(header))
		return false;
	if (header->type != SIMPLEPERF_RECORD_SPLIT) {
		*split = SIMPLEPERF_SPLIT_NONE;
		return header->type == SIMPLEPERF_RECORD_SPLIT_END ? was_in_it :
								     is_tracing_data(header);
	}

	/* The first piece starts with the header of the whole. */
	if (*split == SIMPLEPERF_SPLIT_NONE && header->size >= 2 * sizeof(*header)) {
		u32 type = data_recording__u32(recording, record->bytes + sizeof(*header));

		*split = type == SIMPLEPERF_RECORD_TRACING_DATA ? SIMPLEPERF_SPLIT_TRACING_DATA :
								  SIMPLEPERF_SPLIT_OTHER;
	}
	return *split == SIMPLEPERF_SPLIT_TRACING_DATA;
}

bool simpleperf__get_id(const struct data_recording *recording, const struct data_record *record,
			size_t index, struct simpleperf_id *entry)
{
	const void *nr = record->bytes + sizeof(record->header);
	const void *at = nr + sizeof(u64) + index * sizeof(*entry);

	if (at + sizeof(*entry) > record->bytes + record->header.size ||
	    index >= data_recording__u64(recording, nr))
		return false;

	entry->event = data_recording__u64(recording, at);
	entry->id = data_recording__u64(recording, at + sizeof(u64));
	return true;
}

static int learn_ids(struct data_recording *recording, const struct data_record *record)
{
	struct simpleperf_id entry;
	int err = 0;

	for (size_t i = 0; !err && simpleperf__get_id(recording, record, i, &entry); i++) {
		if (entry.event < recording->nr_events &&
		    !data_recording__find_event(recording, entry.id))
			err = data_recording__add_id(recording, recording->events[entry.event],
						     entry.id);
	}
	return err;
}

void simpleperf_scan__init(struct simpleperf_scan *scan, struct data_recording *recording)
{
	*scan = (struct simpleperf_scan) { .recording = recording, .whole = STRBUF_INIT };
}

void simpleperf_scan__payload(struct simpleperf_scan *scan, const void *bytes, size_t size)
{
	if (!scan->err)
		scan->err = strbuf_add(&scan->whole, bytes, size);
}

bool simpleperf_scan__record(struct simpleperf_scan *scan, const struct data_record *record)
{
	const struct perf_event_header *header = &record->header;
	size_t start = is_tracing_data(header) ? 0 : sizeof(*header);

	if (!scan->err && header->type == SIMPLEPERF_RECORD_EVENT_ID)
		scan->err = learn_ids(scan->recording, record);
	if (!simpleperf__holds_tracing_data(&scan->split, record, scan->recording))
		return false;

	if (!scan->whole.len)
		scan->recording->tracing_data_in_records.offset = record->offset;
	simpleperf_scan__payload(scan, record->bytes + start, header->size - start);
	return true;
}

int simpleperf_scan__finish(struct simpleperf_scan *scan)
{
	const size_t size_at = sizeof(struct perf_event_header), start = size_at + sizeof(u32);
	struct strbuf *whole = &scan->whole;
	int err = scan->err;

	/* If it is cut short, the rules for tracing data find that out. */
	if (!err && whole->len > start) {
		size_t size = data_recording__u32(scan->recording, whole->buf + size_at);

		err = data_blob__set(&scan->recording->tracing_data_in_records, whole->buf + start,
				     min(size, whole->len - start));
	}
	strbuf_release(whole);
	return err;
}

/*
 * 'simpleperf merge' can move an ID to another event, but for perf an ID has one event.
 * So the samples are parsed as those of the first, and then get an ID of the second.
 */
static bool can_move_id(const struct data_recording *recording, const struct data_event *from,
			const struct data_event *to)
{
	return from && data_attr__lays_out_alike(&from->attr, &to->attr) &&
	       !(to->attr.sample_type & PERF_SAMPLE_READ) && to->nr_ids &&
	       data_recording__find_event(recording, to->ids[0]) == to;
}

const char *simpleperf__check_ids(const struct data_recording *recording,
				  const struct data_record *record)
{
	struct simpleperf_id entry;

	for (size_t i = 0; simpleperf__get_id(recording, record, i, &entry); i++) {
		const struct data_event *owner = data_recording__find_event(recording, entry.id);

		if (entry.event >= recording->nr_events)
			return "it gives an ID to an event that does not exist";
		if (owner != recording->events[entry.event] &&
		    !can_move_id(recording, owner, recording->events[entry.event]))
			return "it gives an ID to a second event, with other fields or with counts";
	}
	return NULL;
}

struct stack_search {
	struct data_walk	walk;
	u8			*stack;
	u64			size;
};

static void find_stack(struct data_walk *walk, const struct data_field *field, const u8 *bytes,
		       size_t size)
{
	struct stack_search *search = container_of(walk, struct stack_search, walk);

	if (field->unknown == DATA_UNKNOWN_STACK) {
		search->stack = (u8 *)bytes;
		search->size = size;
	}
}

static struct stack_search search_stack(const struct data_recording *recording, const void *sample)
{
	static const struct data_visitor visitor = { .value = find_stack };
	struct stack_search search = {};

	data_walk__init(&search.walk, recording, recording->foreign, &visitor);
	data_walk__record(&search.walk, sample);
	return search;
}

bool simpleperf__has_cut_stack(const struct data_recording *recording,
			       const struct data_record *record)
{
	size_t size = record->header.size;

	return recording->is_by_simpleperf && record->header.type == PERF_RECORD_SAMPLE &&
	       PERF_ALIGN(size, sizeof(u64)) <= UINT16_MAX &&
	       search_stack(recording, record->bytes).size % sizeof(u64) == size % sizeof(u64);
}

/* The stack's size is in front of it. dyn_size, behind it, still says how much is in use. */
void simpleperf__pad_stack(const struct data_recording *recording, void *sample)
{
	struct stack_search search = search_stack(recording, sample);
	struct perf_event_header *header = sample;
	size_t more = -search.size % sizeof(u64);
	u8 *end;

	if (!more)
		return;

	end = search.stack + search.size;
	memmove(end + more, end, (u8 *)sample + header->size - end);
	memset(end, 0, more);
	search.size += more;
	memcpy(search.stack - sizeof(u64), &search.size, sizeof(u64));
	header->size += more;
}

/* META_INFO is keys and values, each with its NUL. Returns the value of @key, or NULL. */
static const char *meta_info(const struct data_recording *recording, const char *key)
{
	const struct data_blob *info = &recording->features[SIMPLEPERF_FEATURE_META_INFO];
	const char *at = info->bytes, *end;

	if (!info->size || at[info->size - 1])
		return NULL;

	for (end = at + info->size; at < end;) {
		const char *value = at + strlen(at) + 1;

		if (value == end)
			break;
		if (!strcmp(at, key))
			return value;
		at = value + strlen(value) + 1;
	}
	return NULL;
}

/* Return the name of the tracepoint @config, which the caller frees, or NULL. */
static char *tracepoint_name(const struct data_recording *recording, u64 config)
{
	const char *line = meta_info(recording, "event_type_info");
	char tail[64];
	size_t tail_len;

	/* Each line is "name,type,config". */
	tail_len = scnprintf(tail, sizeof(tail), ",%d,%" PRIu64, PERF_TYPE_TRACEPOINT, config);
	while (line && *line) {
		size_t len = strcspn(line, "\n");

		if (len > tail_len && !memcmp(line + len - tail_len, tail, tail_len))
			return strndup(line, len - tail_len);
		line += len + !!line[len];
	}
	return NULL;
}

/* Where it may not record raw data, simpleperf stores no tracing data, but still the names. */
static int name_tracepoints(struct data_recording *out)
{
	char **names = calloc(out->nr_events + 1, sizeof(*names));
	bool has_any = false;
	int err = 0;

	if (!names)
		return -ENOMEM;

	for (size_t i = 0; i < out->nr_events; i++) {
		const struct perf_event_attr *attr = &out->events[i]->attr;

		if (attr->type == PERF_TYPE_TRACEPOINT)
			names[i] = tracepoint_name(out, attr->config);
		has_any |= !!names[i];
	}
	if (has_any)
		err = data_recording__describe(out, (const char *const *)names);
	data_event_names__delete(names, out);
	return err;
}

/* simpleperf's index is entries alone. perf's has a count in front. */
static int count_aux_index(struct data_recording *out)
{
	const struct data_blob *index = &out->features[HEADER_AUXTRACE];
	u64 nr = index->size / sizeof(struct auxtrace_index_entry);
	struct strbuf counted = STRBUF_INIT;
	int err;

	if (!nr || index->size % sizeof(struct auxtrace_index_entry))
		return 0;

	err = strbuf_add(&counted, &nr, sizeof(nr));
	if (!err)
		err = strbuf_add(&counted, index->bytes, index->size);
	if (!err)
		err = data_recording__set_feature(out, HEADER_AUXTRACE, counted.buf, counted.len);
	strbuf_release(&counted);
	return err;
}

int simpleperf__describe(struct data_recording *out, const struct data_recording *in)
{
	const struct data_blob *tracing = &in->tracing_data_in_records;

	if (count_aux_index(out))
		return -ENOMEM;
	if (tracing->size)
		return data_recording__set_feature(out, HEADER_TRACING_DATA, tracing->bytes,
						   tracing->size);
	if (out->features[HEADER_TRACING_DATA].size || out->features[HEADER_EVENT_DESC].size)
		return 0;
	return name_tracepoints(out);
}
