// SPDX-License-Identifier: GPL-2.0
/*
 * Read a recording as dump does, and swap each part there and back. Then pull it as
 * report does, through salvage and the native stage.
 */
#include <assert.h>

#include "harness.h"
#include "util/data/format/swap.h"
#include "util/data/io/checked.h"
#include "util/data/io/verify.h"
#include "util/data/stage/native.h"

/* A few compressed bytes can hold any number of records. */
#define MAX_RECORDS 20000

/* A copy of the exact size lets the sanitizer see a read past its end. */
static void *copy_of(const void *bytes, size_t size)
{
	return memcpy(malloc(size), bytes, size);
}

/* Swapped, a prot that no kernel gives can look like the path of a short MMAP2 record. */
static bool has_odd_prot(const struct data_recording *recording, const struct data_record *record)
{
	const size_t at = offsetof(struct perf_record_mmap2, prot);

	return record->header.type == PERF_RECORD_MMAP2 && record->header.size >= at + sizeof(u32) &&
	       data_recording__u32(recording, record->bytes + at) > 0xff;
}

static void swap_record(const struct data_recording *recording, const struct data_record *record)
{
	void *copy = copy_of(record->bytes, record->header.size);

	if (data_swap__record(recording, copy, recording->foreign) >= 0 &&
	    !has_odd_prot(recording, record)) {
		assert(data_swap__record(recording, copy, !recording->foreign) >= 0);
		assert(!memcmp(copy, record->bytes, record->header.size));
	}
	free(copy);
}

static void swap_feature(const struct data_recording *recording, int feature)
{
	const struct data_blob *blob = &recording->features[feature];
	void *copy = copy_of(blob->bytes, blob->size);

	if (data_swap__feature(recording, feature, copy, blob->size, recording->foreign) >= 0)
		assert(data_swap__feature(recording, feature, copy, blob->size,
					  !recording->foreign) >= 0);
	assert(!memcmp(copy, blob->bytes, blob->size));
	free(copy);
}

static void read_all(struct data_reader *reader)
{
	const struct data_recording *recording = &reader->recording;
	struct data_record record;
	struct data_rules rules;

	data_verify__sections(reader, /*leaves_out=*/false);
	data_rules__init(&rules, recording);

	for (int i = 0; i < MAX_RECORDS && data_reader__next(reader, &record) > 0; i++) {
		if (!data_verify__record(reader, &rules, &record))
			data_walk__is_exact_record(&rules.walk, record.bytes);
		swap_record(recording, &record);
		if (record.header.type == PERF_RECORD_HEADER_TRACING_DATA) {
			struct data_blob data;

			data_verify__tracing_data(reader, &record, &data);
			free(data.bytes);
		}
	}
	for (int feature = 0; feature < HEADER_FEAT_BITS; feature++) {
		if (recording->features[feature].bytes)
			swap_feature(recording, feature);
	}
}

static void pull_all(struct data_files *files)
{
	struct data_problems problems = {};
	struct data_source *source = data_checked__new(files, &problems, DATA_DAMAGE_IS_SKIPPED);
	struct data_span span;

	source = data_native__new(source, DATA_FOR_ANALYSIS);
	for (int i = 0; source && i < MAX_RECORDS && data_source__next(source, &span) > 0; i++) {
		if (span.size)
			free(copy_of(span.bytes, span.size));
	}
	data_source__delete(source);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct data_problems problems = {};
	struct data_files *files;
	struct data_reader reader;

	files = data_files__open(scratch_file(bytes, size), /*force=*/true, &problems);
	if (!files)
		return 0;

	if (!data_reader__open(&reader, files, &problems))
		read_all(&reader);
	data_reader__close(&reader);
	pull_all(files);
	data_files__delete(files);
	return 0;
}
