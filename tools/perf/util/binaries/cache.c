// SPDX-License-Identifier: GPL-2.0
#include "cache.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <linux/kernel.h>
#include <linux/string.h>

#include "download.h"
#include "finder.h"
#include "lookup.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/namespaces.h"
#include "util/path.h"
#include "util/symbol.h"
#include "util/util.h"
#include "util/vdso.h"

/* From the folder of an entry's link to the root of the cache. */
#define TO_ROOT "../.."
/* What an entry adds to the root and the name: the ID, and a file's name. */
#define ENTRY_PATH_ROOM (SBUILD_ID_SIZE + 32)

struct entry {
	const char	*root;
	char		link[PATH_MAX];
	char		dir[PATH_MAX];
	/* Whether @link leads to an entry already. */
	bool		linked;
	int		lock;
};

/* Whether @name, put after the root, stays among the entries of the cache. */
static bool is_entry_name(const char *name)
{
	return !strstr(name, "/../") && !str_ends_with(name, "/..") && !strstr(name, "/.build-id/");
}

/* In old caches an entry is a file. Turn such an entry into a folder with that file. */
static int entry__make_dir(struct entry *entry)
{
	char moved[PATH_MAX], path[PATH_MAX];
	const char *name = "elf";

	if (!is_regular_file(entry->dir))
		return mkdir_p(entry->dir, 0755) ? -errno : 0;

	if (strstr(entry->dir, DSO__NAME_KALLSYMS))
		name = "kallsyms";
	else if (strstr(entry->dir, DSO__NAME_VDSO))
		name = "vdso";
	scnprintf(moved, sizeof(moved), "%s.old", entry->dir);
	path__join(path, sizeof(path), entry->dir, name);
	if (rename(entry->dir, moved) || mkdir(entry->dir, 0755) || rename(moved, path))
		return -errno;
	return 0;
}

/* Lock the entry @id, and make its folder below @name. Call entry__end() even if it fails. */
static int entry__begin(struct entry *entry, const char *root, const char *name, const char *id)
{
	entry->root = root;
	entry->lock = -1;
	entry->linked = false;
	if (root[0] != '/')
		return -EINVAL;

	scnprintf(entry->link, sizeof(entry->link), "%s/.build-id/%.2s/%s", root, id, id + 2);
	entry->lock = build_id_cache__lock(entry->link);
	if (entry->lock < 0)
		return -errno;
	entry->linked = !access(entry->link, F_OK);

	scnprintf(entry->dir, sizeof(entry->dir), "%s%s%.*s/%s", root, name[0] == '/' ? "" : "/",
		  (int)path__len_undeleted(name), name, id);
	if (!is_entry_name(entry->dir + strlen(root)) ||
	    strlen(root) + strlen(name) + ENTRY_PATH_ROOM > PATH_MAX)
		scnprintf(entry->dir, sizeof(entry->dir), "%s/[unknown]/%s", root, id);
	return entry__make_dir(entry);
}

/*
 * Readers go by the link, so a build that is cached under another path stays there.
 * The folder of this path remains too, for 'perf probe' and for --purge.
 */
static int entry__follow_link(struct entry *entry)
{
	char target[PATH_MAX] = "";
	const char *name = target + strlen(TO_ROOT);

	/* An unpacked archive can hold any link. Write nothing outside the cache. */
	if (readlink(entry->link, target, sizeof(target) - 1) < 0 ||
	    !strstarts(target, TO_ROOT "/") || !is_entry_name(name)) {
		entry->linked = false;
		return 0;
	}
	scnprintf(entry->dir, sizeof(entry->dir), "%s%s", entry->root, name);
	return entry__make_dir(entry);
}

/* Make the entry visible unless @err is set, and unlock it. Returns the first error. */
static int entry__end(struct entry *entry, int err)
{
	char target[PATH_MAX];

	if (entry->lock < 0)
		return err;

	if (err) {
		rmdir(entry->dir);
	} else if (!entry->linked) {
		scnprintf(target, sizeof(target), TO_ROOT "%s", entry->dir + strlen(entry->root));
		unlink(entry->link);
		/* An older perf takes no lock, and may have been faster. */
		if (symlink(target, entry->link) && errno != EEXIST)
			err = -errno;
	}
	close(entry->lock);
	return err;
}

/* Make @file the file @name of @entry, in one step. */
static int entry__put(struct entry *entry, const char *name, const struct binary_file *file,
		      bool copy)
{
	char temp[PATH_MAX], path[PATH_MAX];
	struct stat st;
	int to, err;

	scnprintf(temp, sizeof(temp), "%s/.%s.XXXXXX", entry->dir, name);
	path__join(path, sizeof(path), entry->dir, name);

	if (!copy && !linkat(AT_FDCWD, file->path, AT_FDCWD, path, AT_SYMLINK_FOLLOW)) {
		if (!stat(path, &st) && binary_file__is_still(file, &st))
			return 0;
		unlink(path);
		return -ESTALE;
	}

	to = mkostemp(temp, O_CLOEXEC);
	if (to < 0)
		return -errno;
	err = fchmod(to, (file->st.st_mode & 0755) | 0200) ? -errno : binary_file__copy(file, to);
	if (close(to) && !err)
		err = -errno;
	if (!err && rename(temp, path))
		err = -errno;
	if (err)
		unlink(temp);
	return err;
}

/* Returns NULL if the file is missing, or is a hard link that now has another build. */
static struct binary_file *entry__inspect(struct entry *entry, const char *name,
					  const struct build_id *bid)
{
	struct binary_file *file;
	char path[PATH_MAX];

	path__join(path, sizeof(path), entry->dir, name);
	file = binary_file__inspect(path, FILE_SITE__CACHE);
	if (file && file->bid.size && build_id__equal(bid, &file->bid))
		return file;

	if (file && file->bid.size)
		unlink(path);
	binary_file__delete(file);
	return NULL;
}

/* Whether @entry has a file @name, which @st then describes. */
static bool entry__stat(struct entry *entry, const char *name, struct stat *st)
{
	char path[PATH_MAX];

	path__join(path, sizeof(path), entry->dir, name);
	return !stat(path, st);
}

static int entry__offer_debug(struct entry *entry, const struct binary_file *file, bool copy)
{
	struct binary_file *old = entry__inspect(entry, "debug", &file->bid);
	int err = 0;

	if (binary_file__better_debuginfo(file, old))
		err = entry__put(entry, "debug", file, copy);
	binary_file__delete(old);
	return err;
}

/* Whether @file is to become the file @name of @entry, in place of @old. */
static bool entry__wants_program(struct entry *entry, const char *name,
				 const struct binary_file *file, const struct binary_file *old,
				 bool copy)
{
	struct stat have;

	/* In place of the code, a debug file would hide the program at its own path. */
	if (!file->has_code && !file->is_vmlinux && strcmp(name, "vdso"))
		return false;
	if (!entry__stat(entry, name, &have))
		return true;
	if (have.st_dev == file->st.st_dev && have.st_ino == file->st.st_ino)
		return copy;
	/* Without its suffix, a compressed module has no ID that perf can read. */
	if (!old && !file->is_elf)
		return have.st_size != file->st.st_size;
	return binary_file__better_program(file, old);
}

/* Keep @file if it holds something that @entry lacks. */
static int entry__offer(struct entry *entry, const struct binary_file *file,
			enum binary_cache_flags flags)
{
	bool copy = flags & BINARY_CACHE_COPY;
	const char *name = "elf";
	struct binary_file *old;
	struct stat st;
	int err = 0;

	if ((flags & BINARY_CACHE_VDSO) || entry__stat(entry, "vdso", &st))
		name = "vdso";
	old = entry__inspect(entry, name, &file->bid);

	if (entry__wants_program(entry, name, file, old, copy)) {
		if (old && binary_file__adds_debuginfo(old, file))
			err = entry__offer_debug(entry, old, /*copy=*/false);
		if (!err)
			err = entry__put(entry, name, file, copy);
	} else if (!old || binary_file__adds_debuginfo(file, old)) {
		if (file->is_elf)
			err = entry__offer_debug(entry, file, copy);
	}
	binary_file__delete(old);
	return err;
}

/*
 * libdebuginfod leaves its files 0400. The entry's may be a link to a file that is
 * private on purpose, so a copy gets the new mode. A failure leaves a usable entry.
 */
static void entry__share(struct entry *entry, const char *name, mode_t mode)
{
	struct binary_file *file;
	mode_t mask = umask(0);
	char path[PATH_MAX];
	struct stat st;

	umask(mask);
	path__join(path, sizeof(path), entry->dir, name);
	if (lstat(path, &st) || st.st_mode != (S_IFREG | 0400) || st.st_uid != geteuid())
		return;

	file = binary_file__inspect(path, FILE_SITE__CACHE);
	if (file && !entry__put(entry, name, file, /*copy=*/true))
		chmod(path, mode & ~mask);
	binary_file__delete(file);
}

static int store_as(const char *root, const char *name, const char *id,
		    const struct binary_file *file, const struct binary_file *debug,
		    enum binary_cache_flags flags)
{
	struct entry entry;
	int err = entry__begin(&entry, root, name, id);

	/* An entry that exists can do without a second folder, as in a read-only cache. */
	if (entry.linked)
		err = entry__follow_link(&entry);
	if (!err)
		err = entry__offer(&entry, file, flags);
	if (!err && debug)
		err = entry__offer(&entry, debug, flags & ~BINARY_CACHE_COPY);
	if (!err && (flags & BINARY_CACHE_SHARE)) {
		entry__share(&entry, "elf", 0755);
		entry__share(&entry, "debug", 0644);
	}
	return entry__end(&entry, err);
}

static int store(const char *root, const char *name, const struct binary_file *file,
		 const struct binary_file *debug, enum binary_cache_flags flags)
{
	struct build_id_names ids;
	char link[PATH_MAX];
	int err = 0;

	/* An older perf may have made an entry with a padded ID, which readers find too. */
	build_id__names(&file->bid, &ids);
	for (int i = 0; i < ids.nr && !err; i++) {
		const char *id = ids.name[i];

		scnprintf(link, sizeof(link), "%s/.build-id/%.2s/%s", root, id, id + 2);
		if (i == 0 || !access(link, F_OK))
			err = store_as(root, name, id, file, debug, flags);
	}
	return err;
}

int binary_cache__store(const char *root, const char *name, const struct binary_files *files,
			enum binary_cache_flags flags)
{
	int err = 0, alt_err = 0;

	/* The alt file comes first, so that whoever sees the DWARF can read all of it. */
	if (files->alt)
		alt_err = store(root, "[dwz]", files->alt, /*debug=*/NULL,
				flags & ~BINARY_CACHE_VDSO);

	if (files->program)
		err = store(root, name, files->program, files->debug, flags);
	else if (files->debug)
		err = store(root, name, files->debug, /*debug=*/NULL, flags);
	return err ?: alt_err;
}

static int entry__offer_kallsyms(struct entry *entry, const char *kallsyms)
{
	struct binary_file *file;
	char path[PATH_MAX];
	int err = -EPERM;

	path__join(path, sizeof(path), entry->dir, "kallsyms");
	if (kallsyms__shows_addresses(path))
		return 0;
	if (!access(path, R_OK))
		unlink(path);

	file = binary_file__inspect(kallsyms, FILE_SITE__PATH);
	if (!file)
		return -errno;
	if (kallsyms__shows_addresses(kallsyms))
		err = entry__put(entry, "kallsyms", file, /*copy=*/true);
	binary_file__delete(file);
	return err;
}

int binary_cache__store_kallsyms(const char *root, const struct build_id *bid,
				 const char *kallsyms)
{
	char id[SBUILD_ID_SIZE];
	struct entry entry;
	int err;

	/* Readers look for a kallsyms in this folder, and do not follow the .build-id link. */
	build_id__snprintf(bid, id, sizeof(id));
	err = entry__begin(&entry, root, DSO__NAME_KALLSYMS, id);
	if (!err)
		err = entry__offer_kallsyms(&entry, kallsyms);
	return entry__end(&entry, err);
}

bool binary_cache__has_kallsyms(const struct build_id *bid)
{
	struct build_id_names ids;
	char path[PATH_MAX];

	build_id__names(bid, &ids);
	for (int i = 0; i < ids.nr; i++) {
		if (build_id_cache__kallsyms_path(ids.name[i], path, sizeof(path)) &&
		    kallsyms__shows_addresses(path))
			return true;
	}
	return false;
}

/* Whether the user's cache has something to read for @bid. @id gets the entry's name. */
static bool find_entry(const struct build_id *bid, char id[SBUILD_ID_SIZE])
{
	return build_id_cache__find(bid, "elf", id) || build_id_cache__find(bid, "vdso", id) ||
	       build_id_cache__find(bid, "debug", id) ||
	       (binary_cache__has_kallsyms(bid) && build_id_cache__find(bid, "kallsyms", id));
}

static struct binary_file *inspect_cached(const struct build_id *bid, const char *name)
{
	char path[PATH_MAX];

	if (!build_id__cached_path(bid, buildid_dir, name, path))
		return NULL;
	return binary_file__inspect(path, FILE_SITE__CACHE);
}

void binary_cache__fprintf_entry(const struct build_id *bid, FILE *fp)
{
	char entry[SBUILD_ID_SIZE], id[SBUILD_ID_SIZE];
	struct binary_files cached = {
		.program = inspect_cached(bid, "elf"),
		.debug = inspect_cached(bid, "debug"),
	};
	const struct binary_file *user = binary_files__alt_user(&cached);

	if (user && find_entry(&user->alt_bid, entry)) {
		build_id__snprintf(&user->alt_bid, id, sizeof(id));
		fprintf(fp, "%-40s %-40s ", entry, id);
		build_id__snprintf(bid, id, sizeof(id));
		fprintf(fp, "[dwz alt file of %s]\n", id);
	}
	binary_files__exit(&cached);
	fprintf(fp, "%-40s ", find_entry(bid, entry) ? entry : "-");
}

bool binary_cache__make_root(void)
{
	return !mkdir(buildid_dir, 0755) || errno == EEXIST;
}

int binary_cache__add(const struct binary_finder *finder, const struct binary *binary,
		      struct binary_files *files, enum binary_cache_flags flags)
{
	const char *name = binary->place.path;
	char id[SBUILD_ID_SIZE];
	int err;

	if (binary->kind == BINARY_KIND__VDSO) {
		name = DSO__NAME_VDSO;
		flags |= BINARY_CACHE_VDSO;
	} else if (binary->kind == BINARY_KIND__KERNEL &&
		   files->program->site != FILE_SITE__CACHE) {
		name = files->program->path;
	}
	if (binary->kind == BINARY_KIND__PROGRAM)
		binary_finder__find_debuginfo(finder, binary, files);

	err = binary_cache__store(buildid_dir, name, files, flags);
	build_id__snprintf(&files->program->bid, id, sizeof(id));
	if (!err)
		build_id_cache__scan_sdt(id, files->program->path, /*nsi=*/NULL);
	pr_debug("Adding %s %s: %s\n", id, name, err ? "FAIL" : "Ok");
	return err;
}

/* Cache the very file that is at @path in the mount namespace @nsi. */
static int add_path(const char *path, struct nsinfo *nsi, enum binary_kind kind,
		    enum binary_cache_flags flags, struct binary_files *files)
{
	const struct binary_finder finder = { .asks_servers = true };
	char *real = nsinfo__realpath(path, nsi), from_here[PATH_MAX];
	struct binary binary = { .kind = kind, .place.path = real };
	int err;

	if (!real)
		return -errno;
	if (nsi && nsinfo__need_setns(nsi))
		process__root(nsinfo__pid(nsi), files->process_root);
	path__join(from_here, sizeof(from_here), files->process_root, real);
	files->program = binary_file__inspect(from_here, FILE_SITE__GIVEN);

	if (!files->program)
		err = -errno;
	else if (!files->program->bid.size)
		err = -ENOEXEC;
	else
		err = binary_cache__add(&finder, &binary, files, flags);
	free(real);
	return err;
}

int binary_cache__add_file(const char *path, struct nsinfo *nsi)
{
	enum binary_kind kind = str_ends_with(path, ".ko") ? BINARY_KIND__MODULE :
							     BINARY_KIND__PROGRAM;
	struct binary_files files = {};
	int err = add_path(path, nsi, kind, BINARY_CACHE_COPY, &files);

	if (err && (!files.program || err == -ENOEXEC))
		pr_err("Couldn't add %s: %s\n", path,
		       err == -ENOEXEC ? "it has no build ID" : strerror(-err));
	else if (err)
		pr_err("Couldn't add %s to %s: %s\n", path, buildid_dir,
		       buildid_dir[0] != '/' ? "the cache needs an absolute path" : strerror(-err));
	else if (files.download_err && files.download_err != -ENOENT)
		pr_warning("Added %s without its %s: %s\n", path, files.failed_download,
			   download__strerror(files.download_err));
	binary_files__exit(&files);
	return err;
}

int binary_cache__add_copy(const char *root, int fd, const char *name)
{
	struct binary_file *file;
	char path[32];
	int err;

	scnprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	file = binary_file__inspect(path, FILE_SITE__GIVEN);
	err = file ? store(root, name, file, /*debug=*/NULL, BINARY_CACHE_COPY) : -errno;
	binary_file__delete(file);
	return err;
}

/* This is how perf probe adds to the cache. It is declared in build-id.h. */
int build_id_cache__add_s(const char *sbuild_id, const char *name, struct nsinfo *nsi,
			  bool is_kallsyms, bool is_vdso)
{
	struct build_id bid = build_id__from_text(sbuild_id);
	struct binary_files files = {};
	int err = -EBADMSG;

	if (!is_kallsyms)
		err = add_path(name, nsi, is_vdso ? BINARY_KIND__VDSO : BINARY_KIND__PROGRAM,
			       /*flags=*/0, &files);
	else if (build_id__is_kernel_at(&bid, /*root_dir=*/NULL))
		err = binary_cache__store_kallsyms(buildid_dir, &bid, "/proc/kallsyms");
	binary_files__exit(&files);
	errno = -err;
	return err ? -1 : 0;
}
