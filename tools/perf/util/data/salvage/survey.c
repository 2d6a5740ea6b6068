// SPDX-License-Identifier: GPL-2.0
#include "survey.h"

#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/data/format/events.h"
#include "util/data/io/sections.h"
#include "util/data/io/verify.h"
#include "util/strbuf.h"

struct data_survey {
	struct data_source		source;
	/* A survey that resumes a stream borrows that stream's reader instead. */
	struct data_reader		own_reader;
	struct data_recording		*recording;
	struct data_evidence		evidence;
	struct data_salvage_options	salvage;
	struct data_findings		found;
	/* The records describe the events and features, as a stream's do. */
	bool				learns;
	/* The IDs that the first ID_INDEX record lists, in host order */
	struct strbuf			indexed_ids;
	/* The pass that is under way */
	struct data_source		*pass;
};

/* perf record lists the IDs of all events, in their order, in its first ID_INDEX record. */
static int note_indexed_ids(struct data_survey *survey, const struct data_span *span)
{
	const void *entries = span->bytes + sizeof(struct perf_record_id_index);
	u64 nr = data_recording__u64(survey->recording, span->bytes + sizeof(span->header));

	for (u64 i = 0; i < nr; i++) {
		u64 id = data_recording__u64(survey->recording,
					     entries + i * sizeof(struct id_index_entry));

		if (strbuf_add(&survey->indexed_ids, &id, sizeof(id)))
			return data_no_memory();
	}
	return 0;
}

static int note(struct data_survey *survey, const struct data_span *span, bool learns)
{
	const struct perf_event_header *header = &span->header;
	struct data_findings *found = &survey->found;

	if (data_header__is_description(header))
		return learns ? data_span__teach(span, survey->recording) : 0;
	if (span->kind != DATA_SPAN_RECORD || data_header__is_container(header))
		return 0;

	found->nr_samples += header->type == PERF_RECORD_SAMPLE;
	found->nr_records += header->size > sizeof(*header);
	found->has_aux |= header->type == PERF_RECORD_AUXTRACE ||
			  header->type == PERF_RECORD_AUXTRACE_INFO;
	if (header->type == PERF_RECORD_MMAP2 && header->misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		found->has_mmap_build_ids = true;
	if (header->type == PERF_RECORD_ID_INDEX && !survey->indexed_ids.len)
		return note_indexed_ids(survey, span);
	return 0;
}

static int run_pass(struct data_survey *survey, bool learns)
{
	struct data_source *pass;
	struct data_span span;
	int ret;

	data_evidence__exit(&survey->evidence);
	data_evidence__init(&survey->evidence, survey->recording);
	survey->found = (struct data_findings) { .events_source = survey->found.events_source };

	pass = data_salvage__new(&survey->salvage);
	if (!pass)
		return -ENOMEM;
	while ((ret = data_source__next(pass, &span)) > 0) {
		ret = note(survey, &span, learns);
		if (ret)
			break;
	}
	data_source__delete(pass);
	return ret;
}

static int pass_with(struct data_survey *survey, const struct data_recording *events)
{
	if (data_events__copy(survey->recording, events))
		return data_no_memory();
	return run_pass(survey, /*learns=*/false);
}

/* Go by @events if more samples fit them than those that the recording has now. */
static int try_events(struct data_survey *survey, const struct data_recording *events,
		      const char *source)
{
	struct data_recording *in = survey->recording, earlier;
	bool wins_tie = !data_events__are_plausible(in);
	u64 nr_samples = survey->found.nr_samples;
	int err;

	if (!data_events__are_plausible(events) ||
	    (!wins_tie && data_events__read_alike(in, events)))
		return 0;

	data_recording__init(&earlier);
	err = data_events__copy(&earlier, in) ? data_no_memory() : pass_with(survey, events);
	if (!err && survey->found.nr_samples + wins_tie > nr_samples)
		survey->found.events_source = source;
	else if (!err)
		err = pass_with(survey, &earlier);
	data_recording__exit(&earlier);
	return err;
}

/* The attrs are not the only place that tells of the events. */
static int find_events(struct data_survey *survey, const struct data_recording *like)
{
	const struct strbuf *ids = &survey->indexed_ids;
	struct data_recording events;
	int err;

	data_recording__init(&events);
	if (data_events__from_description(&events, survey->recording))
		err = data_no_memory();
	else
		err = try_events(survey, &events, "its EVENT_DESC feature");

	/* Each run has IDs of its own. */
	if (!err && like) {
		events.foreign = false;
		if (data_events__copy(&events, like) ||
		    data_events__renumber(&events, ids->buf, ids->len / sizeof(u64)))
			err = data_no_memory();
		else
			err = try_events(survey, &events, "--like");
	}
	data_recording__exit(&events);
	return err;
}

/* Only a feature that is where the header says proves the size of the data. */
static bool has_proven_end(const struct data_reader *reader)
{
	for (int feature = 0; feature < HEADER_FEAT_BITS; feature++) {
		if (reader->recording.features[feature].size && data_layout__feature(feature))
			return true;
	}
	return reader->problems->worst <= DATA_SEVERITY_NOTE;
}

static void choose_range(struct data_survey *survey, bool has_data_section)
{
	struct data_salvage_options *salvage = &survey->salvage;
	const struct data_reader *reader = salvage->reader;
	const struct perf_file_header *header = &reader->recording.header;
	u64 size = header->data.size;

	salvage->end = reader->input.size;
	salvage->stated_end = salvage->end;
	if (!has_data_section) {
		salvage->start = reader->recording.is_pipe ? header->size : 0;
		return;
	}

	salvage->start = header->data.offset;
	if (size && size < salvage->end - salvage->start) {
		salvage->stated_end = salvage->start + size;
		if (has_proven_end(reader))
			salvage->end = salvage->stated_end;
	} else if (!size && reader->problems->worst < DATA_SEVERITY_ERROR) {
		salvage->end = salvage->start;
	}
}

static int read_sections(struct data_survey *survey, struct data_files *files,
			 struct data_problems *problems, const struct data_survey_options *options)
{
	struct data_reader *reader = &survey->own_reader;
	struct data_recording *in = &reader->recording;
	const struct perf_file_header *header = &in->header;
	int err = data_reader__open(reader, files, problems);
	bool has_data_section = !in->is_pipe;

	if (err && problems->worst == DATA_SEVERITY_FATAL && (header->magic || !options->like))
		return err;
	if (!header->magic)
		in->foreign = options->like_is_foreign;

	/* With no header to go by, whatever looks like a record is one. */
	if (err)
		has_data_section = header->data.offset && header->data.offset >= header->size &&
				   header->data.offset <= reader->input.size;
	if (err && has_data_section) {
		err = data_sections__read_features(in, &reader->input, problems);
		if (err)
			return err;
	}

	data_verify__sections(reader, /*leaves_out=*/true);
	choose_range(survey, has_data_section);
	/* Old versions of perf inject left a stream's attrs among the records of a file. */
	survey->learns = !has_data_section || !header->attrs.size;
	in->is_pipe = false;
	return 0;
}

static int survey__next(struct data_source *source, struct data_span *span)
{
	struct data_survey *survey = container_of(source, struct data_survey, source);
	int ret;

	/* What the survey has put into the description must not be said again. */
	do {
		ret = data_source__next(survey->pass, span);
	} while (ret > 0 && survey->learns && data_header__is_description(&span->header));
	return ret;
}

static void survey__delete(struct data_source *source)
{
	struct data_survey *survey = container_of(source, struct data_survey, source);

	data_source__delete(survey->pass);
	if (survey->salvage.reader == &survey->own_reader)
		data_reader__close(&survey->own_reader);
	data_evidence__exit(&survey->evidence);
	strbuf_release(&survey->indexed_ids);
	free(survey);
}

/* @reader is NULL if the survey is to have its own. */
static struct data_survey *new_survey(struct data_files *files, struct data_reader *reader)
{
	struct data_survey *survey = zalloc(sizeof(*survey));

	if (!survey) {
		data_no_memory();
		return NULL;
	}

	survey->salvage.reader = reader ? reader : &survey->own_reader;
	survey->salvage.evidence = &survey->evidence;
	survey->recording = &survey->salvage.reader->recording;
	survey->indexed_ids = (struct strbuf)STRBUF_INIT;
	survey->source = (struct data_source) {
		.next		= survey__next,
		.delete		= survey__delete,
		.recording	= survey->recording,
		.name		= data_input_name(files->name),
	};
	data_evidence__init(&survey->evidence, survey->recording);
	return survey;
}

/* Start the pass that the source gives, unless @err says that the survey has failed. */
static struct data_source *start_last_pass(struct data_survey *survey, int err)
{
	survey->evidence.is_complete = true;
	survey->pass = err ? NULL : data_salvage__new(&survey->salvage);
	if (survey->pass)
		return &survey->source;

	survey__delete(&survey->source);
	return NULL;
}

struct data_source *data_survey__new(struct data_files *files, struct data_problems *problems,
				     const struct data_survey_options *options,
				     struct data_findings *findings)
{
	struct data_survey *survey = new_survey(files, /*reader=*/NULL);
	int err;

	if (!survey)
		return NULL;

	err = read_sections(survey, files, problems, options);
	if (!err)
		err = run_pass(survey, survey->learns);
	if (!err)
		err = find_events(survey, options->like);

	*findings = survey->found;
	findings->has_id_index = survey->indexed_ids.len;
	survey->salvage.drop = options->drop;
	survey->salvage.arg = options->arg;
	return start_last_pass(survey, err);
}

struct data_source *data_survey__resume(struct data_reader *reader, u64 offset)
{
	struct data_survey *survey = new_survey(reader->files, reader);
	struct data_input *input = &reader->input;
	/* Damage inside a container ends its zstd frame, and the search starts behind it. */
	bool is_in_container = reader->window == &reader->unpacked;
	u64 behind = data_input__offset(input) - offset;
	int err = 0;

	if (!survey)
		return NULL;

	/* The damaged record is still in the window, unless its payload was being read. */
	if (!is_in_container && !reader->payload_left &&
	    behind <= (u64)(input->window.pos - input->window.buffer))
		input->window.pos -= behind;
	if (!input->seekable)
		err = data_input__spool(input);
	if (err)
		data_fail(err, "%s: can't copy the rest of it to $TMPDIR: %s", survey->source.name,
			  strerror(-err));

	survey->salvage.start = data_input__offset(input);
	survey->salvage.end = input->size;
	survey->salvage.stated_end = input->size;
	if (!err)
		err = run_pass(survey, /*learns=*/true);

	/* The stream may have told of its AUX data before the damage. */
	survey->evidence.has_aux_info = true;
	survey->salvage.resumes_zstd = !is_in_container;
	return start_last_pass(survey, err);
}
