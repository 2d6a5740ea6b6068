// SPDX-License-Identifier: GPL-2.0
#include "table.h"

#include <errno.h>
#include <stdlib.h>
#include <linux/compiler.h>
#include <linux/hash.h>

#include "util/data/io/problem.h"

/* The high bits of a product depend on all bits of @word, so they are folded into the low ones. */
static u64 mix(u64 hash, u64 word)
{
	hash = (hash ^ word) * GOLDEN_RATIO_64;
	hash = (hash ^ hash >> 32) * GOLDEN_RATIO_64;
	return hash ^ hash >> 29;
}

static size_t row_hash(long key, void *ctx __maybe_unused)
{
	const struct data_table_row *row = (const void *)key;
	u64 hash = row->key + row->subkey * GOLDEN_RATIO_64;

	return hash ^ hash >> 32;
}

static bool row_equal(long key_a, long key_b, void *ctx __maybe_unused)
{
	const struct data_table_row *a = (const void *)key_a, *b = (const void *)key_b;

	return a->key == b->key && a->subkey == b->subkey;
}

void data_table__init(struct data_table *table, size_t value_size)
{
	*table = (struct data_table) { .value_size = value_size };
	hashmap__init(&table->map, row_hash, row_equal, NULL);
}

void data_table__clear(struct data_table *table)
{
	while (table->first) {
		struct data_table_row *row = table->first;

		table->first = row->next;
		free(row);
	}
	table->last = NULL;
	hashmap__clear(&table->map);
}

void *data_table__find(const struct data_table *table, u64 key, u64 subkey)
{
	struct data_table_row wanted = { .key = key, .subkey = subkey }, *row;

	return table->map.sz && hashmap__find(&table->map, &wanted, &row) ? row->value : NULL;
}

void *data_table__get(struct data_table *table, u64 key, u64 subkey)
{
	void *value = data_table__find(table, key, subkey);
	struct data_table_row *row;

	if (value)
		return value;

	row = calloc(1, sizeof(*row) + table->value_size);
	if (row) {
		row->key = key;
		row->subkey = subkey;
	}
	if (!row || hashmap__add(&table->map, row, row)) {
		free(row);
		data_no_memory();
		return NULL;
	}

	*(table->last ? &table->last->next : &table->first) = row;
	table->last = row;
	return row->value;
}

int data_table__add(struct data_table *table, u64 key, u64 subkey)
{
	size_t nr = table->map.sz;

	return data_table__get(table, key, subkey) ? table->map.sz > nr : -ENOMEM;
}

u64 data_hash(u64 hash, const void *bytes, size_t size)
{
	u64 word;

	hash = mix(mix(GOLDEN_RATIO_64, hash), size);
	for (; size >= sizeof(word); size -= sizeof(word), bytes += sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
		hash = mix(hash, word);
	}
	for (word = 0; size; size--)
		word = word << 8 | ((const u8 *)bytes)[size - 1];
	hash = mix(hash, word);
	return hash ? hash : 1;
}
