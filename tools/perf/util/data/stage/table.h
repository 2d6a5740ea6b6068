/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hash table from a pair of numbers to a struct of the caller's, which starts as
 * zeros and never moves. A table whose values have no size is a set. Text and
 * records are entered by their data_hash().
 */
#ifndef __PERF_DATA_STAGE_TABLE_H
#define __PERF_DATA_STAGE_TABLE_H

#include <string.h>
#include <linux/types.h>

#include "util/hashmap.h"

struct data_table_row {
	struct data_table_row	*next;
	u64			key;
	u64			subkey;
	u64			value[];
};

struct data_table {
	struct hashmap		map;
	size_t			value_size;
	struct data_table_row	*first;
	struct data_table_row	*last;
};

/* Make @table an empty one with values of @value_size bytes. */
void data_table__init(struct data_table *table, size_t value_size);

/* Free the rows of @table, which may be all zeros. It can be filled again. */
void data_table__clear(struct data_table *table);

/* Return the value for the keys, or NULL if there is none. */
void *data_table__find(const struct data_table *table, u64 key, u64 subkey);

/* Return the value for the keys, which is added if need be. Returns NULL after a message. */
void *data_table__get(struct data_table *table, u64 key, u64 subkey);

/* Add the keys. Returns 1 if they are new, 0 if they are not, or -ENOMEM after a message. */
int data_table__add(struct data_table *table, u64 key, u64 subkey);

/* Point @row at each row, in the order in which they were added. */
#define data_table__for_each(table, row) \
	for ((row) = (table)->first; (row); (row) = (row)->next)

/* Return a hash of @bytes that goes on from @hash. It is never 0. */
u64 data_hash(u64 hash, const void *bytes, size_t size);

static inline u64 data_hash__string(u64 hash, const char *string)
{
	return data_hash(hash, string, string ? strlen(string) + 1 : 0);
}

#endif /* __PERF_DATA_STAGE_TABLE_H */
