// SPDX-License-Identifier: GPL-2.0
#include "describe.h"

#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "util/evsel.h"
#include "util/strbuf.h"

void data_event__format_attr(const struct data_event *event, void *bytes, size_t size)
{
	u32 stated = size;

	memset(bytes, 0, size);
	memcpy(bytes, event->recorded.bytes, min(size, event->recorded.size));
	/* The first size went without saying. */
	if (event->attr.size || size != PERF_ATTR_SIZE_VER0)
		memcpy(bytes + offsetof(struct perf_event_attr, size), &stated, sizeof(stated));
}

int data_event__store_attr(struct data_event *event)
{
	const void *attr = &event->attr;
	size_t size = event->recorded.size;
	void *bytes;

	while (size < sizeof(event->attr) && memchr_inv(attr + size, 0, sizeof(event->attr) - size))
		size = PERF_ALIGN(size + 1, sizeof(u64));

	bytes = realloc(event->recorded.bytes, size);
	if (!bytes)
		return -ENOMEM;
	event->recorded.bytes = memcpy(bytes, attr, min(size, sizeof(event->attr)));
	event->recorded.size = size;
	return 0;
}

size_t data_recording__max_attr_size(const struct data_recording *recording)
{
	size_t size = PERF_ATTR_SIZE_VER0;

	for (size_t i = 0; i < recording->nr_events; i++)
		size = max(size, recording->events[i]->recorded.size);
	return size;
}

static int describe_event(struct strbuf *desc, struct data_event *event, size_t attr_size,
			  const char *name)
{
	struct evsel *evsel = name ? NULL : evsel__new(&event->attr);
	size_t ids_size = event->nr_ids * sizeof(u64), size;
	u32 counts[2];
	char *at;
	int err;

	if (!name && !evsel)
		return -ENOMEM;
	name = name ?: evsel__name(evsel);

	counts[0] = event->nr_ids;
	counts[1] = PERF_ALIGN(strlen(name) + 1, NAME_ALIGN);
	size = attr_size + sizeof(counts) + counts[1] + ids_size;
	err = strbuf_grow(desc, size);
	if (!err) {
		at = desc->buf + desc->len;
		data_event__format_attr(event, at, attr_size);
		at = mempcpy(at + attr_size, counts, sizeof(counts));
		strncpy(at, name, counts[1]);
		memcpy(at + counts[1], event->ids, ids_size);
		desc->len += size;
	}
	evsel__put(evsel);
	return err;
}

int data_recording__describe(struct data_recording *recording, const char *const *names)
{
	u32 counts[] = { recording->nr_events, data_recording__max_attr_size(recording) };
	struct strbuf desc = STRBUF_INIT;
	int err = strbuf_add(&desc, counts, sizeof(counts));

	for (size_t i = 0; !err && i < recording->nr_events; i++)
		err = describe_event(&desc, recording->events[i], counts[1], names[i]);

	err = err ?: data_recording__set_feature(recording, HEADER_EVENT_DESC, desc.buf, desc.len);
	strbuf_release(&desc);
	return err;
}
