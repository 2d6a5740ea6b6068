// SPDX-License-Identifier: GPL-2.0
#include "filter.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/zalloc.h>
#include <perf/cpumap.h>

#include "util/data/format/event-names.h"
#include "util/evsel.h"
#include "util/intlist.h"

static int bad_option(const char *option, const char *text, const char *wanted)
{
	char quote[DATA_QUOTE_SIZE];

	return data_fail(-EINVAL, "--%s takes %s, not %s", option, wanted,
			 data_quote(quote, text, strlen(text)));
}

bool cut_filter__is_relative(const struct cut_filter *filter)
{
	return filter->selection->time && strchr(filter->selection->time, '%');
}

int cut_filter__set_times(struct cut_filter *filter, u64 first, u64 last)
{
	const char *text = filter->selection->time;
	int size, nr;

	free(filter->ranges);
	filter->ranges = perf_time__range_alloc(text, &size);
	if (!filter->ranges)
		return data_no_memory();

	if (cut_filter__is_relative(filter))
		nr = perf_time__percent_parse_str(filter->ranges, size, text, first, last);
	else
		nr = perf_time__parse_strs(filter->ranges, text, size);
	if (nr <= 0)
		return bad_option("time", text, "ranges such as 10.5,20 or 0%-10%");

	filter->nr_ranges = nr;
	filter->earliest = UINT64_MAX;
	filter->latest = 0;
	for (int i = 0; i < nr; i++) {
		u64 end = filter->ranges[i].end;

		filter->earliest = min(filter->earliest, filter->ranges[i].start);
		filter->latest = max_t(u64, filter->latest, end ? end : UINT64_MAX);
	}
	return 0;
}

static int parse_tasks(struct intlist **list, const char *option, const char *text)
{
	*list = text ? intlist__new(text) : NULL;
	if (text && (!*list || !*text))
		return bad_option(option, text, "different numbers, with commas between them");
	return 0;
}

int cut_filter__init(struct cut_filter *filter, const struct data_selection *selection)
{
	int err;

	*filter = (struct cut_filter) {
		.selection = selection, .latest = UINT64_MAX, .naming = DATA_NAMING_INIT,
	};
	if (selection->events && !*selection->events)
		return bad_option("event", "", "the names of events");

	filter->cpus = selection->cpus ? perf_cpu_map__new(selection->cpus) : NULL;
	if (selection->cpus && (!filter->cpus || !*selection->cpus))
		return bad_option("cpu", selection->cpus, "a list such as 0,2-3");

	err = parse_tasks(&filter->pids, "pid", selection->pids);
	if (!err)
		err = parse_tasks(&filter->tids, "tid", selection->tids);
	if (!err && selection->time)
		err = cut_filter__set_times(filter, 0, 0);
	return err;
}

void cut_filter__exit(struct cut_filter *filter)
{
	intlist__delete(filter->pids);
	intlist__delete(filter->tids);
	perf_cpu_map__put(filter->cpus);
	data_naming__exit(&filter->naming);
	zfree(&filter->ranges);
	zfree(&filter->events);
}

size_t cut_filter__first_name_len(const char *list)
{
	bool is_in_terms = false;
	size_t len;

	for (len = 0; list[len] && (list[len] != ',' || is_in_terms); len++)
		is_in_terms ^= list[len] == '/';
	return len;
}

static bool is_name(const char *name, const char *word, size_t len)
{
	return !strncmp(name, word, len) && !name[len];
}

bool cut_filter__is_bare_name(u32 type, const char *name, const char *word, size_t len)
{
	const char *slash = strchr(name, '/'), *colon = strchr(name, ':');

	/* A tracepoint's first colon comes after its system. */
	if (type == PERF_TYPE_TRACEPOINT && colon && name + len == colon)
		return false;
	if (!strncmp(name, word, len) && (name[len] == ':' || name[len] == '/'))
		return true;
	return slash && !strncmp(slash + 1, word, len) &&
	       (slash[1 + len] == '/' || slash[1 + len] == ',');
}

static int no_such_event(const struct data_source *source, char **names, const char *word,
			 size_t len)
{
	char quote[DATA_QUOTE_SIZE];

	data_fail(-EINVAL, "%s has no event %s. Its events are:", source->name,
		  data_quote(quote, word, len));
	for (size_t i = 0; i < source->recording->nr_events; i++)
		data_fail(-EINVAL, "  %s", data_quote(quote, names[i], strlen(names[i])));
	return -EINVAL;
}

static int mark_named(struct cut_filter *filter, const struct data_source *source, char **names,
		      const char *word, size_t len)
{
	const struct data_recording *recording = source->recording;
	bool is_exact = false, is_found = false;

	for (size_t i = 0; i < recording->nr_events; i++)
		is_exact |= is_name(names[i], word, len);

	for (size_t i = 0; len && i < recording->nr_events; i++) {
		if (is_exact ? is_name(names[i], word, len) :
			       cut_filter__is_bare_name(recording->events[i]->attr.type,
							names[i], word, len)) {
			filter->events[i].is_named = true;
			is_found = true;
		}
	}
	return is_found ? 0 : no_such_event(source, names, word, len);
}

/* Return a copy of what perf calls an event that has no name, or NULL. */
static char *make_up_name(struct data_event *event)
{
	struct evsel *evsel = evsel__new(&event->attr);
	char *name = evsel ? strdup(evsel__name(evsel)) : NULL;

	evsel__put(evsel);
	return name;
}

static int learn_names(struct cut_filter *filter, const struct data_source *source, char **names)
{
	const struct data_recording *recording = source->recording;
	const char *word = filter->selection->events;

	for (size_t i = 0; i < recording->nr_events; i++) {
		struct data_event *event = recording->events[i];

		filter->events[i] = (struct cut_event) {
			.places		= data_attr__places(&event->attr),
			.is_named	= !word,
			.is_off_cpu	= data_attr__is_off_cpu(&event->attr, names[i]),
		};
		if (word && !names[i])
			names[i] = make_up_name(event);
		if (word && !names[i])
			return data_no_memory();
	}

	while (word) {
		size_t len = cut_filter__first_name_len(word);
		int err = mark_named(filter, source, names, word, len);

		if (err)
			return err;
		word = word[len] ? word + len + 1 : NULL;
	}
	return 0;
}

static int learn_events(struct cut_filter *filter, const struct data_source *source)
{
	const struct data_recording *recording = source->recording;
	char **names;
	int err;

	if (filter->nr_events >= recording->nr_events)
		return 0;

	free(filter->events);
	filter->nr_events = recording->nr_events;
	filter->events = calloc(filter->nr_events, sizeof(*filter->events));
	if (!filter->events)
		return data_no_memory();

	names = data_naming__names(&filter->naming, recording);
	err = names ? learn_names(filter, source, names) : -ENOMEM;
	data_event_names__delete(names, recording);
	return err;
}

int cut_filter__check_fields(const struct cut_filter *filter, const char *input,
			     const struct perf_event_attr *attr)
{
	const struct data_selection *selection = filter->selection;
	const struct {
		const char	*option;
		const char	*text;
		u64		field;
		const char	*record_option;
	} needs[] = {
		{ "time", selection->time, PERF_SAMPLE_TIME, " 'perf record -T' adds it." },
		{ "cpu", selection->cpus, PERF_SAMPLE_CPU, " 'perf record --sample-cpu' adds it." },
		{ "pid", selection->pids, PERF_SAMPLE_TID, "" },
		{ "tid", selection->tids, PERF_SAMPLE_TID, "" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(needs); i++) {
		if (needs[i].text && !(attr->sample_type & needs[i].field))
			return data_fail(-EINVAL, "%s: --%s: its samples have no %s field.%s",
					 input, needs[i].option, needs[i].option,
					 needs[i].record_option);
	}
	return 0;
}

int cut_filter__meet(struct cut_filter *filter, const struct data_source *source,
		     const struct data_span *run)
{
	size_t nr = source->recording->nr_events == 1 ? 1 : run->nr_samples;
	int err = learn_events(filter, source);

	for (size_t i = 0; !err && i < nr; i++) {
		const struct data_event *event = run->samples[i].event;
		struct cut_event *known = &filter->events[event->index];

		if (known->is_fit || (!known->is_named && !known->places.counts))
			continue;
		err = cut_filter__check_fields(filter, source->name, &event->attr);
		known->is_fit = true;
	}
	return err;
}

bool cut_filter__names_id(const struct cut_filter *filter,
			  const struct data_recording *recording, u64 id)
{
	const struct data_event *event;

	if (!filter->selection->events)
		return true;
	event = data_recording__find_event(recording, id);
	return event && event->index < filter->nr_events && filter->events[event->index].is_named;
}

bool cut_filter__names_count(const struct cut_filter *filter,
			     const struct data_recording *recording,
			     const struct data_sample *sample)
{
	if (!filter->selection->events)
		return true;

	data_sample__for_each_count(sample, &filter->events[sample->event->index].places, count) {
		if (cut_filter__names_id(filter, recording, count.id))
			return true;
	}
	return false;
}

bool cut_filter__takes_cpu(const struct cut_filter *filter, u32 cpu)
{
	return !filter->cpus || cpu == -1U ||
	       (cpu <= INT16_MAX && perf_cpu_map__has(filter->cpus, (struct perf_cpu) { cpu }));
}

bool cut_filter__takes_task(struct cut_filter *filter, struct cut_task task, u32 cpu)
{
	filter->task = task;
	filter->cpu = cpu;
	filter->has_answer = true;
	filter->answer = (!filter->pids || intlist__has_entry(filter->pids, (pid_t)task.pid)) &&
			 (!filter->tids || intlist__has_entry(filter->tids, (pid_t)task.tid)) &&
			 cut_filter__takes_cpu(filter, cpu);
	return filter->answer;
}

struct cut_task cut_filter__off_cpu_task(const struct data_sample *sample)
{
	struct cut_task task = { -1, -1 };
	size_t size, at = data_sample__raw(sample, &size);

	if (size >= sizeof(task))
		memcpy(&task, sample->record + at, sizeof(task));
	return task;
}
