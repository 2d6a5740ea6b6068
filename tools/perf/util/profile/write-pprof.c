// SPDX-License-Identifier: GPL-2.0
/*
 * The format is defined in proto/profile.proto of https://github.com/google/pprof.
 * An ID there is the profile's number plus 1, and the strings are the profile's own.
 */
#include "write.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "profile.h"
#include "util/strbuf.h"

/* The numbers of the fields of each message */
enum {
	TOP_SAMPLE_TYPE = 1, TOP_SAMPLE, TOP_MAPPING, TOP_LOCATION, TOP_FUNCTION, TOP_STRING,
	TOP_TIME = 9, TOP_DURATION, TOP_PERIOD_TYPE, TOP_PERIOD, TOP_DEFAULT_SAMPLE_TYPE = 14,
};
enum { VALUE_TYPE = 1, VALUE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_STRING, LABEL_NUMBER };
enum {
	MAPPING_ID = 1, MAPPING_START, MAPPING_LIMIT, MAPPING_OFFSET, MAPPING_FILE,
	MAPPING_BUILD_ID, MAPPING_HAS_FUNCTIONS, MAPPING_HAS_FILES, MAPPING_HAS_LINES,
	MAPPING_HAS_INLINES,
};
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };

enum { WIRE_VARINT = 0, WIRE_BYTES = 2 };

enum word { HOST, PROCESS, THREAD, PID, TID, COUNT, NANOSECONDS, NR_WORDS };

static const char * const words[NR_WORDS] = {
	"host", "process", "thread", "pid", "tid", "count", "nanoseconds",
};

/* What a mapping's locations have */
struct mapping_use {
	u32	nr_locations;
	bool	has_lines;
};

struct function {
	u32	name;
	u32	file;
};

struct pprof {
	struct profile		*profile;
	gzFile			out;
	/* Fields of the top message, a message in it, and a message or list in that */
	struct strbuf		top, outer, inner;
	u32			words[NR_WORDS];
	struct profile_set	functions;
	struct mapping_use	*uses;
	/* The first error. Writing goes on, to no effect. */
	int			err;
};

static void put_bytes(struct pprof *pprof, struct strbuf *to, const void *bytes, size_t size)
{
	if (!pprof->err)
		pprof->err = strbuf_add(to, bytes, size);
}

static void put_varint(struct pprof *pprof, struct strbuf *to, u64 value)
{
	u8 bytes[10], *end = bytes;

	for (; value >= 0x80; value >>= 7)
		*end++ = value | 0x80;
	*end++ = value;
	put_bytes(pprof, to, bytes, end - bytes);
}

/* A field that is left out is 0. */
static void put_number(struct pprof *pprof, struct strbuf *to, int field, u64 value)
{
	if (!value)
		return;
	put_varint(pprof, to, field << 3 | WIRE_VARINT);
	put_varint(pprof, to, value);
}

static void put_sized(struct pprof *pprof, struct strbuf *to, int field, const void *bytes,
		      size_t size)
{
	put_varint(pprof, to, field << 3 | WIRE_BYTES);
	put_varint(pprof, to, size);
	put_bytes(pprof, to, bytes, size);
}

static void flush_top(struct pprof *pprof)
{
	if (!pprof->err && pprof->top.len && !gzwrite(pprof->out, pprof->top.buf, pprof->top.len))
		pprof->err = errno ? -errno : -EIO;
	pprof->top.len = 0;
}

static void end_inner(struct pprof *pprof, int field)
{
	put_sized(pprof, &pprof->outer, field, pprof->inner.buf, pprof->inner.len);
	pprof->inner.len = 0;
}

static void end_outer(struct pprof *pprof, int field)
{
	put_sized(pprof, &pprof->top, field, pprof->outer.buf, pprof->outer.len);
	pprof->outer.len = 0;
	flush_top(pprof);
}

static void put_type(struct pprof *pprof, int field, const struct profile_event *event)
{
	put_number(pprof, &pprof->outer, VALUE_TYPE, event->name);
	put_number(pprof, &pprof->outer, VALUE_UNIT,
		   pprof->words[event->is_time ? NANOSECONDS : COUNT]);
	end_outer(pprof, field);
}

static void put_header(struct pprof *pprof)
{
	const struct profile *profile = pprof->profile;
	const struct profile_event *first = profile__event(profile, profile__first_event(profile));
	u64 date = 0, duration = 0;
	bool is_first = true;

	/* Even those with no samples, so that all files of one 'perf record' command merge. */
	for (u32 id = 0; id < profile->events.nr; id++) {
		const struct profile_event *event = profile__event(profile, id);

		if (!event->is_wanted)
			continue;
		put_type(pprof, TOP_SAMPLE_TYPE, event);
		if (is_first) {
			put_type(pprof, TOP_PERIOD_TYPE, event);
			put_number(pprof, &pprof->top, TOP_PERIOD,
				   event->nr_samples ? event->weight / event->nr_samples : 0);
		}
		is_first = false;
	}
	put_number(pprof, &pprof->top, TOP_DEFAULT_SAMPLE_TYPE, first->name);

	/* As when pprof merges files: the earliest date, and the sum of the durations */
	for (size_t i = 0; i < profile->nr_inputs; i++) {
		const struct profile_input *input = &profile->inputs[i];

		if (input->date && (!date || input->date < date))
			date = input->date;
		duration += input->last_time - input->first_time;
	}
	put_number(pprof, &pprof->top, TOP_TIME, date);
	put_number(pprof, &pprof->top, TOP_DURATION, duration);
}

static void put_label(struct pprof *pprof, enum word key, int field, s64 value)
{
	if (!value)
		return;
	put_number(pprof, &pprof->inner, LABEL_KEY, pprof->words[key]);
	put_number(pprof, &pprof->inner, field, value);
	end_inner(pprof, SAMPLE_LABEL);
}

static void put_sample(struct pprof *pprof, const struct profile_count *count, u64 weight)
{
	const struct profile *profile = pprof->profile;
	const struct profile_thread *thread = profile_set__key(&profile->threads, count->thread);
	const u32 *process = profile_set__value(&profile->threads, count->thread);
	size_t depth;
	const u32 *stack = profile_set__list(&profile->stacks, count->stack, &depth);

	while (depth--)
		put_varint(pprof, &pprof->inner, stack[depth] + 1);
	end_inner(pprof, SAMPLE_LOCATIONS);

	for (u32 id = 0; id < profile->events.nr; id++) {
		if (profile__event(profile, id)->is_wanted)
			put_varint(pprof, &pprof->inner, id == count->event ? weight : 0);
	}
	end_inner(pprof, SAMPLE_VALUES);

	put_label(pprof, HOST, LABEL_STRING, profile->inputs[thread->input].host);
	put_label(pprof, PROCESS, LABEL_STRING, *process);
	put_label(pprof, THREAD, LABEL_STRING, thread->name);
	put_label(pprof, PID, LABEL_NUMBER, thread->pid);
	put_label(pprof, TID, LABEL_NUMBER, thread->tid);
	end_outer(pprof, TOP_SAMPLE);
}

static void put_line(struct pprof *pprof, const struct profile_frame *frame)
{
	struct function function = { frame->name, frame->file };
	int id = profile_set__add(&pprof->functions, &function, sizeof(function));

	if (id < 0)
		pprof->err = id;
	put_number(pprof, &pprof->inner, LINE_FUNCTION, id + 1);
	put_number(pprof, &pprof->inner, LINE_NUMBER, frame->line);
	end_inner(pprof, LOCATION_LINE);
	pprof->uses[frame->mapping].has_lines |= frame->line != 0;
}

static void put_location(struct pprof *pprof, u32 id)
{
	const struct profile *profile = pprof->profile;
	size_t nr_frames;
	const struct profile_location *location = profile__location(profile, id, &nr_frames);
	const struct profile_frame *leaf = profile_set__key(&profile->frames, location->frames[0]);
	const struct profile_mapping *mapping = profile_set__key(&profile->mappings, leaf->mapping);
	const u64 *start = profile_set__value(&profile->mappings, leaf->mapping);

	put_number(pprof, &pprof->outer, LOCATION_ID, id + 1);
	if (mapping->path) {
		put_number(pprof, &pprof->outer, LOCATION_MAPPING, leaf->mapping + 1);
		put_number(pprof, &pprof->outer, LOCATION_ADDRESS, *start + location->offset);
		pprof->uses[leaf->mapping].nr_locations++;
	}
	for (size_t i = 0; i < nr_frames; i++)
		put_line(pprof, profile_set__key(&profile->frames, location->frames[i]));
	end_outer(pprof, TOP_LOCATION);
}

static void put_mapping(struct pprof *pprof, u32 id)
{
	const struct profile_mapping *mapping = profile_set__key(&pprof->profile->mappings, id);
	const u64 *start = profile_set__value(&pprof->profile->mappings, id);
	struct strbuf *to = &pprof->outer;

	put_number(pprof, to, MAPPING_ID, id + 1);
	put_number(pprof, to, MAPPING_START, *start);
	put_number(pprof, to, MAPPING_LIMIT, *start + mapping->size);
	put_number(pprof, to, MAPPING_OFFSET, mapping->file_offset);
	put_number(pprof, to, MAPPING_FILE, mapping->path);
	put_number(pprof, to, MAPPING_BUILD_ID, mapping->build_id);
	/* Also with no names, or pprof would take them from whatever file is at that path. */
	put_number(pprof, to, MAPPING_HAS_FUNCTIONS, true);
	put_number(pprof, to, MAPPING_HAS_FILES, pprof->uses[id].has_lines);
	put_number(pprof, to, MAPPING_HAS_LINES, pprof->uses[id].has_lines);
	put_number(pprof, to, MAPPING_HAS_INLINES, pprof->uses[id].has_lines);
	end_outer(pprof, TOP_MAPPING);
}

static bool is_program(const struct profile *profile, u32 id)
{
	const struct profile_mapping *mapping = profile_set__key(&profile->mappings, id);
	const char *path = profile__string(profile, mapping->path);

	return mapping->code == PROFILE_NATIVE && *path == '/' &&
	       !strstr(strrchr(path, '/'), ".so");
}

/* The first mapping is taken for the main binary, so it is the program that was hit most widely. */
static int compare_mappings(const void *id_a, const void *id_b, void *arg)
{
	u32 a = *(const u32 *)id_a, b = *(const u32 *)id_b;
	const struct pprof *pprof = arg;

	return is_program(pprof->profile, b) - is_program(pprof->profile, a) ?:
	       (int)(pprof->uses[b].nr_locations - pprof->uses[a].nr_locations) ?: (int)(a - b);
}

static void put_mappings(struct pprof *pprof)
{
	u32 *order = profile_set__sorted(&pprof->profile->mappings, compare_mappings, pprof);

	if (!order)
		pprof->err = -ENOMEM;
	for (u32 i = 0; order && i < pprof->profile->mappings.nr; i++) {
		if (pprof->uses[order[i]].nr_locations)
			put_mapping(pprof, order[i]);
	}
	free(order);
}

/* A function gets no system name, or pprof would demangle its name again, and shorten it. */
static void put_function(struct pprof *pprof, u32 id)
{
	const struct function *function = profile_set__key(&pprof->functions, id);

	put_number(pprof, &pprof->outer, FUNCTION_ID, id + 1);
	put_number(pprof, &pprof->outer, FUNCTION_NAME, function->name);
	put_number(pprof, &pprof->outer, FUNCTION_FILE, function->file);
	end_outer(pprof, TOP_FUNCTION);
}

static int put_profile(struct pprof *pprof)
{
	struct profile *profile = pprof->profile;

	for (int word = 0; word < NR_WORDS; word++) {
		int id = profile__add_string(profile, words[word]);

		if (id < 0)
			return id;
		pprof->words[word] = id;
	}

	put_header(pprof);
	for (u32 id = 0; id < profile->counts.nr; id++) {
		const struct profile_count *count = profile_set__key(&profile->counts, id);
		const struct profile_weight *sum = profile_set__value(&profile->counts, id);

		if (profile__event(profile, count->event)->is_wanted)
			put_sample(pprof, count, sum->weight);
	}
	for (u32 id = 0; id < profile->locations.nr; id++)
		put_location(pprof, id);
	put_mappings(pprof);
	for (u32 id = 0; id < pprof->functions.nr; id++)
		put_function(pprof, id);
	for (u32 id = 0; id < profile->strings.nr; id++) {
		const char *text = profile__string(profile, id);

		put_sized(pprof, &pprof->top, TOP_STRING, text, strlen(text));
		flush_top(pprof);
	}
	return pprof->err;
}

int profile__write_pprof(struct profile *profile, FILE *out)
{
	struct pprof pprof = {
		.profile = profile, .top = STRBUF_INIT, .outer = STRBUF_INIT, .inner = STRBUF_INIT,
	};
	int fd = dup(fileno(out)), err;

	if (fd < 0)
		return -errno;
	/* Higher levels take much longer, for little gain. */
	pprof.out = gzdopen(fd, "wb2");
	if (!pprof.out) {
		close(fd);
		return -ENOMEM;
	}

	pprof.uses = calloc(profile->mappings.nr, sizeof(*pprof.uses));
	err = pprof.uses ? put_profile(&pprof) : -ENOMEM;
	if (gzclose(pprof.out) != Z_OK && !err)
		err = errno ? -errno : -EIO;

	strbuf_release(&pprof.top);
	strbuf_release(&pprof.outer);
	strbuf_release(&pprof.inner);
	profile_set__exit(&pprof.functions);
	free(pprof.uses);
	return err;
}
