// SPDX-License-Identifier: GPL-2.0
#include "lookup.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/unaligned.h>

#include "util/path.h"
#include "util/symbol.h"

/* Add @bid, cut or padded to @size bytes, if it is then still the same ID. */
static void add_name(struct build_id_names *names, const struct build_id *bid, size_t size)
{
	struct build_id resized = { .size = size, };
	char name[SBUILD_ID_SIZE];

	memcpy(resized.data, bid->data, min_t(size_t, size, bid->size));
	if (!build_id__equal(bid, &resized))
		return;

	build_id__snprintf(&resized, name, sizeof(name));
	for (int i = 0; i < names->nr; i++) {
		if (!strcmp(names->name[i], name))
			return;
	}
	strcpy(names->name[names->nr++], name);
}

void build_id__names(const struct build_id *bid, struct build_id_names *names)
{
	size_t len = bid->size;

	names->nr = 0;
	add_name(names, bid, bid->size);
	if (!build_id__is_defined(bid))
		return;

	if (bid->size < BUILD_ID_SIZE) {
		add_name(names, bid, BUILD_ID_SIZE);
		/* perf used to count the padding of the ELF note. */
		add_name(names, bid, round_up(len, 4));
		return;
	}

	add_name(names, bid, BUILD_ID_SIZE_LLD);
	add_name(names, bid, BUILD_ID_SIZE_MD5);

	/* Try it without its trailing zeros, unless they are too few to be padding. */
	while (!bid->data[len - 1])
		len--;
	if (len <= BUILD_ID_SIZE_MD5) {
		add_name(names, bid, round_up(len, 4));
		add_name(names, bid, len);
	}
}

bool filename__has_build_id(const char *path, const struct build_id *bid)
{
	struct build_id own = { .size = 0, };

	return filename__read_build_id(path, &own) > 0 && build_id__equal(bid, &own);
}

/* Return the spelling under which the cache at @root has @file, and write its path. Or NULL. */
static const char *find_in_cache(const struct build_id_names *names, const char *root,
				 const char *file, char path[PATH_MAX])
{
	for (int i = 0; i < names->nr; i++) {
		const char *id = names->name[i];
		int len = scnprintf(path, PATH_MAX, "%s/.build-id/%.2s/%s", root, id, id + 2);

		/* An old style entry is the file itself. */
		if (is_regular_file(path))
			return id;
		scnprintf(path + len, PATH_MAX - len, "/%s", file);
		if (!access(path, F_OK))
			return id;
	}
	return NULL;
}

bool build_id__cached_path(const struct build_id *bid, const char *root, const char *file,
			   char path[PATH_MAX])
{
	struct build_id_names names;

	build_id__names(bid, &names);
	return build_id__is_defined(bid) && find_in_cache(&names, root, file, path);
}

bool build_id_cache__find(const struct build_id *bid, const char *file,
			  char sbuild_id[SBUILD_ID_SIZE])
{
	struct build_id_names names;
	const char *found = NULL;
	char path[PATH_MAX];

	build_id__names(bid, &names);
	if (build_id__is_defined(bid))
		found = find_in_cache(&names, buildid_dir, file ?: ".", path);
	strcpy(sbuild_id, found ?: names.name[0]);
	return found;
}

/*
 * The junk is what followed the note in the ELF file: another note's name size,
 * or a hash table's number of buckets. One SHA-1 in 2^19 ends like that.
 */
static bool ends_in_small_integer(const struct build_id *bid)
{
	const u8 *tail = bid->data + BUILD_ID_SIZE_MD5;

	return min(get_unaligned_le32(tail), get_unaligned_be32(tail)) < 4096;
}

void build_id__drop_junk(struct build_id *bid, const char *path)
{
	char in_symfs[PATH_MAX], cached[PATH_MAX];
	const char * const binaries[] = { in_symfs, cached };

	if (!bid->maybe_junk_padded)
		return;

	symbol__join_symfs(in_symfs, path);
	if (!build_id__cached_path(bid, buildid_dir, "elf", cached))
		*cached = '\0';

	for (size_t i = 0; i < ARRAY_SIZE(binaries); i++) {
		struct build_id own = { .size = 0, };

		if (filename__read_build_id(binaries[i], &own) > 0 && build_id__equal(bid, &own)) {
			*bid = own;
			return;
		}
	}

	if (ends_in_small_integer(bid)) {
		memset(bid->data + BUILD_ID_SIZE_MD5, 0, BUILD_ID_SIZE - BUILD_ID_SIZE_MD5);
		bid->size = BUILD_ID_SIZE_MD5;
	}
	bid->maybe_junk_padded = false;
}

/* Of a longer ID, perf knows only the first BUILD_ID_SIZE bytes. */
static bool append_longer_debug_file(const char *sbuild_id, char *end, size_t room,
				     const char *path)
{
	bool found = false;
	struct dirent *d;
	DIR *dir;

	scnprintf(end, room, "%.2s", sbuild_id);
	dir = opendir(path);
	if (!dir)
		return false;

	while (!found && (d = readdir(dir))) {
		found = strstarts(d->d_name, sbuild_id + 2) && str_ends_with(d->d_name, ".debug");
		if (found)
			scnprintf(end, room, "%.2s/%s", sbuild_id, d->d_name);
	}
	closedir(dir);
	return found;
}

void build_id__append_debug_file(const struct build_id *bid, char *path, size_t size)
{
	char *end = path + strlen(path);
	size_t room = size - (end - path);
	struct build_id_names names;

	build_id__names(bid, &names);
	for (int i = 0; i < names.nr; i++) {
		scnprintf(end, room, "%.2s/%s.debug", names.name[i], names.name[i] + 2);
		if (!access(path, F_OK))
			return;
	}

	if (bid->size < BUILD_ID_SIZE || !append_longer_debug_file(names.name[0], end, room, path))
		scnprintf(end, room, "%.2s/%s.debug", names.name[0], names.name[0] + 2);
}
