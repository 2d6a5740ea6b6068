// SPDX-License-Identifier: GPL-2.0
/* Read a recording as check does, and swap each part there and back. */
#include <assert.h>

#include "harness.h"
#include "util/data-format/swap.h"
#include "util/data-format/verify.h"

/* A few compressed bytes can hold any number of records. */
#define MAX_RECORDS 20000

static void ignore(struct data_problems *problems, const struct data_problem *problem)
{
}

/* A copy of the exact size lets the sanitizer see a read past its end. */
static void *copy_of(const void *bytes, size_t size)
{
	return memcpy(malloc(size), bytes, size);
}

static void swap_record(const struct data_recording *recording, const struct data_record *record)
{
	void *copy = copy_of(record->bytes, record->header.size);

	if (data_swap__record(recording, copy, recording->foreign) >= 0)
		assert(data_swap__record(recording, copy, !recording->foreign) >= 0);
	assert(!memcmp(copy, record->bytes, record->header.size));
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
	struct data_walk walk;

	data_verify__sections(reader);
	data_walk__init(&walk, recording, recording->foreign, NULL);

	for (int i = 0; i < MAX_RECORDS && data_reader__next(reader, &record) > 0; i++) {
		data_walk__is_exact_record(&walk, record.bytes);
		data_verify__report_record(reader, &walk, &record);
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

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct data_problems problems = { .report = ignore };
	struct data_reader reader;

	if (!data_reader__open(&reader, scratch_file(bytes, size), /*force=*/true, &problems))
		read_all(&reader);
	data_reader__close(&reader);
	return 0;
}
