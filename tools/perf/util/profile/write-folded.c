// SPDX-License-Identifier: GPL-2.0
#include "write.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>

#include "profile.h"
#include "util/util.h"

struct folder {
	const struct profile	*profile;
	/* The names as they are written, which may make two of them the same */
	struct profile_set	fields;
	/* The field of each frame, and of each thread */
	u32			*frame_fields;
	u32			*thread_fields;
	/* From a list of fields to its weight */
	struct profile_set	lines;
	u32			*line;
	size_t			max_line;
};

static int add_field(struct folder *folder, u32 name, bool may_end_line)
{
	char *text = strdup(name ? profile__string(folder->profile, name) : "[unknown]"), *space;
	int id;

	if (!text)
		return -ENOMEM;

	strreplace(text, ';', ':');
	/* flamegraph.pl would take a number there for the first of two weights. */
	space = strrchr(text, ' ');
	if (may_end_line && space && !space[1 + strspn(space + 1, "0123456789.")])
		*space = '_';

	id = profile_set__add(&folder->fields, text, strlen(text) + 1);
	free(text);
	return id;
}

static int add_fields(struct folder *folder)
{
	const struct profile *profile = folder->profile;
	int id = 0;

	folder->frame_fields = calloc(profile->frames.nr, sizeof(u32));
	folder->thread_fields = calloc(profile->threads.nr, sizeof(u32));
	if (!folder->frame_fields || !folder->thread_fields)
		return -ENOMEM;

	for (u32 i = 0; id >= 0 && i < profile->frames.nr; i++) {
		const struct profile_frame *frame = profile_set__key(&profile->frames, i);

		id = add_field(folder, frame->name, /*may_end_line=*/true);
		folder->frame_fields[i] = id;
	}
	for (u32 i = 0; id >= 0 && i < profile->threads.nr; i++) {
		const struct profile_thread *thread = profile_set__key(&profile->threads, i);

		id = add_field(folder, thread->name, /*may_end_line=*/false);
		folder->thread_fields[i] = id;
	}
	return min(id, 0);
}

static int add_line(struct folder *folder, const struct profile_count *count, u64 weight)
{
	const struct profile *profile = folder->profile;
	size_t depth, nr_frames, nr = 1;
	const u32 *stack = profile_set__list(&profile->stacks, count->stack, &depth);
	int id;

	for (size_t i = 0; i < depth; i++) {
		const u32 *frames = profile__location(profile, stack[i], &nr_frames)->frames;

		if (realloc_array_as_needed(folder->line, folder->max_line, nr + nr_frames, NULL))
			return -ENOMEM;
		while (nr_frames--)
			folder->line[nr++] = folder->frame_fields[frames[nr_frames]];
	}
	folder->line[0] = folder->thread_fields[count->thread];

	id = profile_set__add(&folder->lines, folder->line, nr * sizeof(*folder->line));
	if (id < 0)
		return id;
	*(u64 *)profile_set__value(&folder->lines, id) += weight;
	return 0;
}

/* By name, so that the order depends neither on that of the samples nor on that of the inputs. */
static int compare_lines(const void *id_a, const void *id_b, void *arg)
{
	const struct folder *folder = arg;
	size_t nr_a, nr_b;
	const u32 *a = profile_set__list(&folder->lines, *(const u32 *)id_a, &nr_a);
	const u32 *b = profile_set__list(&folder->lines, *(const u32 *)id_b, &nr_b);

	for (size_t i = 0; i < nr_a && i < nr_b; i++) {
		if (a[i] != b[i])
			return strcmp(profile_set__key(&folder->fields, a[i]),
				      profile_set__key(&folder->fields, b[i]));
	}
	return (nr_a > nr_b) - (nr_a < nr_b);
}

static int print_lines(struct folder *folder, FILE *out)
{
	u32 *order = profile_set__sorted(&folder->lines, compare_lines, folder);

	if (!order)
		return -ENOMEM;

	for (u32 i = 0; i < folder->lines.nr; i++) {
		size_t nr;
		const u32 *line = profile_set__list(&folder->lines, order[i], &nr);

		for (size_t at = 0; at < nr; at++) {
			fputs(profile_set__key(&folder->fields, line[at]), out);
			putc_unlocked(at + 1 < nr ? ';' : ' ', out);
		}
		fprintf(out, "%" PRIu64 "\n", *(u64 *)profile_set__value(&folder->lines, order[i]));
	}
	free(order);
	return 0;
}

int profile__write_folded(struct profile *profile, FILE *out)
{
	struct folder folder = { .profile = profile, .lines.value_size = sizeof(u64) };
	u32 event = profile__first_event(profile);
	int err = add_fields(&folder);

	for (u32 i = 0; !err && i < profile->counts.nr; i++) {
		const struct profile_count *count = profile_set__key(&profile->counts, i);
		const struct profile_weight *sum = profile_set__value(&profile->counts, i);

		if (count->event == event)
			err = add_line(&folder, count, sum->weight);
	}
	if (!err)
		err = print_lines(&folder, out);

	profile_set__exit(&folder.fields);
	profile_set__exit(&folder.lines);
	free(folder.frame_fields);
	free(folder.thread_fields);
	free(folder.line);
	return err;
}
