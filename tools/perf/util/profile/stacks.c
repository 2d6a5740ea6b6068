// SPDX-License-Identifier: GPL-2.0
#include "stacks.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <linux/hash.h>

#include "util/addr_location.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/sample.h"
#include "util/symbol_conf.h"
#include "util/thread.h"
#include "util/util.h"

/* A stack that is cut has lost its root, and so its place in a picture. This is ample. */
#define MAX_UNWOUND_FRAMES 1024

struct raw_address {
	u64	ip;
	u8	cpumode;
	bool	is_return;
};

/*
 * All that the frames of an address depend on. So an exec or a new mapping needs no
 * flush, and processes share a binary wherever they have mapped it.
 */
struct address_key {
	u64	ip;
	u64	dso;
	u64	addr_in_dso;
	u32	kernel_changes;
	u16	cpumode;
	u8	is_in_callchain;
	u8	is_return;
};

struct address_value {
	/* While it is held, no other dso can come to lie at the address in the key. */
	struct dso	*dso;
	int		id;
};

#define RECENT_BITS 15

struct recent_address {
	struct address_key	key;
	int			id;
	bool			is_set;
};

static struct recent_address *recent_at(const struct stack_table *table, u64 ip)
{
	return &table->recent[hash_64(ip, RECENT_BITS)];
}

static int take_address(struct callchain_cursor *cursor, u8 cpumode, u64 ip, bool is_return)
{
	struct stack_table *table = container_of(cursor, struct stack_table, cursor);

	if (realloc_array_as_needed(table->raw, table->max_raw, cursor->nr, NULL))
		return -ENOMEM;

	table->raw[cursor->nr++] = (struct raw_address) { ip, cpumode, is_return };
	return 0;
}

void stack_table__init(struct stack_table *table, struct profile_set *stacks,
		       stack_table_name_fn name)
{
	*table = (struct stack_table) {
		.name			= name,
		.stacks			= stacks,
		.addresses.value_size	= sizeof(struct address_value),
		.cursor.take_address	= take_address,
	};
}

void stack_table__exit(struct stack_table *table)
{
	for (u32 i = 0; i < table->addresses.nr; i++) {
		struct address_value *value = profile_set__value(&table->addresses, i);

		dso__put(value->dso);
	}
	profile_set__exit(&table->addresses);
	free(table->recent);
	callchain_cursor_cleanup(&table->frames);
	free(table->raw);
	free(table->ids);
}

static int resolve(struct stack_table *table, const struct addr_location *al,
		   const struct raw_address *raw, bool is_in_callchain)
{
	bool inline_name = symbol_conf.inline_name;
	int err;

	/* perf script shows inlined frames only in a callchain. */
	symbol_conf.inline_name &= is_in_callchain;
	callchain_cursor_reset(&table->frames);
	err = thread__resolve_frame(al->thread, &table->frames, al->cpumode, raw->ip,
				    raw->is_return);
	symbol_conf.inline_name = inline_name;
	if (err)
		return err;

	callchain_cursor_commit(&table->frames);
	return table->name(table, al, raw->ip, &table->frames);
}

static int address_id(struct stack_table *table, const struct addr_location *al,
		      const struct raw_address *raw, bool is_in_callchain)
{
	struct address_key key = { .cpumode = al->cpumode, .is_in_callchain = is_in_callchain };
	struct dso *dso = al->map ? map__dso(al->map) : NULL;
	struct recent_address *recent = recent_at(table, raw->ip);
	u32 nr_known = table->addresses.nr;
	struct address_value *value;
	int index;

	if (table->keeps_ip)
		key.ip = raw->ip;

	/* Addresses in no map are all alike, however much junk an unwinder finds. */
	if (dso) {
		struct machine *machine = maps__machine(thread__maps(al->thread));

		key.dso = (unsigned long)RC_CHK_ACCESS(dso);
		key.addr_in_dso = map__map_ip(al->map, raw->ip);
		key.is_return = raw->is_return && raw->ip != map__start(al->map);
		if (al->level == 'k' || al->level == 'g')
			key.kernel_changes = machine->kernel_changes;
	}

	if (recent->is_set && !memcmp(&recent->key, &key, sizeof(key)))
		return recent->id;

	index = profile_set__add(&table->addresses, &key, sizeof(key));
	if (index < 0)
		return index;

	value = profile_set__value(&table->addresses, index);
	if (table->addresses.nr > nr_known) {
		value->dso = dso__get(dso);
		value->id = resolve(table, al, raw, is_in_callchain);
	}
	*recent = (struct recent_address) { key, value->id, /*is_set=*/true };
	return value->id;
}

/* Fill table->raw from the callchain of @sample, and return how many addresses it has. */
static size_t take_callchain(struct stack_table *table, struct thread *thread,
			     struct perf_sample *sample)
{
	size_t nr = 0;

	if (!sample->callchain)
		return 0;

	/* What was found before the unwinder gave up is still true. */
	thread__resolve_callchain(thread, &table->cursor, sample, /*parent=*/NULL, /*root_al=*/NULL,
				  sample->callchain->nr + MAX_UNWOUND_FRAMES);

	/* A deferred callchain's cookie is no address, though it may look like one. */
	for (u64 i = 0; i < table->cursor.nr; i++) {
		if (!sample->deferred_callchain || sample->deferred_cookie != table->raw[i].ip)
			table->raw[nr++] = table->raw[i];
	}
	return nr;
}

static int add_addresses(struct stack_table *table, struct thread *thread,
			 const struct raw_address *raw, size_t nr, bool is_callchain)
{
	struct addr_location al;
	int id = 0;

	if (!table->recent)
		table->recent = calloc(1 << RECENT_BITS, sizeof(*table->recent));
	if (!table->recent || realloc_array_as_needed(table->ids, table->max_ids, nr, NULL))
		return -ENOMEM;

	for (size_t i = 0; i < nr; i++)
		__builtin_prefetch(recent_at(table, raw[i].ip));

	addr_location__init(&al);
	for (size_t i = 0; id >= 0 && i < nr; i++) {
		/* A caller is often in the map of its callee. */
		if (!al.map || al.cpumode != raw[i].cpumode ||
		    raw[i].ip < map__start(al.map) || raw[i].ip >= map__end(al.map))
			thread__find_map(thread, raw[i].cpumode, raw[i].ip, &al);

		id = address_id(table, &al, &raw[i], is_callchain);
		table->ids[nr - 1 - i] = id;
	}
	addr_location__exit(&al);
	return id < 0 ? id : profile_set__add(table->stacks, table->ids, nr * sizeof(*table->ids));
}

int stack_table__add(struct stack_table *table, struct thread *thread, struct perf_sample *sample)
{
	struct raw_address own = { .ip = sample->ip, .cpumode = sample->cpumode };
	size_t nr = take_callchain(table, thread, sample);

	return add_addresses(table, thread, nr ? table->raw : &own, nr ?: 1, /*is_callchain=*/nr);
}

int stack_table__add_callchain(struct stack_table *table, struct thread *thread,
			       struct perf_sample *sample, int max_stack)
{
	int err = thread__resolve_callchain(thread, &table->cursor, sample, /*parent=*/NULL,
					    /*root_al=*/NULL, max_stack);

	return err ?: add_addresses(table, thread, table->raw, table->cursor.nr,
				    /*is_callchain=*/true);
}
