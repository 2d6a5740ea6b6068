// SPDX-License-Identifier: GPL-2.0
#include "events.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/zalloc.h>

#include "util/data/cut/filter.h"
#include "util/env.h"
#include "util/evlist.h"
#include "util/evsel.h"
#include "util/off_cpu.h"
#include "util/session.h"

/*
 * Events are alike if they count the same thing, at whatever rate and precision.
 * Versions of perf spell the kernel's generic events differently, so those are known
 * by their numbers. The numbers of the others vary by machine, so those go by name.
 */
struct event_key {
	u64	config;
	u32	type;
	u32	name;
	/* A PMU's events mean nothing on another architecture. */
	u32	arch;
	u16	exclude_user;
	u16	exclude_kernel;
	/* If one recording has an event twice, their sum would count everything twice. */
	u64	nr_earlier;
};

static bool is_generic(const struct perf_event_attr *attr)
{
	if (attr->type == PERF_TYPE_SOFTWARE)
		return attr->config != PERF_COUNT_SW_BPF_OUTPUT;
	return (attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE) &&
	       !(attr->config >> PERF_PMU_TYPE_SHIFT);
}

static bool is_name_taken(const struct profile *profile, u32 name)
{
	for (u32 id = 0; id < profile->events.nr; id++) {
		if (profile__event(profile, id)->name == name)
			return true;
	}
	return false;
}

/* Readers choose an event by its name, so unlike ones that share it get a number. */
static int add_unique_name(struct profile *profile, const char *name)
{
	int id = profile__add_string(profile, name);

	for (int number = 2; id >= 0 && is_name_taken(profile, id); number++) {
		char *numbered;

		if (asprintf(&numbered, "%s#%d", name, number) < 0)
			return -ENOMEM;
		id = profile__add_string(profile, numbered);
		free(numbered);
	}
	return id;
}

static int make_key(struct profile *profile, struct evsel *evsel, struct event_key *key)
{
	const struct perf_event_attr *attr = &evsel->core.attr;
	int name, arch;

	*key = (struct event_key) { .type = PERF_TYPE_MAX };
	if (is_generic(attr)) {
		key->type = attr->type;
		key->config = attr->config;
		key->exclude_user = attr->exclude_user;
		key->exclude_kernel = attr->exclude_kernel;
		return 0;
	}

	name = profile__add_string(profile, evsel__name(evsel));
	arch = profile__add_string(profile, evsel__env(evsel)->arch);
	key->name = name;
	if (attr->type == PERF_TYPE_TRACEPOINT || attr->type == PERF_TYPE_SOFTWARE)
		key->type = attr->type;
	else
		key->arch = arch;
	return name < 0 || arch < 0 ? -ENOMEM : 0;
}

/* @seen counts the keys of the recording's earlier events. */
static int add_event(struct profile *profile, struct evsel *evsel, struct profile_set *seen)
{
	u32 nr_known = profile->events.nr;
	struct event_key key;
	int id, name;

	id = make_key(profile, evsel, &key) ?: profile_set__add(seen, &key, sizeof(key));
	if (id < 0)
		return id;

	key.nr_earlier = (*(u64 *)profile_set__value(seen, id))++;
	id = profile_set__add(&profile->events, &key, sizeof(key));
	if (profile->events.nr == nr_known)
		return id;

	name = add_unique_name(profile, evsel__name(evsel));
	if (name < 0)
		return name;
	profile__event(profile, id)->name = name;
	profile__event(profile, id)->is_time = evsel__is_clock(evsel) ||
					       evsel__name_is(evsel, OFFCPU_EVENT);
	return id;
}

static bool is_exactly(const char *name, const char *word, size_t len)
{
	return !strncmp(name, word, len) && !name[len];
}

/* Return whether the @len bytes at @word are the name of the event @id, or short for it. */
static bool names_event(const struct profile *profile, u32 id, const char *word, size_t len)
{
	const struct event_key *key = profile_set__key(&profile->events, id);

	for (u32 other = 0; other < profile->events.nr; other++) {
		if (is_exactly(profile__string(profile, profile__event(profile, other)->name),
			       word, len))
			return other == id;
	}
	return len && cut_filter__is_bare_name(key->type,
			profile__string(profile, profile__event(profile, id)->name), word, len);
}

static const char *next_name(const char *word, size_t len)
{
	return word[len] ? word + len + 1 : NULL;
}

static bool is_wanted(const struct profile *profile, u32 id, const char *wanted)
{
	size_t len;

	for (const char *word = wanted; word; word = next_name(word, len)) {
		len = cut_filter__first_name_len(word);
		if (names_event(profile, id, word, len))
			return true;
	}
	return !wanted;
}

int *profile__add_events(struct profile *profile, struct perf_session *session,
			 const char *wanted)
{
	int nr = evlist__nr_entries(session->evlist), *ids = calloc(nr + 1, sizeof(*ids));
	struct profile_set seen = { .value_size = sizeof(u64) };
	struct evsel *evsel;

	if (!ids)
		return NULL;

	evlist__for_each_entry(session->evlist, evsel) {
		int id = evsel__is_dummy_event(evsel) ? PROFILE_NO_EVENT :
							add_event(profile, evsel, &seen);

		if (id == -ENOMEM) {
			zfree(&ids);
			break;
		}
		ids[evsel->core.idx] = id;
	}
	profile_set__exit(&seen);

	for (int i = 0; ids && i < nr; i++) {
		if (ids[i] != PROFILE_NO_EVENT && !is_wanted(profile, ids[i], wanted))
			ids[i] = PROFILE_NO_EVENT;
	}
	return ids;
}

static int check_name(const struct profile *profile, const char *word, size_t len)
{
	char quote[DATA_QUOTE_SIZE];

	for (u32 id = 0; id < profile->events.nr; id++) {
		if (names_event(profile, id, word, len))
			return 0;
	}

	data_fail(-EINVAL, "No input has an event %s. The events are:",
		  data_quote(quote, word, len));
	for (u32 id = 0; id < profile->events.nr; id++)
		data_fail(-EINVAL, "  %s",
			  profile__string(profile, profile__event(profile, id)->name));
	return -EINVAL;
}

int profile__settle_events(struct profile *profile, const char *wanted)
{
	size_t len;

	/* A name that was short for one event may have turned out to be exactly another's. */
	for (u32 id = 0; id < profile->events.nr; id++) {
		profile__event(profile, id)->is_wanted = is_wanted(profile, id, wanted);
		if (!profile__event(profile, id)->is_wanted)
			profile__event(profile, id)->nr_samples = 0;
	}

	for (const char *word = wanted; word; word = next_name(word, len)) {
		len = cut_filter__first_name_len(word);
		if (check_name(profile, word, len))
			return -EINVAL;
	}
	return 0;
}
