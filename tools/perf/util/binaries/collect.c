// SPDX-License-Identifier: GPL-2.0
#include "collect.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <linux/kernel.h>
#include <symbol/kallsyms.h>

#include "bundle.h"
#include "cache.h"
#include "finder.h"
#include "need.h"
#include "split-dwarf.h"
#include "util/data/archive/sandbox.h"
#include "util/dso.h"
#include "util/path.h"
#include "util/symbol_conf.h"

typedef int (*copier_t)(const struct binary_file *file, int to);

/* Copy @file to @name in the bundle. @copy gets the full path. */
static int put_file(struct binary_collector *collector, const struct binary_file *file,
		    copier_t copier, const char *name, char copy[PATH_MAX])
{
	int err, fd = data_sandbox__add_file(collector->folder, name, copy);

	if (fd < 0)
		return fd;
	err = fchmod(fd, 0644) ? -errno : copier(file, fd);
	close(fd);
	if (err)
		unlink(copy);
	return err;
}

/* Do the same for a @path that the user or the recording has given, if there is such a file. */
static int put_path(struct binary_collector *collector, const char *path, const char *name,
		    char copy[PATH_MAX])
{
	struct binary_file *file;
	int err;

	/* A merge has the kernel where its first input has it. */
	path__join(copy, PATH_MAX, data_sandbox__root(collector->folder), name);
	if (is_regular_file(copy))
		return 0;

	file = binary_file__inspect(path, FILE_SITE__GIVEN);
	err = file ? put_file(collector, file, binary_file__copy, name, copy) : 0;
	binary_file__delete(file);
	return err;
}

static int put_by_id(struct binary_collector *collector, const struct binary_need *need,
		     struct binary_files files)
{
	/* A hard link would touch the program, which then seems changed since the recording. */
	enum binary_cache_flags flags = BINARY_CACHE_COPY;

	if (need->binary.kind == BINARY_KIND__VDSO)
		flags |= BINARY_CACHE_VDSO;
	if (collector->names_only)
		files.alt = NULL;
	return binary_cache__store(collector->cache, need->binary.place.path, &files, flags);
}

static int put_by_path(struct binary_collector *collector, const struct binary_need *need,
		       const struct binary_files *files)
{
	char path[PATH_MAX], name[PATH_MAX], copy[PATH_MAX];
	int err;

	if (need->binary.kind == BINARY_KIND__KERNEL)
		strcpy(path, BUNDLE_VMLINUX);
	else
		binary_need__bundled_path(need, path);
	scnprintf(name, sizeof(name), "%s%s", collector->jit_folder, path);
	if (need->binary.kind == BINARY_KIND__JIT_MAP)
		return put_file(collector, files->program, binary_file__copy_jit_map, name, copy);

	err = put_file(collector, files->program, binary_file__copy, path, copy);
	scnprintf(name, sizeof(name), "/usr/lib/debug%s.debug", path);
	if (!err && files->debug)
		err = put_file(collector, files->debug, binary_file__copy, name, copy);
	return err ?: put_by_id(collector, need, (struct binary_files) { .alt = files->alt });
}

/* Return why @files can't go into the bundle, or NULL. */
static const char *find_lack(const struct binary_collector *collector,
			     const struct binary_need *need, const struct binary_files *files)
{
	const struct binary *binary = &need->binary;
	bool has_id = binary->identity.id.size;

	if (!files->program || binary->kind == BINARY_KIND__JIT_MAP)
		return binary_files__lack(files);
	if (!has_id && binary->kind == BINARY_KIND__VDSO)
		return "the recording has no build ID for it";
	/* A recording can name any file, and a program can map any. */
	if (!files->program->is_elf && (!has_id || collector->names_only))
		return "not an ELF file";
	return NULL;
}

static int put_files(struct binary_collector *collector, struct binary_need *need,
		     const struct binary_files *files)
{
	int err;

	need->lack = find_lack(collector, need, files);
	if (need->lack)
		return 0;

	err = need->binary.identity.id.size ? put_by_id(collector, need, *files) :
					      put_by_path(collector, need, files);
	if (err == -ESTALE || err == -ENOENT)
		need->lack = "it changed while it was packed";
	else if (err == -ELOOP)
		need->lack = "it is a symbolic link";
	else if (err == -EXDEV || err == -ENAMETOOLONG || err == -ENOTDIR || err == -EISDIR)
		need->lack = "its path can't be one in a bundle";
	return need->lack ? 0 : err;
}

struct split_files {
	struct binary_collector	*collector;
	struct binary_need	*need;
	int			err;
};

static void put_split_file(struct binary_file *file, void *arg)
{
	const struct binary_files dwo = { .debug = file };
	struct split_files *split = arg;
	const char *path = split->need->binary.place.path;
	char name[PATH_MAX], copy[PATH_MAX];

	scnprintf(name, sizeof(name), "%.*s.dwp", (int)path__len_undeleted(path), path);
	if (!split->err && file->is_dwarf_package)
		split->err = put_file(split->collector, file, binary_file__copy, name, copy);
	else if (!split->err)
		split->err = binary_cache__store(split->collector->cache, "[dwo]", &dwo,
						 BINARY_CACHE_COPY);
}

static int put_split_dwarf(struct binary_collector *collector, struct binary_need *need)
{
	struct split_files split = { collector, need, 0 };

	need->lack_of_lines = dso__review_dwarf(need->dso, put_split_file, &split);
	if (split.err != -ESTALE && split.err != -ENOENT)
		return split.err;
	need->lack_of_lines = "its split DWARF changed while it was packed";
	return 0;
}

static int put_kallsyms(struct binary_collector *collector, const struct build_id *bid,
			const char *path)
{
	char id[SBUILD_ID_SIZE];

	if (!bid->size)
		return put_path(collector, path, BUNDLE_KALLSYMS, collector->kallsyms);

	build_id__snprintf(bid, id, sizeof(id));
	scnprintf(collector->kallsyms, sizeof(collector->kallsyms), "%s/%s/%s/kallsyms",
		  collector->cache, DSO__NAME_KALLSYMS, id);
	return binary_cache__store_kallsyms(collector->cache, bid, path);
}

static int add_kallsyms(struct binary_collector *collector, const struct binary_need *need)
{
	char recorded[PATH_MAX] = "", *found = dso__kallsyms_path(need->dso);
	const char * const lists[] = { symbol_conf.kallsyms_name, recorded, found };
	int err = 0;

	if (*collector->kcore_dir)
		path__join(recorded, sizeof(recorded), collector->kcore_dir, "kallsyms");
	for (size_t i = 0; i < ARRAY_SIZE(lists) && !err && !*collector->kallsyms; i++) {
		if (lists[i] && kallsyms__shows_addresses(lists[i]))
			err = put_kallsyms(collector, &need->binary.identity.id, lists[i]);
	}
	free(found);
	return err;
}

/* What 'perf record --kcore' has saved goes where 'perf buildid-cache --kcore' would put it. */
static int add_kcore(struct binary_collector *collector, const struct build_id *bid)
{
	static const char * const files[] = { "kallsyms", "kcore", "modules" };
	char id[SBUILD_ID_SIZE], path[PATH_MAX], name[PATH_MAX], copy[PATH_MAX];
	int err = 0;

	build_id__snprintf(bid, id, sizeof(id));
	for (size_t i = 0; i < ARRAY_SIZE(files) && !err; i++) {
		path__join(path, sizeof(path), collector->kcore_dir, files[i]);
		scnprintf(name, sizeof(name), BUNDLE_CACHE "/%s/%s/recorded/%s", DSO__NAME_KCORE,
			  id, files[i]);
		err = put_path(collector, path, name, copy);
	}
	return err;
}

static int add_kernel(struct binary_collector *collector, struct binary_need *need)
{
	struct binary_finder finder = *collector->finder;
	const struct build_id *bid = &need->binary.identity.id;
	struct binary_files files = {};
	int err = add_kallsyms(collector, need);

	if (!err && bid->size && *collector->kcore_dir && !collector->names_only)
		err = add_kcore(collector, bid);
	if (err || (*collector->kallsyms && collector->names_only))
		return err;

	/* A vmlinux is too large to download for names that are there already. */
	finder.asks_servers &= !*collector->kallsyms;
	binary_finder__find_program(&finder, &need->binary, &files);
	binary_finder__find_debuginfo(&finder, &need->binary, &files);
	err = put_files(collector, need, &files);
	binary_files__exit(&files);

	if (need->lack)
		need->lack = *collector->kallsyms ? NULL :
			     "no vmlinux of this kernel, and no kallsyms that shows addresses";
	return err;
}

static int stop_at_module(void *module, const char *name, char type __maybe_unused,
			  u64 start __maybe_unused)
{
	const char *tab = strchr(name, '\t');

	return tab && !strcmp(tab + 1, module);
}

bool binary_collector__has(const struct binary_collector *collector,
			   const struct binary_need *need)
{
	const struct binary_file *program = dso__files(need->dso)->program;
	char name[PATH_MAX], path[PATH_MAX];
	struct binary_file *copy;
	bool has;

	binary_need__bundled_path(need, name);
	path__join(path, sizeof(path), data_sandbox__root(collector->folder), name);
	copy = program ? binary_file__inspect(path, FILE_SITE__GIVEN) : NULL;
	has = copy && copy->st.st_size == program->st.st_size &&
	      binary_file__starts_with(copy, program);
	binary_file__delete(copy);
	return has;
}

int binary_collector__add(struct binary_collector *collector, struct binary_need *need)
{
	int err;

	if (need->binary.kind == BINARY_KIND__KERNEL)
		return add_kernel(collector, need);

	err = put_files(collector, need, dso__files(need->dso));
	if (!err && !need->lack && !collector->names_only)
		err = put_split_dwarf(collector, need);
	if (need->lack && need->binary.kind == BINARY_KIND__MODULE && *collector->kallsyms &&
	    kallsyms__parse(collector->kallsyms, (void *)dso__short_name(need->dso),
			    stop_at_module) > 0)
		need->lack = NULL;
	return err;
}
