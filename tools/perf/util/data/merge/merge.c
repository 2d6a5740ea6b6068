// SPDX-License-Identifier: GPL-2.0
#include "merge.h"

#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "plan.h"
#include "util/binaries/bundle.h"
#include "util/data/format/describe.h"
#include "util/data/format/event-names.h"
#include "util/data/stage/native.h"
#include "util/util.h"

/* One pass over the merged records */
struct merge_source {
	struct data_source	source;
	struct data_merge	*merge;
	/* A copy, since later stages edit it */
	struct data_recording	recording;
	struct data_table	written;
	/* The input that is number @at in the order, or NULL if it is yet to be opened */
	size_t			at;
	struct data_source	*current;
	bool			has_ended;
};

static void close_current(struct merge_source *self)
{
	if (!self->current)
		return;
	data_source__delete(self->current);
	self->current = NULL;
	self->has_ended = false;
	data_file_origin__rest(&self->merge->order[self->at++]->file);
}

static int merge_source__next(struct data_source *source, struct data_span *span)
{
	struct merge_source *self = container_of(source, struct merge_source, source);
	int ret;

	if (self->has_ended)
		close_current(self);
	if (self->at == self->merge->nr_inputs)
		return 0;

	if (!self->current) {
		struct merge_input *input = self->merge->order[self->at];

		self->current = merge_stage__new(data_origin__open(&input->file.origin),
						 self->merge, input, &self->recording,
						 &self->written);
		if (!self->current)
			return -EINVAL;
	}

	ret = data_source__next(self->current, span);
	if (ret)
		return ret;

	/* What the input has lent is taken back before it is closed. */
	self->has_ended = true;
	*span = (struct data_span) { .kind = DATA_SPAN_PAUSE };
	return 1;
}

static void merge_source__delete(struct data_source *source)
{
	struct merge_source *self = container_of(source, struct merge_source, source);

	close_current(self);
	data_recording__exit(&self->recording);
	data_table__clear(&self->written);
	free(self);
}

static struct data_source *merge__open(struct data_origin *origin)
{
	struct merge_source *self = zalloc(sizeof(*self));

	if (!self) {
		data_no_memory();
		return NULL;
	}

	self->merge = container_of(origin, struct data_merge, origin);
	self->source = (struct data_source) {
		merge_source__next, merge_source__delete, &self->recording, "the merged recording",
	};
	data_recording__init(&self->recording);
	data_table__init(&self->written, sizeof(size_t));
	if (!data_recording__copy(&self->recording, &self->merge->recording))
		return &self->source;

	data_no_memory();
	merge_source__delete(&self->source);
	return NULL;
}

static int add_description(struct data_merge *merge, struct merge_input *input,
			   const struct data_recording *recording, const struct data_naming *naming)
{
	char **names;
	int err;

	if (!recording->nr_events)
		return data_fail(-EINVAL, "%s has no events; leave it out", input->name);

	err = merge_header__add(merge, input, recording);
	if (err)
		return err;

	names = data_naming__names(naming, recording);
	err = names ? merge_events__add(merge, input, recording, names) : -ENOMEM;
	data_event_names__delete(names, recording);
	return err;
}

static int add_input(struct data_merge *merge, struct merge_input *input)
{
	struct data_source *source = data_origin__open(&input->file.origin);
	struct merge_run *run = source ? merge_run__new(input->name) : NULL;
	struct data_naming naming = DATA_NAMING_INIT;
	int err = run ? merge_scan(merge, input, run, source, &naming) : -EINVAL;

	if (!err) {
		bool is_foreign = data_native__recorded(source)->foreign;

		merge->has_bundle |= folder__is_bundle(input->file.files->folder);
		input->is_big_endian = is_foreign != host_is_bigendian();
		err = add_description(merge, input, source->recording, &naming);
	}
	if (!err)
		err = merge_runs__add(merge, input, run);
	else
		merge_run__delete(run);

	data_naming__exit(&naming);
	data_source__delete(source);
	data_file_origin__rest(&input->file);
	return err;
}

static int plan(struct data_merge *merge)
{
	/* The kernel decides which build IDs count, and the runs which event IDs are shared. */
	static int (*const settle[])(struct data_merge *merge) = {
		merge_header__settle, merge_kernel__settle, merge_binaries__settle,
		merge_jit__settle, merge_runs__settle, merge_events__settle, merge_tracing__settle,
	};
	int err = 0;

	for (size_t i = 0; !err && i < merge->nr_inputs; i++)
		err = add_input(merge, &merge->inputs[i]);
	for (size_t i = 0; !err && i < ARRAY_SIZE(settle); i++)
		err = settle[i](merge);
	return err;
}

static int name_inputs(struct data_merge *merge, const char *const *paths, const char *const *names,
		       size_t nr, bool force)
{
	bool has_stdin = false;

	merge->inputs = calloc(nr, sizeof(*merge->inputs));
	merge->order = calloc(nr, sizeof(*merge->order));
	if (!merge->inputs || !merge->order)
		return data_no_memory();

	merge->nr_inputs = nr;
	for (size_t i = 0; i < nr; i++) {
		struct merge_input *input = &merge->inputs[i];

		if (has_stdin && !strcmp(names[i], "-"))
			return data_fail(-EINVAL, "Standard input can be only one of the inputs");
		has_stdin |= !strcmp(names[i], "-");

		merge->order[i] = input;
		input->name = data_input_name(names[i]);
		input->index = i;
		data_file_origin__init(&input->file, paths[i], force);
		input->file.will_unwind = merge->moves_jit_maps;
		data_table__init(&input->counters, sizeof(struct merge_counter));
		data_table__init(&input->binaries, sizeof(struct merge_binary));
	}
	return 0;
}

static struct data_merge *merge__new(const char *const *paths, const char *const *names, size_t nr,
				     bool force)
{
	struct data_merge *merge = zalloc(sizeof(*merge));

	if (!merge) {
		data_no_memory();
		return NULL;
	}

	merge->origin.open = merge__open;
	merge->moves_jit_maps = paths != names;
	merge->groups = (struct strbuf)STRBUF_INIT;
	merge->tracing_copies = (struct strbuf)STRBUF_INIT;
	INIT_LIST_HEAD(&merge->runs);
	data_recording__init(&merge->recording);
	data_table__init(&merge->new_ids, sizeof(u64));
	data_table__init(&merge->tracepoints, sizeof(u64));
	data_table__init(&merge->tracepoint_ids, 0);
	data_table__init(&merge->paths, sizeof(char *));

	if (!name_inputs(merge, paths, names, nr, force) && !plan(merge))
		return merge;
	data_merge__delete(merge);
	return NULL;
}

struct data_merge *data_merge__new(const char *const *names, size_t nr, bool force)
{
	return merge__new(names, names, nr, force);
}

struct data_merge *data_merge__of_bundles(const char *const *paths, const char *const *names,
					  size_t nr)
{
	return merge__new(paths, names, nr, /*force=*/true);
}

void data_merge__delete(struct data_merge *merge)
{
	struct merge_run *run, *next;

	if (!merge)
		return;

	merge_events__exit(merge);
	merge_tracing__exit(merge);
	merge_binaries__exit(merge);
	list_for_each_entry_safe(run, next, &merge->runs, node)
		merge_run__delete(run);
	for (size_t i = 0; i < merge->nr_inputs; i++) {
		data_file_origin__exit(&merge->inputs[i].file);
		data_table__clear(&merge->inputs[i].counters);
		data_table__clear(&merge->inputs[i].binaries);
	}
	data_recording__exit(&merge->recording);
	free(merge->arch);
	free(merge->order);
	free(merge->inputs);
	free(merge);
}

struct data_origin *data_merge__origin(struct data_merge *merge)
{
	return &merge->origin;
}

bool data_merge__has_bundle(const struct data_merge *merge)
{
	return merge->has_bundle;
}

const char *data_merge__kernel_input(const struct data_merge *merge)
{
	for (size_t i = 0; i < merge->nr_inputs; i++) {
		const struct merge_kernel *kernel = &merge->inputs[i].run->kernel;

		if (kernel->is_kept && !kernel->moves)
			return merge->inputs[i].file.name;
	}
	return merge->inputs[0].file.name;
}

u32 data_merge__jit_map_pid(const struct data_merge *merge, size_t index, u32 pid)
{
	const struct merge_run *run = merge->inputs[index].run;
	const bool *is_doubtful = data_table__find(&run->jit_maps, pid, 0);
	const u64 *renumbered = data_table__find(&run->new_tasks, pid, 0);

	return is_doubtful && *is_doubtful ? 0 : renumbered ? *renumbered : pid;
}
