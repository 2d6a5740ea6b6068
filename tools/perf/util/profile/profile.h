/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The samples of any number of recordings, as weights on distinct, named stacks.
 * read.h fills a profile, and write.h has its writers.
 *
 * Each thing is kept once, in a set, and others refer to it by its number there.
 * Nothing points into a session, so a profile outlives the recordings' files.
 */
#ifndef __PERF_PROFILE_PROFILE_H
#define __PERF_PROFILE_PROFILE_H

#include <stdbool.h>

#include "set.h"

/* What tells two places in one function apart. The less does, the fewer stacks there are. */
enum profile_detail {
	PROFILE_NAMES,
	PROFILE_LINES,
	PROFILE_ADDRESSES,
};

enum profile_code {
	PROFILE_NATIVE,
	PROFILE_KERNEL,
	PROFILE_JIT,
};

/* In all of these structs, names, paths and other text are the numbers of strings. */
struct profile_input {
	u32	name;
	u32	host;
	u32	command;
	/* It is what the others are compared with. */
	bool	is_base;
	/* Those of its first and last sample that were taken; 0 if they have none */
	u64	first_time;
	u64	last_time;
	/* The first, in nanoseconds since 1970; 0 if that is not known */
	u64	date;
};

struct profile_event {
	u32	name;
	/* Its periods are nanoseconds, and not a count. */
	bool	is_time;
	/* --event asks for it, or is not given. The counts of other events are to be ignored. */
	bool	is_wanted;
	u64	nr_samples;
	/* How many of those are in the base */
	u64	nr_base_samples;
	u64	weight;
};

static inline bool profile_event__is_compared(const struct profile_event *event)
{
	return event->nr_base_samples && event->nr_base_samples < event->nr_samples;
}

struct profile_thread {
	u32	input;
	s32	pid;
	s32	tid;
	u32	name;
};

/* Code that is in no map has a mapping too, with no path. */
struct profile_mapping {
	u32	path;
	u32	build_id;
	/* These two are 0 without PROFILE_ADDRESSES. */
	u64	file_offset;
	u64	size;
	/* An enum profile_code */
	u64	code;
};

struct profile_frame {
	/* If it has none, this is its binary's, in brackets. */
	u32	name;
	/* These two are 0 if they are not known, and with PROFILE_NAMES. */
	u32	file;
	u32	line;
	u32	mapping;
	u16	is_named;
	u16	is_inlined;
};

/* An address, with the frames that it stands for */
struct profile_location {
	/* From the start of the frames' mapping; 0 without PROFILE_ADDRESSES */
	u64	offset;
	/* Innermost first. All but the last are inlined. */
	u32	frames[];
};

struct profile_count {
	u32	stack;
	u32	thread;
	u32	event;
};

struct profile_weight {
	/* The sum of the periods */
	u64	weight;
	u64	nr_samples;
};

struct profile {
	enum profile_detail	detail;
	struct profile_input	*inputs;
	size_t			nr_inputs;
	/* Number 0 is the empty one. */
	struct profile_set	strings;
	/* From what makes events alike to a struct profile_event */
	struct profile_set	events;
	/* From a struct profile_thread to the name of its process */
	struct profile_set	threads;
	/* From a struct profile_mapping to the u64 address at which it was first seen */
	struct profile_set	mappings;
	struct profile_set	frames;
	struct profile_set	locations;
	/* Lists of locations, outermost first */
	struct profile_set	stacks;
	/* From a struct profile_count to a struct profile_weight */
	struct profile_set	counts;
};

/* Make @profile empty. Exit it in either case. Returns 0 or -ENOMEM. */
int profile__init(struct profile *profile, enum profile_detail detail);

void profile__exit(struct profile *profile);

/*
 * Return the number of the string @text, which may be NULL, or -ENOMEM. Control characters,
 * and bytes that are not UTF-8, are kept as \xNN. So every string is one line of UTF-8.
 */
int profile__add_string(struct profile *profile, const char *text);

/* Return the first event that has samples on both sides, or else on any, or -1. */
int profile__first_event(const struct profile *profile);

static inline const char *profile__string(const struct profile *profile, u32 id)
{
	return profile_set__key(&profile->strings, id);
}

static inline struct profile_event *profile__event(const struct profile *profile, u32 id)
{
	return profile_set__value(&profile->events, id);
}

/* Return the location @id, and set @nr_frames. It has at least one. */
static inline const struct profile_location *profile__location(const struct profile *profile,
							       u32 id, size_t *nr_frames)
{
	size_t size = profile_set__entry(&profile->locations, id)->key_size;

	*nr_frames = (size - sizeof(struct profile_location)) / sizeof(u32);
	return profile_set__key(&profile->locations, id);
}

#endif /* __PERF_PROFILE_PROFILE_H */
