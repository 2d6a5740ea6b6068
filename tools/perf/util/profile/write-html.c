// SPDX-License-Identifier: GPL-2.0
/* The page is the files in page/, with the profile as JSON. page/model.js reads that. */
#include "write.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "page.h"
#include "profile.h"

/* A profile's strings have no control characters. With no '<', none can end the script. */
static void put_string(const struct profile *profile, const char *before, u32 id, FILE *out)
{
	fprintf(out, "%s\"", before);
	for (const char *at = profile__string(profile, id); *at; at++) {
		if (*at == '"' || *at == '\\' || *at == '<')
			fprintf(out, "\\u%04x", *at);
		else
			putc_unlocked(*at, out);
	}
	fputc('"', out);
}

static const char *comma(size_t index)
{
	return index ? "," : "";
}

static void put_inputs(const struct profile *profile, FILE *out)
{
	for (size_t i = 0; i < profile->nr_inputs; i++) {
		const struct profile_input *input = &profile->inputs[i];

		fprintf(out, "%s{\"side\":%d,\"duration\":%" PRIu64, comma(i), input->is_base,
			input->last_time - input->first_time);
		put_string(profile, ",\"name\":", input->name, out);
		put_string(profile, ",\"host\":", input->host, out);
		put_string(profile, ",\"command\":", input->command, out);
		fputc('}', out);
	}
}

static void put_events(const struct profile *profile, FILE *out)
{
	u32 first = profile__first_event(profile);

	for (u32 id = 0; id < profile->events.nr; id++) {
		const struct profile_event *event = profile__event(profile, id);

		fprintf(out, "%s{\"isTime\":%d,\"hasSamples\":%d,\"isFirst\":%d", comma(id),
			event->is_time, event->nr_samples != 0, id == first);
		put_string(profile, ",\"name\":", event->name, out);
		fputc('}', out);
	}
}

static void put_strings(const struct profile *profile, FILE *out)
{
	for (u32 id = 0; id < profile->strings.nr; id++)
		put_string(profile, comma(id), id, out);
}

static void put_threads(const struct profile *profile, FILE *out)
{
	for (u32 id = 0; id < profile->threads.nr; id++) {
		const struct profile_thread *thread = profile_set__key(&profile->threads, id);
		const u32 *process = profile_set__value(&profile->threads, id);

		fprintf(out, "%s[%u,%d,%d,%u,%u]", comma(id), thread->input, thread->pid,
			thread->tid, thread->name, *process);
	}
}

static void put_frames(const struct profile *profile, FILE *out)
{
	for (u32 id = 0; id < profile->frames.nr; id++) {
		const struct profile_frame *frame = profile_set__key(&profile->frames, id);
		const struct profile_mapping *mapping;

		mapping = profile_set__key(&profile->mappings, frame->mapping);
		fprintf(out, "%s[%u,%u,%u,%u,%u,%u,%u]", comma(id), frame->name, frame->file,
			frame->line, mapping->path, (u32)mapping->code, frame->is_named,
			frame->is_inlined);
	}
}

/* Each is five numbers in a row. */
static void put_counts(const struct profile *profile, FILE *out)
{
	for (u32 id = 0; id < profile->counts.nr; id++) {
		const struct profile_count *count = profile_set__key(&profile->counts, id);
		const struct profile_weight *sum = profile_set__value(&profile->counts, id);

		fprintf(out, "%s%u,%u,%u,%" PRIu64 ",%" PRIu64, comma(id), count->stack,
			count->thread, count->event, sum->weight, sum->nr_samples);
	}
}

static int compare_stacks(const void *id_a, const void *id_b, void *stacks)
{
	size_t nr_a, nr_b;
	const u32 *a = profile_set__list(stacks, *(const u32 *)id_a, &nr_a);
	const u32 *b = profile_set__list(stacks, *(const u32 *)id_b, &nr_b);

	return memcmp(a, b, min(nr_a, nr_b) * sizeof(u32)) ?: (nr_a > nr_b) - (nr_a < nr_b);
}

static size_t count_frames(const struct profile *profile, const u32 *locations, size_t nr)
{
	size_t sum = 0, nr_frames;

	for (size_t i = 0; i < nr; i++) {
		profile__location(profile, locations[i], &nr_frames);
		sum += nr_frames;
	}
	return sum;
}

/*
 * Each is its number, how many outer frames it shares with the one before, how many
 * more it has, and those. In this @order, most of a stack is shared.
 */
static void put_stacks(const struct profile *profile, const u32 *order, FILE *out)
{
	const u32 *previous = NULL;
	size_t nr_previous = 0;

	for (u32 i = 0; i < profile->stacks.nr; i++) {
		size_t nr, nr_frames, at = 0;
		const u32 *stack = profile_set__list(&profile->stacks, order[i], &nr), *frames;

		while (at < nr && at < nr_previous && stack[at] == previous[at])
			at++;
		fprintf(out, "%s%u,%zu,%zu", comma(i), order[i], count_frames(profile, stack, at),
			count_frames(profile, stack + at, nr - at));

		for (; at < nr; at++) {
			frames = profile__location(profile, stack[at], &nr_frames)->frames;
			while (nr_frames--)
				fprintf(out, ",%u", frames[nr_frames]);
		}
		previous = stack;
		nr_previous = nr;
	}
}

static void put_data(const struct profile *profile, const u32 *order, FILE *out)
{
	fputs("{\"inputs\":[", out);
	put_inputs(profile, out);
	fputs("],\n\"events\":[", out);
	put_events(profile, out);
	fputs("],\n\"strings\":[", out);
	put_strings(profile, out);
	fputs("],\n\"threads\":[", out);
	put_threads(profile, out);
	fputs("],\n\"frames\":[", out);
	put_frames(profile, out);
	fputs("],\n\"stacks\":[", out);
	put_stacks(profile, order, out);
	fputs("],\n\"counts\":[", out);
	put_counts(profile, out);
	fputs("]}", out);
}

/* Write @markup up to @mark, and return what follows that. */
static const char *put_until(const char *markup, const char *mark, FILE *out)
{
	const char *end = strstr(markup, mark);

	fwrite(markup, 1, end - markup, out);
	return end + strlen(mark);
}

int profile__write_html(struct profile *profile, FILE *out)
{
	u32 *order = profile_set__sorted(&profile->stacks, compare_stacks, &profile->stacks);
	const char *markup = profile_page_markup;

	if (!order)
		return -ENOMEM;

	markup = put_until(markup, "@style@", out);
	fputs(profile_page_style, out);
	markup = put_until(markup, "@data@", out);
	put_data(profile, order, out);
	markup = put_until(markup, "@script@", out);
	fputs(profile_page_script, out);
	fputs(markup, out);
	free(order);
	return 0;
}
