// SPDX-License-Identifier: GPL-2.0
/* The tracepoints of a merge. Each boot numbers them anew, so they go by their formats. */
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "plan.h"
#include "util/util.h"

/* Point @text at a copy that lasts as long as the merge. Returns 0 or -ENOMEM. */
static int keep(struct data_merge *merge, struct data_text *text)
{
	char *copy;

	if (!text->start)
		return 0;

	copy = calloc(1, text->size + 1);
	if (!copy || strbuf_add(&merge->tracing_copies, &copy, sizeof(copy))) {
		free(copy);
		return -ENOMEM;
	}
	text->start = memcpy(copy, text->start, text->size);
	return 0;
}

/* Take all but the formats from the first input that has tracing data. */
static int adopt(struct data_merge *merge, const struct merge_input *input,
		 const struct data_tracing *tracing)
{
	struct data_tracing *own = &merge->tracing;

	if (own->head.size && own->is_big_endian == tracing->is_big_endian &&
	    own->long_size == tracing->long_size)
		return 0;
	if (own->head.size)
		return data_fail(-EINVAL,
				 "%s has tracepoints in another byte order or word size than an earlier input, and a file can have only one; merge it with those of its own kind",
				 input->name);

	*own = *tracing;
	own->tracepoints = NULL;
	own->nr_tracepoints = 0;
	if (keep(merge, &own->head) || keep(merge, &own->kallsyms) ||
	    keep(merge, &own->printk_formats) || keep(merge, &own->comms))
		return data_no_memory();
	return 0;
}

static int add_format(struct data_merge *merge, struct data_tracepoint tracepoint, u64 id)
{
	struct data_text system = { tracepoint.system, strlen(tracepoint.system) };

	if (keep(merge, &system) || keep(merge, &tracepoint.format) ||
	    keep(merge, &tracepoint.name))
		return data_no_memory();
	tracepoint.system = system.start;
	tracepoint.id = id;
	return data_tracing__add(&merge->tracing, &tracepoint) ? data_no_memory() : 0;
}

/* Return @id if it is free, or else one that fits the 16 bits of a sample; or an error. */
static s64 take_id(struct data_merge *merge, const struct merge_input *input, u64 id)
{
	int ret = id <= INT32_MAX ? data_table__add(&merge->tracepoint_ids, id, 0) : 0;

	for (u64 next = UINT16_MAX; !ret && next; next--) {
		id = next;
		ret = data_table__add(&merge->tracepoint_ids, id, 0);
	}
	if (!ret)
		return data_fail(-E2BIG, "%s: too many different tracepoints; merge fewer inputs",
				 input->name);
	return ret < 0 ? ret : (s64)id;
}

/*
 * perf sched and others go by the pids in the raw data, so those change with the tasks.
 * A print format may look up any pointer or long among the kernel's symbols.
 */
static void find_fields(struct merge_event *event, struct data_text fields)
{
	while (fields.size) {
		struct data_text text = data_text__next_line(&fields);
		char line[160], field[96];
		unsigned int offset, size;

		scnprintf(line, sizeof(line), "%.*s", (int)min(text.size, sizeof(line)),
			  text.start);
		if (sscanf(line, " field:%95[^;]; offset:%u; size:%u;", field, &offset,
			   &size) != 3 || offset > UINT16_MAX || strchr(field, '['))
			continue;

		if (size == sizeof(u32) && event->nr_raw_pids < MERGE_MAX_RAW_FIELDS &&
		    (strstarts(field, "pid_t ") || !strcmp(field, "int common_pid")))
			event->raw_pids[event->nr_raw_pids++] = offset;
		if (size == sizeof(u64) && event->nr_raw_words < MERGE_MAX_RAW_FIELDS &&
		    (strchr(field, '*') || strstarts(field, "unsigned long ")))
			event->raw_words[event->nr_raw_words++] = offset;
	}
}

static u64 identity_of(const struct data_tracepoint *tracepoint)
{
	struct data_text fields = data_tracepoint__fields(tracepoint);
	u64 hash = data_hash__string(0, tracepoint->system);

	hash = data_hash(hash, tracepoint->name.start, tracepoint->name.size);
	return data_hash(hash, fields.start, fields.size);
}

int merge_tracing__add(struct data_merge *merge, const struct merge_input *input,
		       const struct data_tracing *tracing, struct perf_event_attr *attr,
		       const char *name, struct merge_event *event)
{
	const struct data_tracepoint *tracepoint = data_tracing__find(tracing, attr->config);
	u64 identity = tracepoint ? identity_of(tracepoint) : data_hash__string(attr->config, name);
	u64 *known = data_table__find(&merge->tracepoints, identity, 0);
	int err = tracepoint ? adopt(merge, input, tracing) : 0;
	s64 id;

	if (err)
		return err;
	if (tracepoint) {
		find_fields(event, data_tracepoint__fields(tracepoint));
		event->raw_is_foreign = tracing->is_big_endian != host_is_bigendian();
	}
	if (known) {
		attr->config = *known;
		return 0;
	}

	id = take_id(merge, input, attr->config);
	if (id < 0)
		return id;
	known = data_table__get(&merge->tracepoints, identity, 0);
	if (!known)
		return -ENOMEM;
	*known = id;
	attr->config = id;
	return tracepoint ? add_format(merge, *tracepoint, id) : 0;
}

int merge_tracing__settle(struct data_merge *merge)
{
	if (merge->tracing.head.size && data_tracing__store(&merge->tracing, &merge->recording))
		return data_no_memory();
	return 0;
}

void merge_tracing__exit(struct data_merge *merge)
{
	char **copies = (void *)merge->tracing_copies.buf;

	for (size_t i = 0; i < merge->tracing_copies.len / sizeof(*copies); i++)
		free(copies[i]);
	strbuf_release(&merge->tracing_copies);
	data_tracing__exit(&merge->tracing);
	data_table__clear(&merge->tracepoints);
	data_table__clear(&merge->tracepoint_ids);
}
