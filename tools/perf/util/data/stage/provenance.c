// SPDX-License-Identifier: GPL-2.0
#include "provenance.h"

#include <sys/stat.h>
#include <linux/kernel.h>
#include <linux/string.h>

#include "native.h"
#include "util/binaries/binary.h"
#include "util/binaries/kernel-name.h"
#include "util/data/format/build-id-entry.h"
#include "util/data/format/fields.h"
#include "util/data/io/checked.h"
#include "util/data/io/problem.h"
#include "util/dso.h"

/* HEADER_CLOCK_DATA: a version and a clock's ID, each of 32 bits, the date and the time */
#define CLOCK_DATA_SIZE (3 * sizeof(u64))

static void see_time(struct provenance *provenance, u64 time)
{
	/* The sums of off-CPU time have made-up times, which lie centuries ahead. */
	if (!time || time >= DATA_OFF_CPU_TIME)
		return;
	if (!provenance->first_time || time < provenance->first_time)
		provenance->first_time = time;
	provenance->last_time = max(provenance->last_time, time);
}

static void see_kernel_id(struct provenance *provenance, const struct build_id *id)
{
	if (!build_id__is_defined(id))
		return;
	provenance->kernel_id = *id;
	provenance->is_compared = false;
}

static void see_build_id(struct provenance *provenance, const struct data_build_id *entry)
{
	if ((entry->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL &&
	    kernel_name__is_image(entry->path))
		see_kernel_id(provenance, &entry->id);
}

static void see_kernel_mapping(struct provenance *provenance, const union perf_event *event)
{
	const char *name = data_mapping__path(event);
	struct binary_identity identity;

	if (!strstarts(name, DSO__NAME_KALLSYMS))
		return;
	strlcpy(provenance->text_symbol, name + strlen(DSO__NAME_KALLSYMS),
		sizeof(provenance->text_symbol));
	provenance->text_address = *provenance->text_symbol ? event->mmap.pgoff : 0;
	provenance->is_compared = false;
	binary_identity__init(&identity, event);
	see_kernel_id(provenance, &identity.id);
}

static void see_task(struct provenance *provenance, const union perf_event *event)
{
	if (event->header.type == PERF_RECORD_EXIT && event->fork.pid == event->fork.tid)
		__set_bit(event->fork.pid % PROVENANCE_PIDS, provenance->exited);
	if (event->header.type == PERF_RECORD_COMM &&
	    (event->header.misc & PERF_RECORD_MISC_COMM_EXEC))
		__set_bit(event->comm.pid % PROVENANCE_PIDS, provenance->started);
}

#define copy_string(to, recording, feature) \
	strlcpy(to, data_recording__string(recording, feature) ?: "", sizeof(to))

/* The features of a stream come as records, which its recording takes in as they pass. */
static void see_features(struct provenance *provenance, const struct data_recording *recording)
{
	const struct data_blob *clock = &recording->features[HEADER_CLOCK_DATA];
	const struct data_blob *times = &recording->features[HEADER_SAMPLE_TIME];

	copy_string(provenance->uts.nodename, recording, HEADER_HOSTNAME);
	copy_string(provenance->uts.release, recording, HEADER_OSRELEASE);
	copy_string(provenance->uts.machine, recording, HEADER_ARCH);
	provenance->is_compared = false;

	if (recording->nr_events && recording->events[0]->attr.use_clockid)
		provenance->clock = recording->events[0]->attr.clockid;
	if (clock->size >= CLOCK_DATA_SIZE && data_field__u32(clock->bytes) == 1) {
		provenance->reference.date = data_field__u64(clock->bytes + sizeof(u64));
		provenance->reference.time = data_field__u64(clock->bytes + 2 * sizeof(u64));
	}
	if (times->size >= 2 * sizeof(u64)) {
		see_time(provenance, data_field__u64(times->bytes));
		see_time(provenance, data_field__u64(times->bytes + sizeof(u64)));
	}
}

void data_provenance__init(struct provenance *provenance, const struct data_recording *recording,
			   const struct data_files *files)
{
	struct data_build_id entry;
	size_t offset = 0;
	struct stat st;

	*provenance = (struct provenance) { .clock = CLOCK_OF_PERF };
	if (files && !fstat(files->first.fd, &st) && S_ISREG(st.st_mode))
		provenance->file_date = timespec__ns(st.st_mtim);
	see_features(provenance, recording);
	while (data_build_id__next(&entry, &recording->features[HEADER_BUILD_ID], &offset,
				   /*legacy=*/false))
		see_build_id(provenance, &entry);
}

void data_provenance__see(struct provenance *provenance, const struct data_recording *recording,
			  const struct data_span *span)
{
	u32 type = span->header.type;
	struct data_build_id entry;

	/* A run of samples is nearly in order of time, so its two ends are enough. */
	if (span->nr_samples) {
		see_time(provenance, span->samples[0].time);
		see_time(provenance, span->samples[span->nr_samples - 1].time);
	}
	if (span->kind != DATA_SPAN_RECORD)
		return;

	if (type == PERF_RECORD_HEADER_FEATURE || type == PERF_RECORD_HEADER_ATTR) {
		see_features(provenance, recording);
	} else if (type == PERF_RECORD_HEADER_BUILD_ID) {
		if (data_build_id__parse(&entry, span->bytes, /*legacy=*/false))
			see_build_id(provenance, &entry);
	} else if (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2 ||
		   type == PERF_RECORD_COMM || type == PERF_RECORD_EXIT) {
		see_time(provenance, data_trailer__read(recording, span->bytes).time);
		if (type != PERF_RECORD_COMM && type != PERF_RECORD_EXIT &&
		    (span->header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL)
			see_kernel_mapping(provenance, span->bytes);
		see_task(provenance, span->bytes);
	}
}

void data_provenance__read_all(struct provenance *provenance, struct data_files *files)
{
	struct data_problems problems = { .report = data_problems__report_fatal };
	struct data_source *records = data_checked__new(files, &problems, DATA_DAMAGE_FAILS);
	struct data_source *source = data_native__new(records, DATA_FOR_LOOKING_AHEAD);
	struct data_span span;

	while (source && data_source__next(source, &span) > 0)
		data_provenance__see(provenance, source->recording, &span);
	data_source__delete(source);
}
