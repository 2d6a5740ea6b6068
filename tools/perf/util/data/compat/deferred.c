// SPDX-License-Identifier: GPL-2.0
#include "deferred.h"

#include <stdint.h>
#include <stdlib.h>
#include <linux/hash.h>
#include <linux/kernel.h>
#include <linux/list.h>

#include "util/data/stage/records.h"
#include "util/data/stage/stage.h"

/* This many bytes of samples are held at most, and as many of chains. */
#define MAX_HELD	(32 << 20)
#define BUCKET_BITS	15
/* A sample's chain ends in a stub, which is PERF_CONTEXT_USER_DEFERRED and the cookie. */
#define STUB_SIZE	(2 * sizeof(u64))

/* A whole sample, or the addresses of a chain */
struct held {
	struct list_head	by_age;
	struct list_head	by_cookie;
	u64			cookie;
	pid_t			pid;
	size_t			size;
	/* Where a sample has its addresses, and how many */
	size_t			chain_offset;
	size_t			nr_chain;
	u8			bytes[];
};

/* Not a hashmap: the samples of one cookie have to come out in the order in which they went in. */
struct store {
	struct list_head	by_age;
	struct list_head	buckets[1 << BUCKET_BITS];
	size_t			size;
};

struct data_deferred {
	struct data_stage	*stage;
	struct store		samples;
	struct store		chains;
	u64			nr_incomplete;
	u8			merged[UINT16_MAX];
};

static void store__init(struct store *store)
{
	INIT_LIST_HEAD(&store->by_age);
	for (size_t i = 0; i < ARRAY_SIZE(store->buckets); i++)
		INIT_LIST_HEAD(&store->buckets[i]);
}

static struct list_head *store__bucket(struct store *store, u64 cookie)
{
	return &store->buckets[hash_64(cookie, BUCKET_BITS)];
}

static struct held *store__add(struct store *store, u64 cookie, pid_t pid, const void *bytes,
			       size_t size)
{
	struct held *held = malloc(sizeof(*held) + size);

	if (!held)
		return NULL;
	*held = (struct held) { .cookie = cookie, .pid = pid, .size = size };
	memcpy(held->bytes, bytes, size);
	list_add_tail(&held->by_age, &store->by_age);
	list_add_tail(&held->by_cookie, store__bucket(store, cookie));
	store->size += sizeof(*held) + size;
	return held;
}

/* A record without a sample_id trailer names no process. */
static bool held__matches(const struct held *held, u64 cookie, pid_t pid)
{
	return held->cookie == cookie && (held->pid == pid || held->pid == -1 || pid == -1);
}

static struct held *store__find(struct store *store, u64 cookie, pid_t pid)
{
	struct list_head *bucket = store__bucket(store, cookie);
	struct held *held;

	list_for_each_entry(held, bucket, by_cookie) {
		if (held__matches(held, cookie, pid))
			return held;
	}
	return NULL;
}

static struct held *store__oldest(struct store *store)
{
	return list_first_entry(&store->by_age, struct held, by_age);
}

static void store__remove(struct store *store, struct held *held)
{
	list_del(&held->by_age);
	list_del(&held->by_cookie);
	store->size -= sizeof(*held) + held->size;
	free(held);
}

static void store__trim(struct store *store, size_t size)
{
	while (store->size > size)
		store__remove(store, store__oldest(store));
}

struct data_deferred *data_deferred__new(struct data_stage *stage)
{
	struct data_deferred *deferred = calloc(1, sizeof(*deferred));

	if (deferred) {
		deferred->stage = stage;
		store__init(&deferred->samples);
		store__init(&deferred->chains);
	}
	return deferred;
}

void data_deferred__delete(struct data_deferred *deferred)
{
	if (!deferred)
		return;
	store__trim(&deferred->samples, 0);
	store__trim(&deferred->chains, 0);
	free(deferred);
}

/* Write @sample with @chain, which may be NULL, in place of its stub, and forget it. */
static int release(struct data_deferred *deferred, struct held *sample, const struct held *chain)
{
	size_t stub = sample->chain_offset + sample->nr_chain * sizeof(u64) - STUB_SIZE;
	size_t room = (UINT16_MAX - sample->size + sizeof(u64)) / sizeof(u64) * sizeof(u64);
	size_t user_size = chain ? min(chain->size, room) : 0;
	u64 nr = sample->nr_chain - 2, context = PERF_CONTEXT_USER;
	u8 *merged = deferred->merged, *at = mempcpy(merged, sample->bytes, stub);
	u16 size;

	if (user_size) {
		at = mempcpy(at, &context, sizeof(context));
		at = mempcpy(at, chain->bytes, user_size);
		nr += 1 + user_size / sizeof(u64);
	}
	at = mempcpy(at, sample->bytes + stub + STUB_SIZE, sample->size - stub - STUB_SIZE);

	size = at - merged;
	memcpy(merged + offsetof(struct perf_event_header, size), &size, sizeof(size));
	memcpy(merged + sample->chain_offset - sizeof(nr), &nr, sizeof(nr));

	deferred->nr_incomplete += !chain || user_size < chain->size;
	store__remove(&deferred->samples, sample);
	return data_stage__emit(deferred->stage, merged);
}

static int release_oldest(struct data_deferred *deferred, size_t size_to_keep)
{
	int err = 0;

	while (!err && deferred->samples.size > size_to_keep)
		err = release(deferred, store__oldest(&deferred->samples), /*chain=*/NULL);
	return err;
}

int data_deferred__sample(struct data_deferred *deferred, const struct data_sample *peek)
{
	struct held *sample, *chain;
	int err;

	if (!data_sample__is_deferred(peek))
		return DATA_STAGE_PASS;

	sample = store__add(&deferred->samples, data_sample__cookie(peek), peek->pid,
			    peek->record, peek->size);
	if (!sample)
		return data_no_memory();
	sample->chain_offset = peek->chain - peek->record;
	sample->nr_chain = peek->nr_chain;

	chain = store__find(&deferred->chains, sample->cookie, peek->pid);
	err = chain ? release(deferred, sample, chain) : release_oldest(deferred, MAX_HELD);
	return err ? err : DATA_STAGE_TAKEN;
}

int data_deferred__chain(struct data_deferred *deferred, const struct data_sample *peek)
{
	u64 cookie = ((const struct perf_record_callchain_deferred *)peek->record)->cookie;
	struct list_head *bucket = store__bucket(&deferred->samples, cookie);
	struct held *chain, *sample, *next;

	chain = store__add(&deferred->chains, cookie, peek->pid, peek->chain,
			   peek->nr_chain * sizeof(u64));
	if (!chain)
		return data_no_memory();

	list_for_each_entry_safe(sample, next, bucket, by_cookie) {
		if (held__matches(sample, cookie, peek->pid) && release(deferred, sample, chain))
			return deferred->stage->err;
	}
	store__trim(&deferred->chains, MAX_HELD);
	return DATA_STAGE_TAKEN;
}

bool data_deferred__holds_samples(const struct data_deferred *deferred)
{
	return deferred->samples.size;
}

int data_deferred__finish(struct data_deferred *deferred)
{
	return release_oldest(deferred, 0);
}

u64 data_deferred__nr_incomplete(const struct data_deferred *deferred)
{
	return deferred->nr_incomplete;
}
