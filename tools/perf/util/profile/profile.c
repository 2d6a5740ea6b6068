// SPDX-License-Identifier: GPL-2.0
#include "profile.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "util/utf8.h"

int profile__init(struct profile *profile, enum profile_detail detail)
{
	*profile = (struct profile) {
		.detail			= detail,
		.events.value_size	= sizeof(struct profile_event),
		.threads.value_size	= sizeof(u32),
		.mappings.value_size	= sizeof(u64),
		.counts.value_size	= sizeof(struct profile_weight),
	};
	return profile_set__add(&profile->strings, "", 1);
}

void profile__exit(struct profile *profile)
{
	free(profile->inputs);
	profile_set__exit(&profile->strings);
	profile_set__exit(&profile->events);
	profile_set__exit(&profile->threads);
	profile_set__exit(&profile->mappings);
	profile_set__exit(&profile->frames);
	profile_set__exit(&profile->locations);
	profile_set__exit(&profile->stacks);
	profile_set__exit(&profile->counts);
}

/* Return how many of the @size bytes at @text come before the first that needs an escape. */
static size_t plain_length(const char *text, size_t size)
{
	size_t at = 0;

	while (at < size) {
		u32 code;
		size_t length = utf8_length((const u8 *)text + at, size - at, &code);

		if (!length || utf8_is_control(code))
			break;
		at += length;
	}
	return at;
}

int profile__add_string(struct profile *profile, const char *text)
{
	size_t size = text ? strlen(text) : 0;
	char *escaped, *end;
	int id;

	if (plain_length(text, size) == size)
		return profile_set__add(&profile->strings, text ?: "", size + 1);

	escaped = calloc(size + 1, strlen("\\xNN"));
	if (!escaped)
		return -ENOMEM;

	end = escaped;
	for (size_t at = 0; at < size;) {
		size_t length = plain_length(text + at, size - at);

		end = mempcpy(end, text + at, length);
		at += length;
		if (at < size)
			end += sprintf(end, "\\x%02x", (u8)text[at++]);
	}
	id = profile_set__add(&profile->strings, escaped, end + 1 - escaped);
	free(escaped);
	return id;
}

int profile__first_event(const struct profile *profile)
{
	for (u32 id = 0; id < profile->events.nr; id++) {
		if (profile_event__is_compared(profile__event(profile, id)))
			return id;
	}
	for (u32 id = 0; id < profile->events.nr; id++) {
		if (profile__event(profile, id)->nr_samples)
			return id;
	}
	return -1;
}
