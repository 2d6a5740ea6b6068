// SPDX-License-Identifier: GPL-2.0
#include "pack-disguise.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/sizes.h>
#include <linux/string.h>

#include "util/binaries/jit-memory.h"
#include "util/binaries/kernel-name.h"
#include "util/data/format/build-id-entry.h"
#include "util/data/format/fields.h"
#include "util/data/format/tracing.h"
#include "util/data/format/walk.h"
#include "util/data/session/shown.h"
#include "util/data/stage/stage.h"
#include "util/dso.h"
#include "util/event.h"
#include "util/util.h"

/* The kernel's new layout: the address for no part of it, its image, and all the rest */
#define NOWHERE		0xffffffff80000000ULL
#define IMAGE_ANCHOR	(NOWHERE + SZ_16M)
#define IMAGE_END	(NOWHERE + SZ_512M)
/* Old versions of perf let the last module reach to the end of all addresses. */
#define MAX_REGION_SIZE	SZ_64M

#define ANONYMOUS	"//anon"
/* For a user frame that is in no mapping. No program can map this. */
#define STRAY_FRAME	0xbad

struct moved_region {
	u64	start, end, new_start;
};

struct disguise_stage {
	struct data_stage	stage;
	const struct disguise	*disguise;
	struct data_walk	walk;
	/* Of the record that is walked: its own mode, and the context of the callchain so far */
	bool			ip_is_users;
	u64			context;
	u64			record[PERF_SAMPLE_MAX_SIZE / sizeof(u64)];
};

static int compare_regions(const void *_a, const void *_b)
{
	const struct moved_region *a = _a, *b = _b;

	return a->start < b->start ? -1 : a->start > b->start;
}

/* Regions that have had the same place at different times move as one. */
static int place_regions(struct disguise *disguise)
{
	const struct data_table *shown = &disguise->shown->regions;
	struct moved_region *regions = calloc(hashmap__size(&shown->map) + 1, sizeof(*regions));
	struct moved_region *last = NULL;
	struct data_table_row *row;
	size_t nr = 0;

	if (!regions)
		return data_no_memory();
	data_table__for_each(shown, row) {
		regions[nr].start = row->key;
		regions[nr++].end = row->key + min_t(u64, row->subkey - row->key, MAX_REGION_SIZE);
	}
	qsort(regions, nr, sizeof(*regions), compare_regions);

	disguise->regions = regions;
	for (size_t i = 0; i < nr; i++) {
		struct moved_region region = regions[i];

		if (last && region.start < last->end) {
			last->end = max(last->end, region.end);
			continue;
		}
		region.new_start = last ? last->new_start + last->end - last->start : IMAGE_END;
		region.new_start = PERF_ALIGN(region.new_start + 1, SZ_4K);
		last = &regions[disguise->nr_regions++];
		*last = region;
	}
	return 0;
}

static int compare_with_region(const void *address, const void *_region)
{
	const struct moved_region *region = _region;

	return *(const u64 *)address < region->start ? -1 : *(const u64 *)address >= region->end;
}

u64 disguise__kernel_address(const struct disguise *disguise, u64 address)
{
	const struct moved_region *region = bsearch(&address, disguise->regions,
						    disguise->nr_regions, sizeof(*region),
						    compare_with_region);
	u64 in_image = address - disguise->shown->anchor + IMAGE_ANCHOR;

	if (region)
		return address - region->start + region->new_start;
	return disguise->shown->anchor && in_image > NOWHERE && in_image < IMAGE_END ? in_image :
										       NOWHERE;
}

/* Return the base name of @path below the top of the bundle, or in a folder if that is taken. */
static char *name_binary(struct data_table *taken, const char *path)
{
	const char *base = perf_basename(path);
	u64 *nr = data_table__get(taken, data_hash__string(0, base), 0);
	char *name;

	if (!nr)
		return NULL;
	if (++*nr == 1 && *base != '[')
		return asprintf(&name, "/%s", base) < 0 ? NULL : name;
	return asprintf(&name, "/[%" PRIu64 "]/%s", *nr, base) < 0 ? NULL : name;
}

static int name_paths(struct disguise *disguise)
{
	static const char * const bundles_own[] = {
		".debug", "perf.data", "proc", "tmp", "vmlinux",
	};
	struct data_table_row *row;
	struct data_table taken;
	bool ok = true;

	data_table__init(&taken, sizeof(u64));
	for (size_t i = 0; i < ARRAY_SIZE(bundles_own); i++)
		free(name_binary(&taken, bundles_own[i]));

	data_table__for_each(&disguise->shown->paths, row) {
		const struct shown_path *shown = (void *)row->value;
		char **name = data_table__get(&disguise->paths, row->key, 0);

		if (!name)
			ok = false;
		else if (is_perf_pid_map_name(shown->path) ||
			 (shown->path[0] != '/' && !strstarts(shown->path, "[anon")))
			*name = strdup(shown->path);
		else if (shown->is_binary)
			*name = name_binary(&taken, shown->path);
		else
			*name = strdup(ANONYMOUS);
		ok = ok && *name;
	}
	data_table__clear(&taken);
	return ok ? 0 : data_no_memory();
}

const char *disguise__path(const struct disguise *disguise, const char *path)
{
	char **name = data_table__find(&disguise->paths, data_hash__string(0, path), 0);

	return name ? *name : NULL;
}

int disguise__init(struct disguise *disguise, const struct data_shown *shown)
{
	*disguise = (struct disguise) { .shown = shown };
	data_table__init(&disguise->paths, sizeof(char *));
	return place_regions(disguise) ?: name_paths(disguise);
}

void disguise__exit(struct disguise *disguise)
{
	struct data_table_row *row;

	data_table__for_each(&disguise->paths, row)
		free(*(char **)row->value);
	data_table__clear(&disguise->paths);
	free(disguise->regions);
}

/* A word of a tracepoint may as well be a negative number, which is taken to be a small one. */
static void disguise_raw(const struct disguise *disguise, void *raw, size_t size)
{
	for (; size >= sizeof(u64); size -= sizeof(u64), raw += sizeof(u64)) {
		u64 word = data_field__u64(raw), moved = disguise__kernel_address(disguise, word);

		if (word >> 56 == 0xff && (moved != NOWHERE || (s64)word < INT32_MIN / 2))
			data_field__set_u64(raw, moved);
	}
}

static u64 disguise_frame(struct disguise_stage *self, u64 ip)
{
	if (ip >= PERF_CONTEXT_MAX)
		self->context = ip;
	/* What follows PERF_CONTEXT_USER_DEFERRED is a cookie. */
	if (!ip || ip >= PERF_CONTEXT_MAX || self->context == PERF_CONTEXT_USER_DEFERRED)
		return ip;
	if (self->context != PERF_CONTEXT_USER && self->context != PERF_CONTEXT_GUEST_USER)
		return disguise__kernel_address(self->disguise, ip);
	/* Without frame pointers, the kernel takes words of the program's data as frames. */
	return data_table__find(&self->disguise->shown->frames, ip, 0) ? ip : STRAY_FRAME;
}

static void disguise_field(struct data_walk *walk, const struct data_field *field, const u8 *bytes,
			   size_t size)
{
	struct disguise_stage *self = container_of(walk, struct disguise_stage, walk);
	const char *name = field->name ?: "";
	/* The walk is of the stage's own copy. */
	void *place = (void *)bytes;
	u64 value = size == sizeof(u64) ? data_field__u64(bytes) : 0;
	bool is_users = true;

	if (!strcmp(name, "callchain"))
		data_field__set_u64(place, disguise_frame(self, value));
	else if (!strcmp(name, "ip"))
		is_users = self->ip_is_users;
	else if (!strcmp(name, "addr") || !strcmp(name, "from") || !strcmp(name, "to"))
		is_users = (s64)value >= 0;
	else if (!strcmp(name, "raw"))
		disguise_raw(self->disguise, place, size);
	else if (!strcmp(name, "regs") || !strcmp(name, "qwords") || !strcmp(name, "phys_addr"))
		memset(place, 0, size);

	if (!is_users && value)
		data_field__set_u64(place, disguise__kernel_address(self->disguise, value));
}

static int disguise_fields(struct disguise_stage *self, const void *record, size_t size)
{
	self->context = PERF_CONTEXT_USER;
	memcpy(self->record, record, size);
	data_walk__record(&self->walk, self->record);
	return data_stage__emit(&self->stage, self->record);
}

static int disguise_samples(struct disguise_stage *self, const struct data_span *span)
{
	int err = 0;

	for (size_t i = 0; !err && i < span->nr_samples; i++) {
		const struct data_sample *sample = &span->samples[i];

		self->ip_is_users = sample->cpumode == PERF_RECORD_MISC_USER ||
				    sample->cpumode == PERF_RECORD_MISC_GUEST_USER;
		err = disguise_fields(self, sample->record, sample->size);
	}
	return err ?: DATA_STAGE_TAKEN;
}

static void move_image(const struct disguise *disguise, struct perf_record_mmap *mmap)
{
	u64 end = disguise__kernel_address(disguise, mmap->start + mmap->len);

	/* A hidden address stays so. */
	if (!mmap->start && !mmap->pgoff)
		return;
	mmap->start = max_t(u64, disguise__kernel_address(disguise, mmap->start), NOWHERE + SZ_4K);
	mmap->len = (end > mmap->start && end < IMAGE_END ? end : IMAGE_END) - mmap->start;
	mmap->pgoff = disguise->shown->anchor_name ? IMAGE_ANCHOR : 0;
}

static int disguise_mapping(struct disguise_stage *self, const union perf_event *event)
{
	u16 cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	const struct disguise *disguise = self->disguise;
	const char *path = data_mapping__path(event);
	bool in_kernel = cpumode == PERF_RECORD_MISC_KERNEL;
	bool is_image = in_kernel && kernel_name__is_image(path);
	union perf_event *out = (void *)self->record;
	char image[PATH_MAX];

	scnprintf(image, sizeof(image), DSO__NAME_KALLSYMS "%s",
		  disguise->shown->anchor_name ?: "_text");
	path = is_image ? image : mapping__is_jit_memory(event) ? ANONYMOUS :
								 disguise__path(disguise, path);
	if (!path || cpumode == PERF_RECORD_MISC_GUEST_KERNEL ||
	    cpumode == PERF_RECORD_MISC_GUEST_USER)
		return DATA_STAGE_TAKEN;
	if (!data_mapping__rename(out, event, path))
		return data_fail(-E2BIG, "%s: a mapping has no room for another path",
				 self->stage.source.name);

	if (is_image) {
		move_image(disguise, &out->mmap);
	} else if (in_kernel) {
		out->mmap.start = disguise__kernel_address(disguise, out->mmap.start);
		out->mmap.len = min_t(u64, out->mmap.len, MAX_REGION_SIZE);
		out->mmap.pgoff = 0;
		if (out->mmap.start < IMAGE_END)
			return DATA_STAGE_TAKEN;
	}
	return data_stage__emit(&self->stage, out) ?: DATA_STAGE_TAKEN;
}

static int disguise_ksymbol(struct disguise_stage *self, const union perf_event *event)
{
	union perf_event *out = memcpy(self->record, event, event->header.size);

	out->ksymbol.addr = disguise__kernel_address(self->disguise, event->ksymbol.addr);
	if (out->ksymbol.addr < IMAGE_END)
		return DATA_STAGE_TAKEN;
	return data_stage__emit(&self->stage, out) ?: DATA_STAGE_TAKEN;
}

/* Give @entry its new path. Returns false if it is to be dropped. */
static bool disguise_build_id(const struct disguise *disguise, struct data_build_id *entry)
{
	bool is_image = (entry->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL &&
			kernel_name__is_image(entry->path);

	entry->path = is_image ? DSO__NAME_KALLSYMS : disguise__path(disguise, entry->path);
	return entry->path && strcmp(entry->path, ANONYMOUS);
}

static int disguise_record(struct data_stage *stage, struct data_span *span)
{
	struct disguise_stage *self = container_of(stage, struct disguise_stage, stage);
	struct data_build_id entry;

	switch (span->header.type) {
	case PERF_RECORD_SAMPLE:
		return disguise_samples(self, span);
	case PERF_RECORD_CALLCHAIN_DEFERRED:
		return disguise_fields(self, span->bytes, span->header.size) ?: DATA_STAGE_TAKEN;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return disguise_mapping(self, span->bytes);
	case PERF_RECORD_KSYMBOL:
		return disguise_ksymbol(self, span->bytes);
	case PERF_RECORD_HEADER_BUILD_ID:
		if (data_build_id__parse(&entry, span->bytes, /*legacy=*/false) &&
		    disguise_build_id(self->disguise, &entry))
			data_stage__emit_build_id(stage, &entry);
		return DATA_STAGE_TAKEN;
	case PERF_RECORD_BPF_EVENT:
	case PERF_RECORD_BPF_METADATA:
	case PERF_RECORD_HEADER_FEATURE:
	case PERF_RECORD_NAMESPACES:
	case PERF_RECORD_TEXT_POKE:
	case PERF_RECORD_THREAD_MAP:
		return DATA_STAGE_TAKEN;
	default:
		/* What this perf does not know may hold anything. */
		return data_layout__record(span->header.type) ? DATA_STAGE_PASS : DATA_STAGE_TAKEN;
	}
}

static int disguise_table(const struct disguise *disguise, struct data_recording *recording)
{
	struct strbuf table = STRBUF_INIT;
	union data_build_id_record record;
	struct data_build_id entry;
	size_t at = 0;
	int err = 0;

	while (!err && data_build_id__next(&entry, &recording->features[HEADER_BUILD_ID], &at,
					   /*legacy=*/false)) {
		if (!disguise_build_id(disguise, &entry))
			continue;
		data_build_id__format(&entry, &record);
		err = strbuf_add(&table, &record, record.header.size);
	}
	data_recording__clear_feature(recording, HEADER_BUILD_ID);
	if (!err && table.len)
		err = data_recording__set_feature(recording, HEADER_BUILD_ID, table.buf, table.len);
	strbuf_release(&table);
	return err;
}

/* Beside the formats, it has addresses in the kernel and the names of all processes. */
static int disguise_tracing(struct data_recording *recording)
{
	struct data_tracing tracing;
	int err;

	if (!recording->features[HEADER_TRACING_DATA].size)
		return 0;
	err = data_tracing__parse(&tracing, &recording->features[HEADER_TRACING_DATA]);
	tracing.kallsyms.size = tracing.printk_formats.size = tracing.comms.size = 0;
	err = err ?: data_tracing__store(&tracing, recording);
	data_tracing__exit(&tracing);
	return err;
}

static int disguise_description(const struct disguise *disguise, struct data_recording *recording)
{
	for (size_t i = 0; i < recording->nr_events; i++) {
		const struct perf_event_attr *attr = &recording->events[i]->attr;

		if (attr->type == PERF_TYPE_BREAKPOINT && (s64)attr->bp_addr < 0)
			return data_fail(-EINVAL,
					 "--names-only can't hide the kernel's address in a breakpoint event");
	}
	for (int feature = 0; feature < HEADER_FEAT_BITS; feature++) {
		if (feature == HEADER_HOSTNAME || feature == HEADER_CMDLINE ||
		    feature == HEADER_CLOCK_DATA || feature == HEADER_BPF_PROG_INFO ||
		    feature == HEADER_BPF_BTF || feature >= HEADER_LAST_FEATURE)
			data_recording__clear_feature(recording, feature);
	}
	return disguise_table(disguise, recording) || disguise_tracing(recording) ?
	       data_no_memory() : 0;
}

struct data_source *disguise__stage(struct data_source *input, const struct disguise *disguise)
{
	static const struct data_stage_ops ops = { .take = disguise_record };
	static const struct data_visitor visitor = { .value = disguise_field };
	struct disguise_stage *self = data_stage__new(input, sizeof(*self), &ops);

	if (!self)
		return NULL;
	self->disguise = disguise;
	data_walk__init(&self->walk, input->recording, /*foreign=*/false, &visitor);
	/* The input is a file, which has all of its description up front. */
	return data_stage__started(&self->stage, disguise_description(disguise, input->recording));
}
