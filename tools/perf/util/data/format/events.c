// SPDX-License-Identifier: GPL-2.0
#include "events.h"

#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "describe.h"
#include "swap.h"
#include "walk.h"

static bool is_plausible(const struct data_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	/* No kernel has a flag anywhere near the upper half of these masks. */
	return memchr_inv(event->recorded.bytes, 0, PERF_ATTR_SIZE_VER0) &&
	       (!attr->size || attr->size >= PERF_ATTR_SIZE_VER0) &&
	       attr->size <= event->recorded.size &&
	       (attr->sample_type | attr->read_format | attr->branch_sample_type) <= UINT32_MAX;
}

bool data_events__are_plausible(const struct data_recording *recording)
{
	for (size_t i = 0; i < recording->nr_events; i++) {
		if (!is_plausible(recording->events[i]))
			return false;
	}
	return recording->nr_events;
}

bool data_attr__lays_out_alike(const struct perf_event_attr *a, const struct perf_event_attr *b)
{
	return a->sample_type == b->sample_type && a->sample_id_all == b->sample_id_all &&
	       a->read_format == b->read_format && a->branch_sample_type == b->branch_sample_type &&
	       a->sample_regs_user == b->sample_regs_user &&
	       a->sample_regs_intr == b->sample_regs_intr;
}

static const char different_places[] =
	"non matching sample_type: the events keep their IDs in different places, or have none";
static const char counts_without_ids[] =
	"non matching read_format: samples hold counts, but not their event IDs";

const char *data_events__find_conflict(const struct data_recording *recording)
{
	const struct perf_event_attr *first = &recording->events[0]->attr;
	size_t place = data_attr__id_place(first, PERF_RECORD_SAMPLE);

	for (size_t i = 0; i < recording->nr_events; i++) {
		const struct perf_event_attr *attr = &recording->events[i]->attr;

		if (attr->sample_id_all != first->sample_id_all)
			return "non matching sample_id_all: only some events have it";
		/* Before 2.6.34 no sample had an ID, but all were laid out alike. */
		if (data_attr__id_place(attr, PERF_RECORD_SAMPLE) != place ||
		    (!place && !data_attr__lays_out_alike(attr, first)))
			return different_places;
		if ((attr->sample_type & PERF_SAMPLE_READ) && !(attr->read_format & PERF_FORMAT_ID))
			return counts_without_ids;
	}
	return NULL;
}

bool data_events__are_same(const struct data_recording *a, const struct data_recording *b)
{
	if (a->nr_events != b->nr_events)
		return false;

	for (size_t i = 0; i < a->nr_events; i++) {
		const struct perf_event_attr *x = &a->events[i]->attr, *y = &b->events[i]->attr;

		if (x->type != y->type || x->config != y->config)
			return false;
	}
	return true;
}

bool data_events__read_alike(const struct data_recording *a, const struct data_recording *b)
{
	if (a->nr_events != b->nr_events)
		return false;

	for (size_t i = 0; i < a->nr_events; i++) {
		const struct data_event *x = a->events[i], *y = b->events[i];

		if (!data_attr__lays_out_alike(&x->attr, &y->attr))
			return false;
		if (a->nr_events > 1 &&
		    (x->nr_ids != y->nr_ids || memcmp(x->ids, y->ids, x->nr_ids * sizeof(u64))))
			return false;
	}
	return true;
}

static int copy_event(struct data_recording *to, const struct data_event *event, bool is_foreign)
{
	size_t attr_size = event->recorded.size;
	u64 *ids = malloc(event->nr_ids * sizeof(u64) + attr_size);
	void *attr;
	int err;

	if (!ids)
		return -ENOMEM;

	for (size_t i = 0; i < event->nr_ids; i++)
		ids[i] = data_recording__u64(to, &event->ids[i]);
	attr = memcpy(ids + event->nr_ids, event->recorded.bytes, attr_size);
	if (is_foreign != to->foreign)
		data_swap__attr(attr, attr_size, /*to_host=*/is_foreign);

	err = data_recording__add_event(to, attr, attr_size, ids, event->nr_ids) ? 0 : -ENOMEM;
	free(ids);
	return err;
}

int data_events__copy(struct data_recording *to, const struct data_recording *from)
{
	int err = 0;

	data_recording__clear_events(to);
	for (size_t i = 0; !err && i < from->nr_events; i++)
		err = copy_event(to, from->events[i], from->foreign);
	return err;
}

int data_events__from_description(struct data_recording *to, const struct data_recording *from)
{
	const struct data_blob *desc = &from->features[HEADER_EVENT_DESC];
	const void *at = desc->bytes;
	struct data_walk walk;
	u32 nr, attr_size;

	data_recording__clear_events(to);
	to->foreign = from->foreign;
	data_walk__init(&walk, from, from->foreign, /*visitor=*/NULL);
	if (!desc->size || data_walk__feature(&walk, HEADER_EVENT_DESC, desc->bytes, desc->size))
		return 0;

	/* The walk has checked every bound. */
	nr = data_recording__u32(from, at);
	attr_size = data_recording__u32(from, at + sizeof(u32));
	if (nr > DATA_MAX_EVENTS || attr_size < PERF_ATTR_SIZE_VER0 ||
	    attr_size > DATA_MAX_ATTR_SIZE)
		return 0;

	for (at += 2 * sizeof(u32); nr; nr--) {
		const void *nr_ids = at + attr_size, *name_size = nr_ids + sizeof(u32);
		const void *ids = name_size + sizeof(u32) + data_recording__u32(from, name_size);
		const struct data_event *event;

		event = data_recording__add_event(to, at, attr_size, ids,
						  data_recording__u32(from, nr_ids));
		if (!event)
			return -ENOMEM;
		at = ids + event->nr_ids * sizeof(u64);
	}
	return 0;
}

int data_events__renumber(struct data_recording *to, const void *ids, size_t nr_ids)
{
	struct data_recording renumbered;
	size_t total = 0;
	int err = 0;

	for (size_t i = 0; i < to->nr_events; i++)
		total += to->events[i]->nr_ids;
	if (total != nr_ids)
		return 0;

	data_recording__init(&renumbered);
	for (size_t i = 0; !err && i < to->nr_events; i++) {
		const struct data_event *event = to->events[i];

		if (!data_recording__add_event(&renumbered, event->recorded.bytes,
					       event->recorded.size, ids, event->nr_ids))
			err = -ENOMEM;
		ids += event->nr_ids * sizeof(u64);
	}
	if (!err)
		err = data_events__copy(to, &renumbered);
	data_recording__exit(&renumbered);
	return err;
}
