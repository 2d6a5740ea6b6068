/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A set that keeps each distinct key once, and numbers the keys from 0 in the order
 * in which they came. A key is any bytes, so a struct that is one must have no holes.
 * Each has a value beside it, which starts as zeros.
 *
 * A set of all zeros is empty, and has no values. Adding to a set may move its keys
 * and values, so hold on to their numbers.
 */
#ifndef __PERF_PROFILE_SET_H
#define __PERF_PROFILE_SET_H

#include <stddef.h>
#include <linux/kernel.h>
#include <linux/types.h>

struct profile_set {
	/* Set this before the first key is added. */
	size_t			value_size;
	u32			nr;

	/* The entries lie side by side. A place is an index into these words. */
	u64			*words;
	size_t			nr_words;
	size_t			max_words;
	u32			*places;
	size_t			max_places;
	struct profile_set_slot	*slots;
	size_t			nr_slots;
};

struct profile_set_entry {
	u32	id;
	u32	key_size;
	/* The key follows the value. */
	u64	value[];
};

/* Return the number of @key, which is added if it is new, or -ENOMEM. */
int profile_set__add(struct profile_set *set, const void *key, size_t size);

/* Free what @set holds, and leave it empty. */
void profile_set__exit(struct profile_set *set);

/*
 * Return the numbers of all keys, in the order that @compare gives them, or NULL.
 * It gets pointers to two numbers, and @arg. The caller frees the array.
 */
u32 *profile_set__sorted(const struct profile_set *set,
			 int (*compare)(const void *a, const void *b, void *arg), void *arg);

static inline struct profile_set_entry *profile_set__entry(const struct profile_set *set, u32 id)
{
	return (struct profile_set_entry *)(set->words + set->places[id]);
}

static inline void *profile_set__value(const struct profile_set *set, u32 id)
{
	return profile_set__entry(set, id)->value;
}

static inline const void *profile_set__key(const struct profile_set *set, u32 id)
{
	return profile_set__entry(set, id)->value + DIV_ROUND_UP(set->value_size, sizeof(u64));
}

/* For a key that is an array of numbers: return it, and set @nr to its length. */
static inline const u32 *profile_set__list(const struct profile_set *set, u32 id, size_t *nr)
{
	*nr = profile_set__entry(set, id)->key_size / sizeof(u32);
	return profile_set__key(set, id);
}

#endif /* __PERF_PROFILE_SET_H */
