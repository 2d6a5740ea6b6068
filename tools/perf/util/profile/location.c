// SPDX-License-Identifier: GPL-2.0
#include "location.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <linux/string.h>

#include "util/addr_location.h"
#include "util/binaries/demangle-late.h"
#include "util/build-id.h"
#include "util/callchain.h"
#include "util/dso.h"
#include "util/map.h"
#include "util/srcline.h"
#include "util/symbol.h"
#include "util/util.h"

void profile__configure_frames(const struct profile *profile)
{
	symbol_conf.use_callchain = true;
	symbol_conf.hide_unresolved = false;
	callchain_param.order = ORDER_CALLEE;
	callchain_param.branch_callstack = false;
	callchain_param.key = profile->detail == PROFILE_NAMES ? CCKEY_FUNCTION : CCKEY_SRCLINE;
	srcline_full_filename = true;
	inlines_need_no_lines = profile->detail == PROFILE_NAMES;
	demangle_late__enable();
}

static enum profile_code code_at(const struct addr_location *al, const char *path)
{
	if (al->cpumode != PERF_RECORD_MISC_USER && al->cpumode != PERF_RECORD_MISC_GUEST_USER)
		return PROFILE_KERNEL;
	/* 'perf inject --jit' makes the jitted-* files. */
	if (is_perf_pid_map_name(path) || is_anon_memory(path) ||
	    strstarts(perf_basename(path), "jitted-"))
		return PROFILE_JIT;
	return PROFILE_NATIVE;
}

static int add_mapping(struct profile *profile, const struct addr_location *al)
{
	struct dso *dso = al->map ? map__dso(al->map) : NULL;
	const char *path = dso ? dso__name(dso) : "";
	struct profile_mapping mapping = { .code = code_at(al, path) };
	u32 nr_known = profile->mappings.nr;
	char hex[SBUILD_ID_SIZE] = "";
	int path_id, build_id, id;

	if (dso && dso__has_build_id(dso))
		build_id__snprintf(dso__bid(dso), hex, sizeof(hex));
	path_id = profile__add_string(profile, path);
	build_id = profile__add_string(profile, hex);
	if (path_id < 0 || build_id < 0)
		return -ENOMEM;

	mapping.path = path_id;
	mapping.build_id = build_id;
	if (dso && profile->detail == PROFILE_ADDRESSES) {
		mapping.file_offset = map__pgoff(al->map);
		mapping.size = map__size(al->map);
	}

	id = profile_set__add(&profile->mappings, &mapping, sizeof(mapping));
	if (dso && profile->mappings.nr > nr_known)
		*(u64 *)profile_set__value(&profile->mappings, id) = map__start(al->map);
	return id;
}

static int add_binary_name(struct profile *profile, struct map *map)
{
	const char *path = map ? dso__name(map__dso(map)) : "[unknown]";
	char name[NAME_MAX + sizeof("[]")];

	if (*path == '[')
		return profile__add_string(profile, path);
	snprintf(name, sizeof(name), "[%.*s]", NAME_MAX, perf_basename(path));
	return profile__add_string(profile, name);
}

/* Return the string of the file in @srcline, which is FILE:LINE, and set @line. */
static int add_file(struct profile *profile, const char *srcline, u32 *line)
{
	const char *colon = srcline ? strrchr(srcline, ':') : NULL;
	char *file;
	int id;

	if (!colon || strstarts(srcline, "??:") || profile->detail == PROFILE_NAMES)
		return 0;

	*line = strtoul(colon + 1, NULL, 10);
	file = strndup(srcline, colon - srcline);
	id = file ? profile__add_string(profile, file) : -ENOMEM;
	free(file);
	return id;
}

static int add_frame(struct profile *profile, const struct callchain_cursor_node *node,
		     u32 mapping, bool is_inlined)
{
	const struct symbol *sym = node->ms.sym;
	struct profile_frame frame = {
		.mapping = mapping, .is_named = sym && *sym->name, .is_inlined = is_inlined,
	};
	int name = frame.is_named ? profile__add_string(profile, sym->name) :
				    add_binary_name(profile, node->ms.map);
	int file = add_file(profile, node->srcline, &frame.line);

	if (name < 0 || file < 0)
		return -ENOMEM;

	frame.name = name;
	frame.file = file;
	return profile_set__add(&profile->frames, &frame, sizeof(frame));
}

int profile__add_location(struct profile *profile, const struct addr_location *al, u64 ip,
			  struct callchain_cursor *frames)
{
	size_t size = sizeof(struct profile_location) + frames->nr * sizeof(u32);
	struct profile_location *location = calloc(1, size);
	int mapping = location ? add_mapping(profile, al) : -ENOMEM, id = mapping;

	for (u64 i = 0; id >= 0 && i < frames->nr; i++) {
		id = add_frame(profile, callchain_cursor_current(frames), mapping,
			       /*is_inlined=*/i + 1 < frames->nr);
		location->frames[i] = id;
		callchain_cursor_advance(frames);
	}

	if (id >= 0) {
		if (al->map && profile->detail == PROFILE_ADDRESSES)
			location->offset = ip - map__start(al->map);
		id = profile_set__add(&profile->locations, location, size);
	}
	free(location);
	return id;
}
