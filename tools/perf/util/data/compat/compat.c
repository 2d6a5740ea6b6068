// SPDX-License-Identifier: GPL-2.0
/* The records of a recording, for an older perf. */
#include "compat.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <perf/cpumap.h>

#include "deferred.h"
#include "internal.h"
#include "util/arm-spe.h"
#include "util/auxtrace.h"
#include "util/binaries/kernel-name.h"
#include "util/data/format/build-id-entry.h"
#include "util/data/format/layout.h"
#include "util/dso.h"
#include "util/machine.h"
#include "util/strlist.h"

void data_compat__note(struct data_compat *compat, const char *fmt, ...)
{
	char text[128];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	if (strlist__add(compat->notes, text) == -ENOMEM)
		data_stage__no_memory(&compat->stage);
}

int data_compat__refuse(const struct data_compat *compat, const char *fmt, ...)
{
	char text[256];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);

	return data_fail(-EINVAL, "%s: perf %u.%u would misread it: %s", compat->stage.source.name,
			 compat->version.major, compat->version.minor, text);
}

int data_compat__replace(struct data_compat *compat, const void *record)
{
	int err = data_stage__emit(&compat->stage, record);

	return err ? err : DATA_STAGE_TAKEN;
}

enum { WITH_MOVED_ID = 1, WITHOUT_ID = 2 };

/* The table would give a moved ID to a mapping that has none, which may be of another file. */
static int note_mapping(struct data_compat *compat, const char *path, u8 kind)
{
	u8 *kinds = data_table__get(&compat->mapped, data_hash__string(0, path), 0);
	char quote[DATA_QUOTE_SIZE];

	if (!kinds)
		return -ENOMEM;
	*kinds |= kind;
	if (*kinds != (WITH_MOVED_ID | WITHOUT_ID))
		return 0;
	return data_compat__refuse(compat, "only some mappings of %s have a build ID",
				   data_quote(quote, path, strlen(path)));
}

/* Return the ID that the table has for the path of @entry, which is empty if it has none. */
static struct build_id *listed_id(struct data_compat *compat, const struct data_build_id *entry)
{
	return data_table__get(&compat->listed, data_hash__string(0, entry->path), entry->pid);
}

/* Some tables have IDs that are padded with zeros. */
static struct build_id padded(const struct build_id *id)
{
	struct build_id padded = { .size = BUILD_ID_SIZE };

	memcpy(padded.data, id->data, id->size);
	return padded;
}

static int move_build_id(struct data_compat *compat, const struct perf_record_mmap2 *mmap2)
{
	u16 cpumode = mmap2->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct data_build_id entry = {
		.pid	= cpumode == PERF_RECORD_MISC_GUEST_KERNEL ? (pid_t)mmap2->pid :
								     HOST_KERNEL_ID,
		.misc	= cpumode | PERF_RECORD_MISC_BUILD_ID_SIZE,
		.path	= kernel_name__is_kallsyms(mmap2->filename) ? DSO__NAME_KALLSYMS :
								      mmap2->filename,
	};
	char quote[DATA_QUOTE_SIZE];
	struct build_id *listed, id;

	build_id__init(&entry.id, mmap2->build_id,
		       min_t(size_t, mmap2->build_id_size, sizeof(mmap2->build_id)));
	if (!build_id__is_defined(&entry.id))
		return 0;

	id = padded(&entry.id);
	listed = listed_id(compat, &entry);
	if (!listed)
		return -ENOMEM;
	if (listed->size && memcmp(listed->data, id.data, id.size))
		return data_compat__refuse(compat, "%s has more than one build ID",
					   data_quote(quote, entry.path, strlen(entry.path)));
	if (listed->size)
		return 0;

	*listed = id;
	data_stage__emit_build_id(&compat->stage, &entry);
	data_compat__note(compat, "moved MMAP2 build IDs to the header");
	return note_mapping(compat, entry.path, WITH_MOVED_ID);
}

static int fit_mmap2(struct data_compat *compat, const struct perf_record_mmap2 *mmap2)
{
	u16 cpumode = mmap2->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	size_t rest = mmap2->header.size - offsetof(struct perf_record_mmap2, filename);
	const u64 *limits = compat->version.limits;
	union perf_event *out = compat->scratch;

	memcpy(out, mmap2, mmap2->header.size);
	if (!limits[DATA_KNOWS_MMAP2_BUILD_ID] &&
	    (mmap2->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID)) {
		int err = move_build_id(compat, mmap2);

		if (err)
			return err;
		out->header.misc &= ~PERF_RECORD_MISC_MMAP_BUILD_ID;
		out->mmap2.maj = out->mmap2.min = 0;
		out->mmap2.ino = out->mmap2.ino_generation = 0;
	} else if (!limits[DATA_KNOWS_MMAP2_BUILD_ID] && mmap2->ino && (mmap2->prot & PROT_EXEC)) {
		int err = note_mapping(compat, mmap2->filename, WITHOUT_ID);

		if (err)
			return err;
	}

	/* Such a perf looks for the name of a kernel mapping where an MMAP record has it. */
	if (!limits[DATA_KNOWS_KERNEL_MMAP2] &&
	    (cpumode == PERF_RECORD_MISC_KERNEL || cpumode == PERF_RECORD_MISC_GUEST_KERNEL)) {
		memcpy((void *)out + offsetof(struct perf_record_mmap, filename),
		       (const void *)mmap2 + offsetof(struct perf_record_mmap2, filename), rest);
		out->header.type = PERF_RECORD_MMAP;
		out->header.size = offsetof(struct perf_record_mmap, filename) + rest;
		data_compat__note(compat, "rewrote the kernel's MMAP2 records as MMAP");
	}
	return data_compat__replace(compat, out);
}

/* Version 1 of Arm SPE's record has the PMU's type, and nothing else that a decoder uses. */
static int fit_auxtrace_info(struct data_compat *compat, const struct perf_record_auxtrace_info *in)
{
	struct perf_record_auxtrace_info *out = &compat->scratch->auxtrace_info;

	if (in->type != PERF_AUXTRACE_ARM_SPE || compat->version.limits[DATA_KNOWS_SPE_INFO_V2] ||
	    in->header.size < sizeof(*in) + ARM_SPE_AUXTRACE_PRIV_MAX * sizeof(u64))
		return 0;

	*out = *in;
	out->header.size = sizeof(*out) + ARM_SPE_AUXTRACE_V1_PRIV_SIZE;
	out->priv[ARM_SPE_PMU_TYPE] = in->priv[ARM_SPE_PMU_TYPE_V2];
	out->priv[ARM_SPE_PER_CPU_MMAPS] = 0;
	data_compat__note(compat, "dropped Arm SPE's description of each CPU");
	return data_compat__replace(compat, out);
}

/* Turn the range or mask of 32-bit words at @offset of @event into a list. */
static int list_cpus(struct data_compat *compat, const union perf_event *event, size_t offset)
{
	const struct perf_record_cpu_map_data *map = (const void *)event + offset;
	size_t max = (UINT16_MAX - offset - 2 * sizeof(u64)) / sizeof(u16), nr = 0, size;
	u16 *out = (void *)compat->scratch + offset, *cpus = out + 2;
	bool is_range = map->type == PERF_CPU_MAP__RANGE_CPUS;
	size_t cpu = 0, end;

	if (is_range) {
		if (map->range_cpu_data.any_cpu)
			cpus[nr++] = UINT16_MAX;
		cpu = map->range_cpu_data.start_cpu;
		end = min_t(size_t, map->range_cpu_data.end_cpu + 1, UINT16_MAX);
	} else if (map->type == PERF_CPU_MAP__MASK && map->mask32_data.long_size == sizeof(u32)) {
		end = map->mask32_data.nr * 32;
	} else {
		return 0;
	}

	for (; cpu < end; cpu++) {
		if (!is_range && !(map->mask32_data.mask[cpu / 32] & 1U << cpu % 32))
			continue;
		if (nr == max)
			return data_compat__refuse(compat, "a CPU map is too long for a list");
		cpus[nr++] = cpu;
	}

	memcpy(compat->scratch, event, offset);
	out[0] = PERF_CPU_MAP__CPUS;
	out[1] = nr;
	memset(cpus + nr, 0, sizeof(u64));
	size = offset + (2 + nr) * sizeof(u16);
	compat->scratch->header.size = PERF_ALIGN(size, sizeof(u64));
	return data_compat__replace(compat, compat->scratch);
}

static int merge_callchain(struct data_compat *compat, const void *record, u32 type)
{
	struct data_sample peek;

	if (!data_sample__peek(&peek, compat->stage.source.recording, record))
		return 0;
	if (type == PERF_RECORD_SAMPLE)
		return data_deferred__sample(compat->deferred, &peek);

	data_compat__note(compat, "merged deferred callchains into their samples");
	return data_deferred__chain(compat->deferred, &peek);
}

static bool sums_counts(const struct data_compat *compat, const struct data_event *event)
{
	return !compat->version.limits[DATA_KNOWS_INHERITED_READ] &&
	       data_attr__counts_per_thread(&event->attr);
}

/*
 * The samples of an inherited event hold the count of their own thread. An older perf
 * takes a sample's period to be the step from the last count with the same ID, whichever
 * thread that was of. So write the sum over all threads, which has the same steps.
 */
static int sum_counts(struct data_compat *compat, const struct data_sample *sample, void *copy)
{
	const struct data_places places = data_attr__places(&sample->event->attr);
	const u64 all_threads = UINT64_MAX;

	data_sample__for_each_count(sample, &places, count) {
		u64 *last = data_table__get(&compat->counts, count.id, count.tid);
		u64 *sum = data_table__get(&compat->counts, count.id, all_threads);

		if (!last || !sum)
			return -ENOMEM;
		/* A count starts again when a new thread gets the TID of one that has ended. */
		*sum += count.value >= *last ? count.value - *last : count.value;
		*last = count.value;
		data_field__set_u64(copy + count.offset, *sum);
	}
	return 0;
}

static bool lacks_hw_idx(const struct data_compat *compat, const struct data_sample *sample)
{
	return data_sample__lacks_hw_idx(sample, compat->stage.source.recording);
}

/*
 * Put a copy of the sample into compat->scratch, with the hw_idx that the kernel has
 * left out. Every older perf would take the next field for that.
 */
static int add_hw_idx(struct data_compat *compat, const struct data_sample *sample)
{
	size_t at = sample->branches - sample->record;
	void *out = compat->scratch;
	const u64 none = -1;

	if (sample->size + sizeof(none) > UINT16_MAX)
		return data_compat__refuse(compat, "a sample has no room for its hw_idx");

	memcpy(out + at, &none, sizeof(none));
	memcpy(out + at + sizeof(none), sample->branches, sample->size - at);
	compat->scratch->header.size += sizeof(none);
	data_compat__note(compat, "gave empty branch stacks their hw_idx");
	return 0;
}

static int fit_sample(struct data_compat *compat, const struct data_sample *sample)
{
	void *record = memcpy(compat->scratch, sample->record, sample->size);
	int ret = lacks_hw_idx(compat, sample) ? add_hw_idx(compat, sample) : DATA_STAGE_PASS;

	if (ret)
		return ret;
	if (sums_counts(compat, sample->event) && sum_counts(compat, sample, record))
		return -ENOMEM;
	if (compat->deferred)
		ret = merge_callchain(compat, record, PERF_RECORD_SAMPLE);
	return ret == DATA_STAGE_PASS ? data_compat__replace(compat, record) : ret;
}

static int rewrite(struct data_compat *compat, const void *record, struct perf_event_header header)
{
	const u64 *limits = compat->version.limits;
	const union perf_event *event = record;
	int ret;

	ret = data_compat__fit_stat(compat, event);
	if (ret)
		return ret;

	switch (header.type) {
	case PERF_RECORD_CALLCHAIN_DEFERRED:
		return compat->deferred ? merge_callchain(compat, record, header.type) : 0;
	case PERF_RECORD_FINISHED_ROUND:
		if (compat->deferred && data_deferred__holds_samples(compat->deferred))
			return DATA_STAGE_TAKEN;
		return 0;
	case PERF_RECORD_MMAP2:
		return fit_mmap2(compat, &event->mmap2);
	case PERF_RECORD_AUXTRACE_INFO:
		return fit_auxtrace_info(compat, &event->auxtrace_info);
	case PERF_RECORD_CPU_MAP:
		if (limits[DATA_KNOWS_COMPACT_CPU_MAP])
			return 0;
		return list_cpus(compat, event, offsetof(struct perf_record_cpu_map, data));
	case PERF_RECORD_EVENT_UPDATE:
		if (limits[DATA_KNOWS_COMPACT_CPU_MAP] ||
		    event->event_update.type != PERF_EVENT_UPDATE__CPUS)
			return 0;
		return list_cpus(compat, event, offsetof(struct perf_record_event_update, cpus));
	case PERF_RECORD_AUX_OUTPUT_HW_ID:
		if (header.type <= limits[DATA_LIMIT_KERNEL_RECORD])
			return 0;
		return data_compat__refuse(compat, "its AUX data needs AUX_OUTPUT_HW_ID records");
	default:
		return 0;
	}
}

static int fit_container(struct data_compat *compat, const struct data_span *span)
{
	const struct perf_event_header older = { PERF_RECORD_COMPRESSED, 0, sizeof(older) };

	compat->is_packed = true;
	if (span->header.type <= compat->version.limits[DATA_LIMIT_USER_RECORD])
		return DATA_STAGE_PASS;

	data_compat__note(compat, "rewrapped COMPRESSED2 records as COMPRESSED");
	return data_compat__replace(compat, &older);
}

/* The samples that stay as they are pass as runs. */
static int fit_samples(struct data_compat *compat, const struct data_span *run)
{
	size_t first = 0;
	int ret = 0;

	for (size_t i = 0; ret >= 0 && i < run->nr_samples; i++) {
		const struct data_sample *sample = &run->samples[i];

		if (!sums_counts(compat, sample->event) && !lacks_hw_idx(compat, sample) &&
		    !(compat->deferred && data_sample__is_deferred(sample)))
			continue;
		data_stage__pass_samples(&compat->stage, run, first, i - first);
		ret = fit_sample(compat, sample);
		first = i + 1;
	}
	if (ret >= 0)
		ret = data_stage__pass_samples(&compat->stage, run, first, run->nr_samples - first);
	return ret < 0 ? ret : DATA_STAGE_TAKEN;
}

static int compat__take(struct data_stage *stage, struct data_span *span)
{
	struct data_compat *compat = container_of(stage, struct data_compat, stage);
	const u64 *limits = compat->version.limits;
	u32 type = span->header.type;
	int ret;

	if (span->kind == DATA_SPAN_SAMPLES)
		return fit_samples(compat, span);
	if (data_header__is_container(&span->header))
		return fit_container(compat, span);

	ret = rewrite(compat, span->bytes, span->header);
	if (ret || type <= limits[type < PERF_RECORD_USER_TYPE_START ? DATA_LIMIT_KERNEL_RECORD :
								       DATA_LIMIT_USER_RECORD])
		return ret;

	compat->nr_dropped[min(type, DATA_MAX_RECORD_TYPE)]++;
	return DATA_STAGE_TAKEN;
}

static int compat__finish(struct data_stage *stage)
{
	struct data_compat *compat = container_of(stage, struct data_compat, stage);
	int err = compat->deferred ? data_deferred__finish(compat->deferred) : 0;
	u64 nr = compat->deferred ? data_deferred__nr_incomplete(compat->deferred) : 0;

	if (nr)
		data_compat__note(compat,
				  "kept samples without their whole user callchain: %" PRIu64, nr);
	if (compat->is_packed && !compat->version.limits[DATA_USUALLY_HAS_ZSTD])
		data_compat__note(compat, "often built without zstd; see --compression-level=0");

	for (u32 type = 0; type <= DATA_MAX_RECORD_TYPE; type++) {
		if (compat->nr_dropped[type])
			data_compat__note(compat, "dropped %s records (type %u): %" PRIu64,
					  data_layout__record_name(type) ?: "unknown", type,
					  compat->nr_dropped[type]);
	}
	return err ?: data_compat__add_stat_ids(compat) ?: data_compat__fit_header(compat);
}

static void compat__exit(struct data_stage *stage)
{
	struct data_compat *compat = container_of(stage, struct data_compat, stage);

	data_deferred__delete(compat->deferred);
	data_table__clear(&compat->counts);
	data_table__clear(&compat->listed);
	data_table__clear(&compat->mapped);
	for (size_t i = 0; i < ARRAY_SIZE(compat->event_cpus); i++)
		perf_cpu_map__put(compat->event_cpus[i]);
	perf_cpu_map__put(compat->cpus);
	strlist__delete(compat->notes);
	free(compat->scratch);
}

static int start(struct data_compat *compat)
{
	const struct data_recording *recording = compat->stage.source.recording;
	bool merges = compat->version.limits[DATA_LIMIT_KERNEL_RECORD] <
		      PERF_RECORD_CALLCHAIN_DEFERRED;
	struct data_build_id entry;
	size_t offset = 0;

	compat->deferred = merges ? data_deferred__new(&compat->stage) : NULL;
	compat->notes = strlist__new(NULL, NULL);
	compat->scratch = malloc(PERF_SAMPLE_MAX_SIZE);
	data_table__init(&compat->counts, sizeof(u64));
	data_table__init(&compat->listed, sizeof(struct build_id));
	data_table__init(&compat->mapped, sizeof(u8));
	if ((merges && !compat->deferred) || !compat->notes || !compat->scratch)
		return data_no_memory();

	while (data_build_id__next(&entry, &recording->features[HEADER_BUILD_ID], &offset,
				   /*legacy=*/false)) {
		struct build_id *listed = listed_id(compat, &entry);

		if (!listed)
			return -ENOMEM;
		*listed = padded(&entry.id);
	}
	return data_compat__check_events(compat, recording);
}

struct data_source *data_compat__new(struct data_source *input, const struct data_version *version)
{
	static const struct data_stage_ops ops = {
		.take = compat__take, .finish = compat__finish, .exit = compat__exit,
	};
	struct data_compat *compat = data_stage__new(input, sizeof(*compat), &ops);

	if (!compat)
		return NULL;

	compat->version = *version;
	return data_stage__started(&compat->stage, start(compat));
}

void data_compat__report(const struct data_source *source)
{
	const struct data_compat *compat = container_of(source, struct data_compat, stage.source);
	struct str_node *note;

	strlist__for_each_entry(note, compat->notes)
		fprintf(stderr, "For perf %u.%u: %s\n", compat->version.major,
			compat->version.minor, note->s);
}
