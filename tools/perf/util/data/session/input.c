// SPDX-License-Identifier: GPL-2.0
#include "input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>

#include "util/auxtrace.h"
#include "util/binaries/finder.h"
#include "util/data.h"
#include "util/data/format/events.h"
#include "util/data/io/checked.h"
#include "util/data/salvage/survey.h"
#include "util/data/stage/native.h"
#include "util/data/stage/provenance.h"
#include "util/data/stage/stale-ids.h"
#include "util/intlist.h"
#include "damage.h"
#include "file.h"
#include "jit-wait.h"
#include "util/session.h"

/* Damage to a stream's description shows in its first samples, well within this many bytes. */
#define STREAM_START_SIZE (1 << 20)

enum way {
	/* The records of a file have not been looked at yet. */
	WAY_UNKNOWN,
	WAY_MAPPED,
	WAY_PULLED,
	/* A native copy is to be made, and mapped. */
	WAY_COPIED,
};

struct session_input {
	struct perf_data	*data;
	/* This is data->path as the caller set it, before it pointed into an archive. */
	const char		*given_path;
	struct data_files	*files;
	struct data_source	*source;
	/* The first pass tells of problems, and later ones only of what is fatal. */
	struct data_problems	problems;
	struct data_problems	quiet;
	enum way		way;
	struct provenance	provenance;
	struct binary_finder	finder;
	/* The processes of a stream whose JIT maps may be newer than its last record so far */
	struct intlist		*jit_pids;
	bool			knows_end;

	/* The files are the caller's, and the records are to be written. */
	bool			is_fed;
	/* Damage is an error, and nothing is salvaged. */
	bool			is_strict;
	/* A decoder or the tool looks at records out of order, so they must be in a file. */
	bool			seeks;
	bool			is_damaged;
	bool			header_is_copy;
	/* @source has been pulled from. */
	bool			is_used;
	/* The place of the first damage, which has been told of */
	u64			damage_offset;
	/* The record that a payload belongs to, while that is being read */
	union perf_event	*record;
	/* A span that has been put back */
	struct data_span	next;
	bool			has_next;
};

static void report_problem(struct data_problems *problems, const struct data_problem *problem)
{
	struct session_input *input = container_of(problems, struct session_input, problems);

	if (problem->kind->severity == DATA_SEVERITY_ERROR) {
		input->damage_offset = problem->offset;
		session_damage__add(input->data, problems->input_name, problem);
	} else if (data_problem__is_told(problem)) {
		data_problem__print(problem);
	}
}

static void report_drop(void *arg, const char *path, u64 offset, u64 size, const char *cause)
{
	struct session_input *input = arg;

	if (offset != input->damage_offset)
		data_problems__add(&input->problems, DATA_PROBLEM_BAD_RECORD, path, offset,
				   "skipped %" PRIu64 " bytes: %s", size, cause);
}

static struct session_input *new_input(struct perf_data *data)
{
	struct session_input *input = zalloc(sizeof(*input));

	if (input)
		input->record = malloc(PERF_SAMPLE_MAX_SIZE);
	if (!input || !input->record) {
		free(input);
		data_no_memory();
		return NULL;
	}

	input->data = data;
	input->given_path = data->path;
	input->problems.report = report_problem;
	input->damage_offset = UINT64_MAX;
	input->is_strict = data->is_strict || data->in_place_update || perf_data__is_write(data);
	data->input = input;
	return input;
}

void session_input__close(struct perf_data *data)
{
	struct session_input *input = data->input;

	if (!input)
		return;

	data->path = input->given_path;
	data->input = NULL;
	data_source__delete(input->source);
	if (!input->is_fed)
		data_files__delete(input->files);
	intlist__delete(input->jit_pids);
	free(input->record);
	free(input);
}

const char *session_input__path(const struct perf_data *data)
{
	const char *path = data->input ? data->input->given_path : data->path;

	return path ? path : "-";
}

const struct data_recording *session_input__recorded(const struct session_input *input)
{
	return data_native__recorded(input->source);
}

const struct binary_finder *session_input__finder(const struct session_input *input)
{
	return &input->finder;
}

bool session_input__is_strict(const struct session_input *input)
{
	return input->is_strict;
}

u64 session_input__size(const struct session_input *input)
{
	return input->files->total_size;
}

static bool has_aux_samples(const struct data_recording *recording)
{
	for (size_t i = 0; i < recording->nr_events; i++) {
		if (recording->events[i]->attr.sample_type & PERF_SAMPLE_AUX)
			return true;
	}
	return false;
}

static void avoid_mapping(struct session_input *input)
{
	input->way = input->seeks ? WAY_COPIED : WAY_PULLED;
}

/* Replace the source with @records, made native. The old one stays if that fails. */
static int set_source(struct session_input *input, struct data_source *records)
{
	struct data_source *source;

	source = data_native__new(records, input->is_fed ? DATA_FOR_LOOKING_AHEAD :
							   DATA_FOR_ANALYSIS);
	if (!input->data->header_only && !input->data->wants_table_as_is &&
	    !input->data->in_place_update)
		source = data_stale_ids__drop(source, input->files, /*warns=*/true);
	if (!source)
		return -EINVAL;

	data_source__delete(input->source);
	input->source = source;
	input->is_used = false;
	return 0;
}

/* Start another pass over files that can be read again. */
static int restart(struct session_input *input)
{
	const struct data_survey_options options = { .drop = report_drop, .arg = input };
	struct data_findings found = {};
	struct data_source *records;

	input->quiet = (struct data_problems) { .report = data_problems__report_fatal };
	if (!input->is_damaged)
		return set_source(input, data_checked__new(input->files, &input->quiet,
							   DATA_DAMAGE_IS_SKIPPED));

	records = data_survey__new(input->files, &input->quiet, &options, &found);
	if (!records)
		return -EINVAL;
	/* The events are lost. The damage that has been noted says so. */
	if (!records->recording->nr_events ||
	    (!found.nr_samples && !data_events__are_plausible(records->recording))) {
		data_source__delete(records);
		return -EINVAL;
	}

	input->seeks |= found.has_aux || has_aux_samples(records->recording);
	avoid_mapping(input);
	return set_source(input, records);
}

/* Go on after the source has failed, if that was on damage. */
static int salvage(struct session_input *input)
{
	if (input->is_strict || input->problems.worst != DATA_SEVERITY_ERROR)
		return -EINVAL;

	input->is_damaged = true;
	return restart(input);
}

/* The number of AUXTRACE records, and the sum of their offsets */
struct aux_digest {
	u64	nr;
	u64	sum;
};

static bool has_true_index(const struct data_recording *recording, struct aux_digest found)
{
	const struct data_blob *index = &recording->features[HEADER_AUXTRACE];
	struct auxtrace_index_entry entry;

	for (size_t at = sizeof(u64); at + sizeof(entry) <= index->size; at += sizeof(entry)) {
		memcpy(&entry, index->bytes + at, sizeof(entry));
		found.nr--;
		found.sum -= entry.file_offset;
	}
	/* A decoder does without an index, but not with a wrong one. */
	return index->size <= sizeof(u64) || (!found.nr && !found.sum);
}

/* Read a file through, to find its damage and the way in which it can be read. */
static int choose_way(struct session_input *input)
{
	const struct data_recording *recorded = session_input__recorded(input);
	/* The file can be mapped if all its bytes come out of the source as they are. */
	u64 changed = recorded->header.data.size;
	struct aux_digest aux = {};
	struct data_span span;
	int ret;

	if (recorded->has_parts)
		changed += input->files->total_size - input->files->first.size;

	input->is_used = true;
	input->files->is_skimmed = true;
	while ((ret = data_source__next(input->source, &span)) > 0) {
		data_provenance__see(&input->provenance, input->source->recording, &span);
		/* A lent span comes straight from the file, so no stage has changed it. */
		if (span.is_lent && !span.was_packed && !data_header__is_container(&span.header))
			changed -= span.size;
		if (span.header.type == PERF_RECORD_AUXTRACE && span.kind == DATA_SPAN_RECORD) {
			aux.nr++;
			aux.sum += span.offset;
		}
		input->seeks |= span.payload_size || span.header.type == PERF_RECORD_AUXTRACE_INFO;
	}
	input->files->is_skimmed = false;
	if (ret == -EINVAL)
		return salvage(input);
	if (ret)
		return ret;

	input->seeks |= has_aux_samples(recorded);
	if (!changed && !input->header_is_copy && has_true_index(input->source->recording, aux))
		input->way = WAY_MAPPED;
	else
		avoid_mapping(input);
	return 0;
}

static void report_error(struct data_problems *problems, const struct data_problem *problem)
{
	struct session_input *input = container_of(problems, struct session_input, quiet);

	if (problem->kind->severity != DATA_SEVERITY_ERROR)
		return;
	input->problems.worst = DATA_SEVERITY_ERROR;
	report_problem(&input->problems, problem);
}

/*
 * Salvage can go on behind damage in a stream, but can't take back the events that
 * the session has got. Where a stream is in a file, its start is looked at first.
 */
static bool starts_damaged(struct session_input *input)
{
	struct data_source *source;
	struct data_span span;

	if (input->is_strict || input->is_damaged || !input->files->first.seekable)
		return false;

	input->quiet = (struct data_problems) { .report = report_error };
	if (input->problems.worst < DATA_SEVERITY_ERROR) {
		source = data_checked__new(input->files, &input->quiet, DATA_DAMAGE_FAILS);
		while (source && data_source__next(source, &span) > 0 &&
		       span.offset < STREAM_START_SIZE)
			;
		data_source__delete(source);
	}
	return input->problems.worst == DATA_SEVERITY_ERROR;
}

/* If the attrs and EVENT_DESC differ, only the records can show which is damaged. */
static bool is_at_odds_with_itself(const struct data_recording *recording)
{
	struct data_recording described;
	bool differs;

	data_recording__init(&described);
	differs = !data_events__from_description(&described, recording) && described.nr_events &&
		  !data_events__read_alike(recording, &described);
	data_recording__exit(&described);
	return differs;
}

/* Return whether the session would find in the file's own header what the source has. */
static bool has_plain_header(const struct session_input *input)
{
	const struct data_recording *recorded = session_input__recorded(input);
	const struct data_recording *native = input->source->recording;

	if (input->is_damaged || recorded->foreign || recorded->legacy ||
	    recorded->recorded_header_size != sizeof(recorded->header) ||
	    memcmp(recorded->header.adds_features, recorded->recorded_header.adds_features,
		   sizeof(recorded->header.adds_features)))
		return false;

	for (size_t i = 0; i < recorded->nr_events; i++) {
		if (recorded->events[i]->nr_added_ids)
			return false;
	}
	for (int feature = 0; feature < HEADER_FEAT_BITS; feature++) {
		if (test_bit(feature, recorded->header.adds_features) !=
		    !!native->features[feature].bytes ||
		    recorded->features[feature].size != native->features[feature].size)
			return false;
	}
	return input->problems.worst < DATA_SEVERITY_WARNING;
}

static int open_file(struct perf_data *data, struct data_problems *problems)
{
	struct session_input *input = data->input;
	enum data_on_damage on_damage = input->is_strict ? DATA_DAMAGE_FAILS :
							   DATA_DAMAGE_IS_SKIPPED;

	input->files = data_files__adopt(session_input__path(data), perf_data__fd(data),
					 data->is_dir, data->header_only, problems);
	if (!input->files)
		return -EINVAL;
	if (!set_source(input, data_checked__new(input->files, problems, on_damage)))
		return 0;

	/* A stream in a pipe has had its salvage already, and can't be read again. */
	return input->files->first.seekable ? salvage(input) : -EINVAL;
}

static int refuse_update(const struct session_input *input)
{
	return data_fail(-EINVAL, "%s: only a sound, native file can be updated in place",
			 input->source->name);
}

/* Leave a header that the session can parse at the fd of @data, which is in file format. */
static int provide_header(struct perf_data *data)
{
	struct session_input *input = data->input;
	int err;

	if (!data->file.path)
		data->file.path = strdup(input->files->paths[0]);
	if (!data->file.path)
		return data_no_memory();

	if (!input->is_damaged && is_at_odds_with_itself(input->source->recording)) {
		err = choose_way(input);
		if (err)
			return err;
	}

	err = session_file__use_first(data, input->files);
	if (err || has_plain_header(input))
		return err;
	if (data->in_place_update)
		return refuse_update(input);

	if (input->way == WAY_MAPPED)
		avoid_mapping(input);
	input->header_is_copy = true;
	return session_file__copy_header(data, input->source);
}

int session_input__open(struct perf_data *data)
{
	struct session_input *input = data->input;
	int err;

	if (!input) {
		input = new_input(data);
		if (!input)
			return -ENOMEM;
		err = open_file(data, &input->problems);
		if (err)
			return err;
	}

	if (input->source->recording->is_pipe && starts_damaged(input)) {
		err = salvage(input);
		if (err)
			return err;
	}

	data_provenance__init(&input->provenance, input->source->recording, input->files);
	input->finder.provenance = &input->provenance;
	binary_finder__use_bundle(&input->finder, input->files->folder);
	/* The session opens the parts and the kcore_dir of a directory itself. */
	if (input->files->is_dir && input->files->folder) {
		data->path = input->files->path;
		data->is_dir = true;
	}

	data->is_pipe = input->source->recording->is_pipe;
	if (!data->is_pipe)
		return provide_header(data);

	input->way = WAY_PULLED;
	return 0;
}

int session_input__feed(struct perf_data *data, struct data_files *files,
			struct data_source *source, bool seeks)
{
	struct session_input *input = new_input(data);

	if (!input) {
		data_source__delete(source);
		return -ENOMEM;
	}

	input->files = files;
	input->source = source;
	input->is_fed = true;
	input->is_strict = true;
	input->seeks = seeks;

	data->is_dir = files->is_dir;
	data->file.fd = files->first.seekable ? fcntl(files->first.fd, F_DUPFD_CLOEXEC, 0) : -1;
	data->open = true;
	return 0;
}

/* perf record reads what it has written. That is plain, unless it is compressed. */
static int start_on_own_output(struct perf_session *session)
{
	struct perf_data *data = session->data;
	struct session_input *input;
	int err;

	if (!perf_session__env(session)->comp_level)
		return SESSION_INPUT_MAPPED;

	/* The header has yet to get the size of the data, and the features come later still. */
	err = perf_session__write_header(session, session->evlist, perf_data__fd(data),
					 /*at_exit=*/false);
	if (err)
		return err;

	session_input__close(data);
	input = new_input(data);
	if (!input)
		return -ENOMEM;

	input->quiet.report = data_problems__report_fatal;
	err = open_file(data, &input->quiet);
	if (err)
		return err;
	return SESSION_INPUT_PULLED;
}

int session_input__start(struct perf_session *session)
{
	struct perf_data *data = session->data;
	struct session_input *input = data->input;
	int err;

	if (perf_data__is_write(data))
		return start_on_own_output(session);

	if (input->way == WAY_UNKNOWN) {
		err = choose_way(input);
		if (err)
			return err;
	}
	if (input->way == WAY_MAPPED)
		return SESSION_INPUT_MAPPED;
	if (data->in_place_update)
		return refuse_update(input);

	/* A stream goes on where it was left. */
	if (input->is_used && !perf_data__is_pipe(data)) {
		err = restart(input);
		if (err)
			return err;
	}

	input->is_used = true;
	if (input->way == WAY_PULLED)
		return SESSION_INPUT_PULLED;

	err = session_file__copy_records(session, input->source);
	if (err)
		return err;
	input->way = WAY_MAPPED;
	return SESSION_INPUT_MAPPED;
}

static bool waits_for_jit_map(struct session_input *input)
{
	if (input->knows_end || !jit_wait__is_needed(input->jit_pids, &input->provenance))
		return false;
	if (!input->files->first.seekable)
		return true;

	data_provenance__read_all(&input->provenance, input->files);
	input->knows_end = true;
	return false;
}

static int pull(struct session_input *input, struct data_span *span)
{
	int ret;

	do {
		ret = data_source__next(input->source, span);
		if (ret <= 0)
			break;
		data_provenance__see(&input->provenance, input->source->recording, span);
		if (input->data->is_pipe && !input->is_fed)
			jit_wait__see(&input->jit_pids, span);
	} while (span->header.type == PERF_RECORD_FINISHED_ROUND &&
		 span->kind == DATA_SPAN_RECORD && waits_for_jit_map(input));
	return ret;
}

int session_input__next(struct perf_data *data, struct data_span *span)
{
	struct session_input *input = data->input;
	int ret;

	if (input->has_next) {
		input->has_next = false;
		*span = input->next;
		return 1;
	}

	ret = pull(input, span);
	if (ret > 0 && span->payload_size && perf_data__is_pipe(data))
		return session_file__copy_payload(data, input->source, span, input->record);
	return ret;
}

void session_input__put_back(struct perf_data *data, const struct data_span *span)
{
	data->input->next = *span;
	data->input->has_next = true;
}
