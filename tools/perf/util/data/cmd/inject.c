// SPDX-License-Identifier: GPL-2.0
#include "inject.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "util/data.h"
#include "util/data/format/describe.h"
#include "util/data/format/event-names.h"
#include "util/data/io/writer.h"
#include "util/data/session/input.h"
#include "util/data/stage/inbox.h"
#include "util/data/stage/native.h"
#include "util/data/stage/origin.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/session.h"

int inject_list__open(struct inject_list *list, const char *path, bool force)
{
	list->files = data_files__open(path, force, &list->problems);
	list->source = data_files__first_pass(list->files, &list->problems);
	return list->source ? 0 : -EINVAL;
}

void inject_list__exit(struct inject_list *list)
{
	data_writer__delete(list->writer);
	data_output__close(&list->output);
	data_source__delete(list->source);
	data_files__delete(list->files);
}

bool inject_list__has_user_stacks(const struct inject_list *list)
{
	const struct data_recording *recording = data_native__recorded(list->source);

	for (size_t i = 0; i < recording->nr_events && !recording->foreign; i++) {
		if (recording->events[i]->attr.sample_type & PERF_SAMPLE_STACK_USER)
			return true;
	}
	return false;
}

bool inject_list__can_be_sorted(const struct inject_list *list)
{
	const struct data_recording *recording = list->source->recording;

	return !recording->nr_events || recording->events[0]->attr.sample_id_all;
}

/* The stage has to know what kind of output it writes for. */
static int open_output(struct inject_list *list)
{
	int err = list->output.fd < 0 ? data_output__open(&list->output) : 0;

	if (err || list->ids.style == BID_RWS__NONE)
		return err;

	list->ids.to_pipe = list->output.is_pipe;
	list->ids.files = list->files;
	list->ids.may_guess = list->files->first.seekable && !list->inbox && !list->output.is_pipe;
	list->source = data_build_ids__new(list->source, &list->ids);
	return list->source ? 0 : -EINVAL;
}

static int write_again(struct inject_list *list)
{
	int err = data_build_ids__start_again(list->source, list->files);

	if (err)
		return err;

	/* A device has nothing to cut off. */
	if (ftruncate(list->output.fd, 0) && errno != EINVAL)
		return data_fail(-errno, "%s: can't write: %m", list->output.path);
	return data_output__write(&list->output, list->source);
}

int inject_list__copy(struct inject_list *list)
{
	int err = open_output(list);

	if (err)
		return err;

	err = data_output__write(&list->output, list->source);
	return err == -EAGAIN && list->ids.may_guess ? write_again(list) : err;
}

int inject_list__feed(struct inject_list *list, struct perf_data *data, bool seeks)
{
	struct data_source *native = list->source;

	list->inbox = data_inbox__new(native);
	if (!list->inbox)
		return -ENOMEM;

	list->source = list->inbox;
	return session_input__feed(data, list->files, native, seeks);
}

int inject_list__start(struct inject_list *list)
{
	struct data_writer_options options;
	int err = open_output(list);

	if (err)
		return err;

	options = data_output__writer_options(&list->output);
	list->writer = data_writer__new(&options, list->source);
	return list->writer ? 0 : -EIO;
}

int inject_list__write(struct inject_list *list, const union perf_event *event)
{
	int ret;

	/* One at a time, the way through the list costs more than the write. */
	if (event->header.type == PERF_RECORD_SAMPLE &&
	    (list->source == list->inbox || data_build_ids__passes_samples(list->source)))
		return data_writer__put_sample(list->writer, event, event->header.size);

	ret = data_inbox__put(list->inbox, event);
	if (!ret)
		ret = data_writer__pump(list->writer);
	/* Here a live reader can show something new. */
	if (ret > 0 && event->header.type == PERF_RECORD_FINISHED_ROUND)
		ret = data_writer__flush(list->writer);
	return min(ret, 0);
}

int inject_list__write_payload(struct inject_list *list, const void *bytes, size_t size)
{
	int ret = data_inbox__put_payload(list->inbox, bytes, size);

	if (!ret)
		ret = data_writer__pump(list->writer);
	return min(ret, 0);
}

int inject_list__finish(struct inject_list *list, int err)
{
	if (!err && session_done())
		err = -EINTR;
	data_inbox__end(list->inbox, err);
	return data_output__ended(&list->output, data_writer__finish(list->writer));
}

int inject_list__take_attrs(struct inject_list *list, struct evlist *evlist)
{
	struct data_recording *recording = list->inbox->recording;
	struct evsel *evsel;
	size_t i = 0;

	evlist__for_each_entry(evlist, evsel) {
		if (i == recording->nr_events)
			break;
		recording->events[i]->attr = evsel->core.attr;
		if (data_event__store_attr(recording->events[i++]))
			return data_no_memory();
	}
	return 0;
}

int inject_list__take_names(struct inject_list *list, struct evlist *evlist)
{
	struct data_recording *recording = list->inbox->recording;
	const char **names = calloc(recording->nr_events + 1, sizeof(*names));
	char **recorded = data_event_names__new(recording);
	struct evsel *evsel;
	size_t i = 0;
	int err = -ENOMEM;

	if (names && recorded) {
		/* The session passes a stream's names on without reading them. */
		evlist__for_each_entry(evlist, evsel) {
			if (i == recording->nr_events)
				break;
			names[i] = recorded[i] ? recorded[i] : evsel__name(evsel);
			i++;
		}
		/* A recording of 'perf sched stats' has no events, and so no EVENT_DESC. */
		err = recording->nr_events ? data_recording__describe(recording, names) : 0;
	}
	data_event_names__delete(recorded, recording);
	free(names);
	return err ? data_no_memory() : 0;
}
