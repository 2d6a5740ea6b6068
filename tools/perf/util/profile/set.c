// SPDX-License-Identifier: GPL-2.0
#include "set.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <linux/hash.h>

struct profile_set_slot {
	/* Never 0, but in a free slot */
	u32	hash;
	u32	place;
};

static u64 mix(u64 hash, u64 word)
{
	hash = (hash ^ word) * GOLDEN_RATIO_64;
	return hash ^ hash >> 32;
}

static u32 hash_key(const void *key, size_t size)
{
	u64 hash = size, word;

	for (; size >= sizeof(word); size -= sizeof(word), key += sizeof(word)) {
		memcpy(&word, key, sizeof(word));
		hash = mix(hash, word);
	}
	word = 0;
	if (size)
		memcpy(&word, key, size);
	return (u32)mix(hash, word) ?: 1;
}

static int grow_slots(struct profile_set *set)
{
	size_t nr = set->nr_slots * 2 ?: 64;
	struct profile_set_slot *slots = calloc(nr, sizeof(*slots));

	if (!slots)
		return -ENOMEM;

	for (size_t i = 0; i < set->nr_slots; i++) {
		size_t at = set->slots[i].hash;

		if (!at)
			continue;
		while (slots[at & (nr - 1)].hash)
			at++;
		slots[at & (nr - 1)] = set->slots[i];
	}
	free(set->slots);
	set->slots = slots;
	set->nr_slots = nr;
	return 0;
}

/* Unlike realloc_array_as_needed(), this leaves the spare room untouched, so it costs no memory. */
static void *reserve(void *array, size_t *room, size_t nr, size_t size)
{
	if (nr <= *room)
		return array;

	array = reallocarray(array, nr, 2 * size);
	if (array)
		*room = 2 * nr;
	return array;
}

static int append(struct profile_set *set, const void *key, size_t size)
{
	size_t nr_words = 1 + DIV_ROUND_UP(set->value_size, sizeof(u64)) +
			  DIV_ROUND_UP(size, sizeof(u64));
	struct profile_set_entry *entry;
	u32 *places;
	u64 *words;

	if (set->nr == INT_MAX || set->nr_words > UINT_MAX - nr_words)
		return -ENOMEM;

	words = reserve(set->words, &set->max_words, set->nr_words + nr_words, sizeof(*words));
	if (!words)
		return -ENOMEM;
	set->words = words;
	places = reserve(set->places, &set->max_places, set->nr + 1, sizeof(*places));
	if (!places)
		return -ENOMEM;
	set->places = places;

	places[set->nr] = set->nr_words;
	set->nr_words += nr_words;
	entry = profile_set__entry(set, set->nr);
	entry->id = set->nr;
	entry->key_size = size;
	memset(entry->value, 0, set->value_size);
	memcpy((void *)profile_set__key(set, set->nr), key, size);
	return set->nr++;
}

int profile_set__add(struct profile_set *set, const void *key, size_t size)
{
	size_t value_words = DIV_ROUND_UP(set->value_size, sizeof(u64));
	u32 hash = hash_key(key, size);
	struct profile_set_slot *slot;
	int id;

	if (set->nr >= set->nr_slots / 4 * 3 && grow_slots(set))
		return -ENOMEM;

	for (size_t at = hash; (slot = &set->slots[at & (set->nr_slots - 1)])->hash; at++) {
		const struct profile_set_entry *entry = (void *)(set->words + slot->place);

		if (slot->hash == hash && entry->key_size == size &&
		    !memcmp(entry->value + value_words, key, size))
			return entry->id;
	}

	id = append(set, key, size);
	if (id >= 0)
		*slot = (struct profile_set_slot) { hash, set->places[id] };
	return id;
}

void profile_set__exit(struct profile_set *set)
{
	free(set->words);
	free(set->places);
	free(set->slots);
	*set = (struct profile_set) { .value_size = set->value_size };
}

u32 *profile_set__sorted(const struct profile_set *set,
			 int (*compare)(const void *a, const void *b, void *arg), void *arg)
{
	u32 *ids = calloc(set->nr + 1, sizeof(*ids));

	if (!ids)
		return NULL;

	for (u32 id = 0; id < set->nr; id++)
		ids[id] = id;
	qsort_r(ids, set->nr, sizeof(*ids), compare, arg);
	return ids;
}
