// SPDX-License-Identifier: GPL-2.0
#include "callchain-text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/addr_location.h"
#include "util/callchain.h"
#include "util/dso.h"
#include "util/evsel.h"
#include "util/evsel_fprintf.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/sample.h"
#include "util/strbuf.h"
#include "util/symbol_conf.h"
#include "util/thread.h"
#include "util/util.h"

/* A cache that is full starts again. */
#define MAX_BYTES	(32 << 20)
#define BUCKET_BITS	15
/* With this many slots, a bucket is one cache line. */
#define NR_SLOTS	10

/*
 * All that the text of a frame depends on. So an exec or a new mapping needs no
 * flush, and processes share the frames of what they have mapped alike.
 */
struct frame_key {
	u64		ip;
	struct dso	*dso;
	u64		map_start;
	u64		addr_in_dso;
	u64		kernel_changes;
	unsigned int	print_opts;
	bool		is_return;
};

struct frame {
	struct frame_key	key;
	size_t			size;
	/* The lines of the frame itself and of what is inlined in it */
	char			text[];
};

/* A slot with a tag and no place is of a frame that was seen once. */
struct bucket {
	/* The offset of each frame in callchain_text.frames */
	u32	places[NR_SLOTS];
	/* More bits of each frame's hash */
	u16	tags[NR_SLOTS];
	u32	next_victim;
};

struct address {
	u64	ip;
	u8	cpumode;
	bool	is_return;
};

struct callchain_text {
	/* It has no nodes: the sample's frames are the first cursor.nr of @addresses. */
	struct callchain_cursor	cursor;
	struct address		*addresses;
	size_t			max_addresses;
	/* The text of the sample's frames */
	struct strbuf		chain;

	/* A new frame is resolved and printed here. */
	struct callchain_cursor	resolved;
	FILE			*scratch;
	char			*scratch_text;
	size_t			scratch_size;

	/* The frames lie side by side, from FIRST_PLACE to @end. */
	void			*frames;
	size_t			end;
	struct bucket		buckets[1 << BUCKET_BITS];
};

#define FIRST_PLACE sizeof(u64)

static size_t frame_size(size_t text_size)
{
	return PERF_ALIGN(sizeof(struct frame) + text_size, sizeof(u64));
}

static void drop_frames(struct callchain_text *text)
{
	for (size_t place = FIRST_PLACE; place < text->end;) {
		struct frame *frame = text->frames + place;

		dso__put(frame->key.dso);
		place += frame_size(frame->size);
	}
	text->end = FIRST_PLACE;
}

static struct bucket *bucket_of(struct callchain_text *text, u64 ip)
{
	return &text->buckets[hash_64(ip, BUCKET_BITS)];
}

static int take_address(struct callchain_cursor *cursor, u8 cpumode, u64 ip, bool is_return)
{
	struct callchain_text *text = container_of(cursor, struct callchain_text, cursor);

	if (realloc_array_as_needed(text->addresses, text->max_addresses, cursor->nr, NULL))
		return -ENOMEM;

	text->addresses[cursor->nr++] = (struct address) { ip, cpumode, is_return };
	__builtin_prefetch(bucket_of(text, ip));
	return 0;
}

struct callchain_text *callchain_text__new(void)
{
	struct callchain_text *text = zalloc(sizeof(*text));

	if (!text)
		return NULL;

	text->cursor.take_address = take_address;
	text->frames = malloc(MAX_BYTES);
	text->end = FIRST_PLACE;
	text->scratch = open_memstream(&text->scratch_text, &text->scratch_size);
	if (!text->frames || !text->scratch || strbuf_init(&text->chain, BUFSIZ)) {
		callchain_text__delete(text);
		return NULL;
	}
	return text;
}

void callchain_text__delete(struct callchain_text *text)
{
	if (!text)
		return;

	drop_frames(text);
	free(text->frames);
	free(text->addresses);
	callchain_cursor_cleanup(&text->resolved);
	if (text->scratch)
		fclose(text->scratch);
	free(text->scratch_text);
	strbuf_release(&text->chain);
	free(text);
}

static bool key_equal(const struct frame_key *a, const struct frame_key *b)
{
	return a->ip == b->ip && RC_CHK_EQUAL(a->dso, b->dso) && a->map_start == b->map_start &&
	       a->addr_in_dso == b->addr_in_dso && a->print_opts == b->print_opts &&
	       a->kernel_changes == b->kernel_changes && a->is_return == b->is_return;
}

/*
 * Return the place of the slot that has the tag of @key. If there is none, give it
 * one and return NULL: many addresses occur only once, and are not worth keeping.
 */
static u32 *find_place(struct callchain_text *text, const struct frame_key *key)
{
	u64 dso = key->dso ? (unsigned long)RC_CHK_ACCESS(key->dso) : 0;
	u64 rest = 2 * (key->kernel_changes + key->print_opts) + key->is_return;
	u16 tag = (key->ip + dso + (rest << 32)) * GOLDEN_RATIO_64 >> 32;
	struct bucket *bucket = bucket_of(text, key->ip);
	unsigned int slot;

	for (slot = 0; slot < NR_SLOTS; slot++) {
		if (bucket->tags[slot] == tag)
			return &bucket->places[slot];
	}

	/* A frame that is kept gives way only if all are. */
	for (int tries = 0; tries <= NR_SLOTS; tries++) {
		slot = bucket->next_victim++ % NR_SLOTS;
		if (!bucket->places[slot])
			break;
	}
	bucket->tags[slot] = tag;
	bucket->places[slot] = 0;
	return NULL;
}

static int print_to_scratch(struct callchain_text *text, struct thread *thread,
			    struct perf_sample *sample, u8 cpumode, const struct frame_key *key)
{
	int err;

	callchain_cursor_reset(&text->resolved);
	err = thread__resolve_frame(thread, &text->resolved, cpumode, key->ip, key->is_return);
	if (err)
		return err;

	rewind(text->scratch);
	sample__fprintf_callchain(sample, /*left_alignment=*/0, key->print_opts, &text->resolved,
				  /*bt_stop_list=*/NULL, text->scratch);
	return fflush(text->scratch) || ferror(text->scratch) ? -ENOMEM : 0;
}

static void keep_scratch(struct callchain_text *text, const struct frame_key *key, u32 *place)
{
	size_t size = frame_size(text->scratch_size);
	struct frame *frame = text->frames + text->end;

	if (size > MAX_BYTES - text->end) {
		drop_frames(text);
		memset(text->buckets, 0, sizeof(text->buckets));
		return;
	}

	frame->key = *key;
	frame->key.dso = dso__get(key->dso);
	frame->size = text->scratch_size;
	memcpy(frame->text, text->scratch_text, frame->size);
	*place = text->end;
	text->end += size;
}

static int add_frame(struct callchain_text *text, struct thread *thread,
		     struct perf_sample *sample, u8 cpumode, const struct frame_key *key)
{
	/* A deferred callchain's cookie is no address, though it may look like one. */
	bool is_cookie = sample->deferred_callchain && sample->deferred_cookie == key->ip;
	u32 *place = is_cookie ? NULL : find_place(text, key);
	int err;

	if (place && *place) {
		const struct frame *frame = text->frames + *place;

		if (key_equal(&frame->key, key))
			return strbuf_add(&text->chain, frame->text, frame->size);
	}

	err = print_to_scratch(text, thread, sample, cpumode, key);
	if (err)
		return err;
	if (place)
		keep_scratch(text, key, place);
	return strbuf_add(&text->chain, text->scratch_text, text->scratch_size);
}

static bool frames_stand_alone(const struct perf_sample *sample, unsigned int print_opts)
{
	/* A binary that has failed to give too many source lines gives no more. */
	if (print_opts & (EVSEL__PRINT_SRCLINE | EVSEL__PRINT_CALLCHAIN_ARROW))
		return false;
	return !symbol_conf.bt_stop_list && !callchain_param.branch_callstack &&
	       !evsel__has_branch_callstack(sample->evsel);
}

bool callchain_text__collect(struct callchain_text *text, struct thread *thread,
			     struct perf_sample *sample, int max_stack, unsigned int print_opts)
{
	struct machine *machine = maps__machine(thread__maps(thread));
	struct addr_location al;
	int err;

	if (!machine || !frames_stand_alone(sample, print_opts))
		return false;

	err = thread__resolve_callchain(thread, &text->cursor, sample, /*parent=*/NULL,
					/*root_al=*/NULL, max_stack);
	if (err)
		return false;

	strbuf_setlen(&text->chain, 0);
	addr_location__init(&al);
	for (u64 i = 0; !err && i < text->cursor.nr; i++) {
		const struct address *at = &text->addresses[i];
		struct frame_key key = {
			.ip = at->ip, .print_opts = print_opts, .is_return = at->is_return,
		};

		/* A caller is often in the map of its callee. */
		if (!al.map || al.cpumode != at->cpumode ||
		    at->ip < map__start(al.map) || at->ip >= map__end(al.map))
			thread__find_map(thread, at->cpumode, at->ip, &al);

		if (al.map) {
			key.dso = map__dso(al.map);
			key.map_start = map__start(al.map);
			key.addr_in_dso = map__map_ip(al.map, at->ip);
		}
		if (al.level == 'k' || al.level == 'g')
			key.kernel_changes = machine->kernel_changes;

		err = add_frame(text, thread, sample, at->cpumode, &key);
	}
	addr_location__exit(&al);
	return !err;
}

void callchain_text__fprintf(const struct callchain_text *text, FILE *fp)
{
	fwrite(text->chain.buf, 1, text->chain.len, fp);
}
