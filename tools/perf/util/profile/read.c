// SPDX-License-Identifier: GPL-2.0
#include "read.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <linux/err.h>

#include "events.h"
#include "location.h"
#include "stacks.h"
#include "util/addr_location.h"
#include "util/auxtrace.h"
#include "util/data.h"
#include "util/data/cut/filter.h"
#include "util/dso.h"
#include "util/env.h"
#include "util/event.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/header.h"
#include "util/machine.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/shortage.h"
#include "util/strbuf.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "util/tool.h"
#include "util/util.h"

/* From here on, times are made up. Off-CPU samples that are written at the end have them. */
#define MADE_UP_TIME (~0ULL << 32)

struct reader {
	struct perf_tool	tool;
	struct perf_data	data;
	struct itrace_synth_opts itrace;
	struct perf_session	*session;
	struct cut_filter	filter;
	struct stack_table	table;
	struct profile		*profile;
	struct profile_input	*input;
	/* The profile's event for each evsel */
	int			*events;
	int			nr_events;
	/* What has stopped the session, and has been reported */
	int			err;
	bool			is_last_pass;
};

static int name_address(struct stack_table *table, const struct addr_location *al, u64 ip,
			struct callchain_cursor *frames)
{
	return profile__add_location(container_of(table, struct reader, table)->profile, al, ip,
				     frames);
}

/* A pipe, or the decoder of a hardware trace, may add events at any time. */
static int learn_events(struct reader *reader)
{
	struct perf_session *session = reader->session;

	free(reader->events);
	reader->events = profile__add_events(reader->profile, session,
					     reader->filter.selection->events);
	if (!reader->events)
		return data_no_memory();

	reader->nr_events = evlist__nr_entries(session->evlist);
	callchain_param_setup(evlist__combined_sample_type(session->evlist),
			      perf_session__e_machine(session, /*e_flags=*/NULL));
	return 0;
}

static int add_thread(struct reader *reader, struct machine *machine, struct thread *thread)
{
	struct profile *profile = reader->profile;
	int id, name = profile__add_string(profile, thread__comm_str(thread));
	struct profile_thread key = {
		reader->input - profile->inputs, thread__pid(thread), thread__tid(thread), name,
	};
	u32 nr_known = profile->threads.nr;
	struct thread *leader;

	id = name < 0 ? name : profile_set__add(&profile->threads, &key, sizeof(key));
	if (profile->threads.nr == nr_known)
		return id;

	leader = machine__find_thread(machine, key.pid, key.pid);
	if (leader)
		name = profile__add_string(profile, thread__comm_str(leader));
	thread__put(leader);
	*(u32 *)profile_set__value(&profile->threads, id) = name;
	return name < 0 ? name : id;
}

static void note_time(struct profile_input *input, u64 time)
{
	if (!time || time >= MADE_UP_TIME)
		return;
	input->first_time = min(input->first_time ?: time, time);
	input->last_time = max(input->last_time, time);
}

static int count_sample(struct reader *reader, struct machine *machine, struct thread *thread,
			struct perf_sample *sample, u32 event)
{
	struct profile *profile = reader->profile;
	int stack_id = stack_table__add(&reader->table, thread, sample);
	int thread_id = add_thread(reader, machine, thread);
	struct profile_count count = { stack_id, thread_id, event };
	struct profile_weight *sum;
	int id;

	if (stack_id < 0 || thread_id < 0)
		return data_no_memory();
	id = profile_set__add(&profile->counts, &count, sizeof(count));
	if (id < 0)
		return data_no_memory();

	sum = profile_set__value(&profile->counts, id);
	sum->weight += sample->period;
	sum->nr_samples++;
	profile__event(profile, event)->weight += sample->period;
	profile__event(profile, event)->nr_samples++;
	profile__event(profile, event)->nr_base_samples += reader->input->is_base;
	note_time(reader->input, sample->time);
	return 0;
}

static int take_sample(struct reader *reader, struct machine *machine, struct perf_sample *sample)
{
	struct cut_task task = { sample->pid, sample->tid };
	struct cut_filter *filter = &reader->filter;
	struct evsel *evsel = sample->evsel;
	struct addr_location al;
	struct thread *thread;
	int err = evsel->core.idx < reader->nr_events ? 0 : learn_events(reader);

	if (err || reader->events[evsel->core.idx] == PROFILE_NO_EVENT)
		return err;

	if (data_selection__is_set(filter->selection)) {
		err = cut_filter__check_fields(filter, data_input_name(reader->data.path),
						  &evsel->core.attr);
		if (err || !cut_filter__takes_time(filter, sample->time) ||
		    !cut_filter__takes_task(filter, task, sample->cpu))
			return err;
	}

	thread = machine__findnew_thread(machine, sample->pid, sample->tid);
	if (!thread)
		return data_no_memory();

	/* As in perf report, this leaves out the samples of a guest. */
	addr_location__init(&al);
	thread__find_map(thread, sample->cpumode, sample->ip, &al);
	if (!al.filtered)
		err = count_sample(reader, machine, thread, sample,
				   reader->events[evsel->core.idx]);
	addr_location__exit(&al);
	thread__put(thread);
	return err;
}

static int process_sample(const struct perf_tool *tool, union perf_event *event __maybe_unused,
			  struct perf_sample *sample, struct machine *machine)
{
	struct reader *reader = container_of(tool, struct reader, tool);

	if (!reader->err)
		reader->err = take_sample(reader, machine, sample);
	if (reader->err)
		session_done = 1;
	return 0;
}

static int process_time(const struct perf_tool *tool, union perf_event *event __maybe_unused,
			struct perf_sample *sample, struct machine *machine __maybe_unused)
{
	note_time(container_of(tool, struct reader, tool)->input, sample->time);
	return 0;
}

static void init_tool(struct perf_tool *tool)
{
	perf_tool__init(tool, /*ordered_events=*/true);
	tool->mmap		= perf_event__process_mmap;
	tool->mmap2		= perf_event__process_mmap2;
	tool->comm		= perf_event__process_comm;
	tool->namespaces	= perf_event__process_namespaces;
	tool->cgroup		= perf_event__process_cgroup;
	tool->exit		= perf_event__process_exit;
	tool->fork		= perf_event__process_fork;
	tool->attr		= perf_event__process_attr;
	tool->event_update	= perf_event__process_event_update;
#ifdef HAVE_LIBTRACEEVENT
	tool->tracing_data	= perf_event__process_tracing_data;
#endif
	tool->feature		= perf_event__process_feature;
	tool->build_id		= perf_event__process_build_id;
	tool->id_index		= perf_event__process_id_index;
	tool->auxtrace_info	= perf_event__process_auxtrace_info;
	tool->auxtrace		= perf_event__process_auxtrace;
	tool->ordering_requires_timestamps = true;
}

static int describe_input(struct reader *reader)
{
	const struct perf_env *env = perf_session__env(reader->session);
	const char *path = data_input_name(reader->data.path), *base = perf_basename(path);
	struct profile_input *input = reader->input;
	struct strbuf words = STRBUF_INIT;
	int name, host, command, err = 0;

	for (int i = 0; !err && i < env->nr_cmdline; i++)
		err = strbuf_addf(&words, i ? " %s" : "%s", env->cmdline_argv[i]);
	command = err ?: profile__add_string(reader->profile, words.len ? words.buf : NULL);
	strbuf_release(&words);
	name = profile__add_string(reader->profile, *base ? base : path);
	host = profile__add_string(reader->profile, env->hostname);
	if (command < 0 || name < 0 || host < 0)
		return data_no_memory();

	input->name = name;
	input->host = host;
	input->command = command;
	if (env->clock.enabled && input->first_time)
		input->date = env->clock.tod_ns + input->first_time - env->clock.clockid_ns;
	return 0;
}

static int process_session(struct reader *reader)
{
	struct perf_session *session = reader->session;
	int err = perf_session__process_description(session);

	if (err)
		return err;
	if (symbol__init(perf_session__env(session)))
		return data_fail(-EINVAL, "Can't set up the search for symbols");

	err = learn_events(reader);
	if (!err)
		err = perf_session__process_events(session);
	if (reader->err)
		return reader->err;
	if (session_done())
		return -EINTR;
	return err ?: shortage__report() ?: describe_input(reader);
}

static int read_once(struct reader *reader, const char *path, bool force, event_sample sample)
{
	int err;

	init_tool(&reader->tool);
	reader->tool.sample = sample;
	reader->data = (struct perf_data) {
		.path = path, .mode = PERF_DATA_MODE_READ, .force = force,
	};
	reader->session = perf_session__new(&reader->data, &reader->tool);
	if (IS_ERR(reader->session))
		return PTR_ERR(reader->session);

	reader->session->itrace_synth_opts = &reader->itrace;
	stack_table__init(&reader->table, &reader->profile->stacks, name_address);
	err = process_session(reader);
	if (reader->is_last_pass)
		perf_set_exiting();
	stack_table__exit(&reader->table);
	perf_session__delete(reader->session);
	/* Where a vmlinux is looked for depends on the recording's kernel. */
	symbol__exit();
	return err;
}

/* Times in percent need a first pass: not every header has those of the samples. */
static int find_times(struct reader *reader, const char *path, bool force)
{
	struct profile_input *input = reader->input;
	struct stat st;
	int err;

	if (!strcmp(path, "-") || (!stat(path, &st) && S_ISFIFO(st.st_mode)))
		return data_fail(-ESPIPE, "%s: --time in percent reads it twice: save it in a file",
				 data_input_name(path));

	err = read_once(reader, path, force, process_time);
	if (!err)
		err = cut_filter__set_times(&reader->filter, input->first_time, input->last_time);
	input->first_time = input->last_time = 0;
	return err;
}

int profile__read(struct profile *profile, const char *path,
		  const struct profile_read_options *options)
{
	struct profile_input *inputs;
	struct reader reader = { .profile = profile };
	int err;

	inputs = reallocarray(profile->inputs, profile->nr_inputs + 1, sizeof(*inputs));
	if (!inputs)
		return data_no_memory();
	profile->inputs = inputs;
	reader.input = &inputs[profile->nr_inputs++];
	*reader.input = (struct profile_input) { .is_base = options->is_base };

	profile__configure_frames(profile);
	err = cut_filter__init(&reader.filter, options->selection);
	if (!err && cut_filter__is_relative(&reader.filter))
		err = find_times(&reader, path, options->force);
	reader.is_last_pass = options->is_last;
	if (!err)
		err = read_once(&reader, path, options->force, process_sample);
	cut_filter__exit(&reader.filter);
	free(reader.events);
	return err;
}
