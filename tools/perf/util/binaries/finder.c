// SPDX-License-Identifier: GPL-2.0
#include "finder.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <linux/kernel.h>
#include <linux/string.h>

#include "bundle.h"
#include "download.h"
#include "judge.h"
#include "lookup.h"
#include "provenance.h"
#include "util/data/archive/unpack.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/path.h"
#include "util/symbol.h"

#define DEBUG_DIR "/usr/lib/debug"

/* A folder that stands for "/" */
struct root {
	const char	*path;
	enum file_site	site;
	/* All files lie right in the folder. */
	bool		is_flat;
};

struct search {
	const struct binary_finder	*finder;
	const struct binary		*binary;
	struct binary_files		*files;
	/* The file that is looked for, the ID to go by if any, and the program that it is to fit */
	struct binary_file		**best;
	const struct build_id		*id;
	const struct binary_file	*program;
	/* The best file so far is unverified, and was taken for --no-strict-symbols. */
	bool				has_guess;
};

/* A kernel and a vdso have no debug file: perf takes their code and their names from one. */
static bool is_single_file(const struct binary *binary)
{
	return binary->kind == BINARY_KIND__KERNEL || binary->kind == BINARY_KIND__VDSO;
}

static bool is_better(const struct search *search, const struct binary_file *file)
{
	const struct binary_files *files = search->files;

	if (search->best == &files->debug)
		return binary_file__adds_debuginfo(file, files->program) &&
		       binary_file__better_debuginfo(file, files->debug);
	if (search->best == &files->alt)
		return !files->alt;
	return (file->has_code || is_single_file(search->binary) || !search->id) &&
	       binary_file__better_program(file, files->program);
}

/* Return whether no other file could hold more. */
static bool is_done(const struct search *search)
{
	const struct binary_file *best = *search->best;

	if (!best || search->has_guess)
		return false;
	return !search->id || search->best == &search->files->alt ||
	       (best->has_dwarf && best->nr_symbols &&
		(best->has_code || search->best == &search->files->debug));
}

static void note_objection(struct search *search, const struct binary_file *file,
			   struct binary_verdict verdict)
{
	struct binary_files *files = search->files;

	pr_debug("%s: %s\n", file->path, verdict.reason);
	/* What is only mapped as data, such as a database, gives no names and may change. */
	if (search->binary->kind == BINARY_KIND__PROGRAM && !file->is_elf)
		return;
	if (file->site == FILE_SITE__MAPPING || file->site == FILE_SITE__OTHER_PROCESS)
		return;
	if (!files->objection || (verdict.trust == BINARY_UNVERIFIED && !files->is_unverified)) {
		files->objection = verdict.reason;
		files->is_unverified = verdict.trust == BINARY_UNVERIFIED;
	}
}

/* Every candidate, from any place, passes here. Returns whether it is the best so far. */
static bool offer(struct search *search, const char *path, enum file_site site)
{
	struct binary binary = *search->binary;
	struct binary_verdict verdict;
	struct binary_file *file;
	struct stat st;
	bool is_taken;

	/* The cache often has a hard link of the program. */
	if (is_done(search) || stat(path, &st) ||
	    (!search->has_guess && binary_file__is(search->files->program, &st)))
		return false;
	file = binary_file__inspect(path, site);
	if (!file)
		return false;

	if (search->id)
		binary.identity.id = *search->id;
	verdict = binary__judge(&binary, search->finder->provenance, file, search->program);
	if (verdict.reason)
		note_objection(search, file, verdict);

	if (verdict.trust == BINARY_VERIFIED)
		is_taken = search->has_guess || is_better(search, file);
	else
		is_taken = binary_verdict__accepts(verdict) && !*search->best &&
			   is_better(search, file);
	if (!is_taken) {
		binary_file__delete(file);
		return false;
	}

	/* The cache vouches for the ID of a compressed module. */
	if (search->id && !file->bid.size)
		file->bid = *search->id;
	binary_file__delete(*search->best);
	*search->best = file;
	search->has_guess = verdict.trust != BINARY_VERIFIED;
	return true;
}

static __printf(3, 4) bool offer_below(struct search *search, const struct root *root,
				       const char *fmt, ...)
{
	char name[PATH_MAX], path[PATH_MAX];
	va_list args;

	va_start(args, fmt);
	vscnprintf(name, sizeof(name), fmt, args);
	va_end(args);
	path__join(path, sizeof(path), root->path, root->is_flat ? perf_basename(name) : name);
	return offer(search, path, root->site);
}

/* Write the folder of cache @nr to @path, or "" if it is not in use. False after the last. */
static bool get_cache(const struct binary_finder *finder, int nr, char path[PATH_MAX])
{
	*path = '\0';
	if (nr == 0 && finder->extra_cache)
		strlcpy(path, finder->extra_cache, PATH_MAX);
	else if (nr == 1 && *finder->bundle)
		path__join(path, PATH_MAX, finder->bundle, BUNDLE_CACHE);
	else if (nr == 2)
		strlcpy(path, buildid_dir, PATH_MAX);
	return nr <= 2;
}

static void offer_cached(struct search *search, const char *name)
{
	char cache[PATH_MAX], path[PATH_MAX];

	for (int i = 0; search->id && get_cache(search->finder, i, cache); i++) {
		if (*cache && build_id__cached_path(search->id, cache, name, path))
			offer(search, path, FILE_SITE__CACHE);
	}
}

bool binary_finder__find_cached(const struct binary_finder *finder, const char *folder,
				const struct build_id *id, const char *file, char path[PATH_MAX])
{
	struct build_id_names names;
	char cache[PATH_MAX];

	build_id__names(id, &names);
	for (int i = 0; id->size && get_cache(finder, i, cache); i++) {
		for (int j = 0; *cache && j < names.nr; j++) {
			scnprintf(path, PATH_MAX, "%s/%s/%s%s", cache, folder, names.name[j], file);
			if (!access(path, F_OK))
				return true;
		}
	}
	return false;
}

static void offer_download(struct search *search, enum download_kind kind, const char *what)
{
	struct binary_files *files = search->files;
	char *path;
	int err;

	if (!search->finder->asks_servers || !search->id || !download__has_servers())
		return;

	err = download(search->id, kind, &path);
	if (!err) {
		offer(search, path, FILE_SITE__SERVER);
		free(path);
	} else if (!files->download_err ||
		   (download__is_final(files->download_err) && err != -ENOENT)) {
		files->download_err = err;
		files->failed_download = what;
	}
}

void binary_finder__use_bundle(struct binary_finder *finder, const char *folder)
{
	char tarball[PATH_MAX];

	if (!folder__is_bundle(folder) || !realpath(folder, finder->bundle)) {
		*finder->bundle = '\0';
		return;
	}
	path__join(tarball, sizeof(tarball), finder->bundle, DATA_SYMBOLS_TARBALL);
	finder->bundle_is_only_a_cache = is_regular_file(tarball);
}

static bool has_bundle_root(const struct binary_finder *finder)
{
	return *finder->bundle && !finder->bundle_is_only_a_cache;
}

/* Return whether the user has named a folder, or a bundle, in place of this machine's files. */
static bool has_given_root(const struct binary_finder *finder)
{
	return symbol_conf.symfs[0] || has_bundle_root(finder);
}

#define MAX_ROOTS 3

/* List the folders that the user has named, and return their number. */
static int given_roots(const struct search *search, struct root roots[MAX_ROOTS])
{
	const char *guest = search->binary->guest_root;
	int nr = 0;

	if (guest && *guest)
		roots[nr++] = (struct root) { guest, FILE_SITE__GIVEN, false };
	if (symbol_conf.symfs[0])
		roots[nr++] = (struct root) { symbol_conf.symfs, FILE_SITE__GIVEN,
					      symbol_conf.symfs_layout_flat };
	if (has_bundle_root(search->finder))
		roots[nr++] = (struct root) { search->finder->bundle, FILE_SITE__GIVEN, false };
	return nr;
}

/* List the folders that a recorded path is looked for in, and return their number. */
static int all_roots(const struct search *search, struct root roots[MAX_ROOTS])
{
	const char *container = search->files->process_root;
	int nr = given_roots(search, roots);

	if (has_given_root(search->finder))
		return nr;

	/* With no ID to go by, what the process sees is the better candidate. */
	if (*container && !search->id)
		roots[nr++] = (struct root) { container, FILE_SITE__CONTAINER, false };
	roots[nr++] = (struct root) { "", FILE_SITE__PATH, false };
	if (*container && search->id)
		roots[nr++] = (struct root) { container, FILE_SITE__CONTAINER, false };
	return nr;
}

static bool has_verified(const struct search *search)
{
	return *search->best && !search->has_guess;
}

static bool offer_of_own_process(const char *name, const char *root __maybe_unused, void *search)
{
	offer(search, name, strstr(name, "/map_files/") ? FILE_SITE__MAPPING :
							   FILE_SITE__OTHER_PROCESS);
	return has_verified(search);
}

static bool offer_of_any_process(const char *name, const char *root, void *arg)
{
	struct search *search = arg;

	if (offer(search, name, FILE_SITE__OTHER_PROCESS))
		strlcpy(search->files->process_root, root, PROCESS_ROOT_SIZE);
	return has_verified(search);
}

static void search_processes(struct search *search)
{
	struct provenance *provenance = search->finder->provenance;
	const struct binary *binary = search->binary;

	if (has_verified(search) || has_given_root(search->finder) ||
	    binary->kind != BINARY_KIND__PROGRAM)
		return;
	if (!search->id && provenance && provenance__why_elsewhere(provenance))
		return;

	if (!running__visit_process(&binary->place, offer_of_own_process, search) &&
	    search->finder->asks_all_processes && (search->id || binary->identity.inode))
		running__visit_all(binary->place.path, offer_of_any_process, search);
}

static void search_path(struct search *search)
{
	const struct binary *binary = search->binary;
	struct root roots[MAX_ROOTS];
	int nr;

	/* A name such as [heap] is no path. Only perf's own tools give relative ones. */
	if (binary->place.path[0] != '/' && search->finder->provenance)
		return;
	if (process__has_own_root(binary->place.pid) &&
	    (search->id || binary__process_runs(binary, search->finder->provenance)))
		process__root(binary->place.pid, search->files->process_root);

	nr = all_roots(search, roots);
	for (int i = 0; i < nr; i++)
		offer_below(search, &roots[i], "%s", binary->place.path);
	search_processes(search);
}

static void search_vdso(struct search *search)
{
	const char *copy = search->binary->place.path;

	offer_cached(search, "vdso");
	if (search->id || !has_given_root(search->finder))
		offer(search, copy[0] == '/' || strcmp(copy, "[vdso]") ? copy : running__vdso(),
		      FILE_SITE__PATH);
}

/* Only a relative name is one below --symfs. */
static void offer_vmlinux(struct search *search, const char *name, enum file_site site)
{
	char joined[PATH_MAX], path[PATH_MAX];

	symbol__join_symfs(joined, name);
	if (name[0] == '/')
		offer(search, name, site);
	else if (realpath(joined, path))
		offer(search, path, symbol_conf.symfs[0] ? FILE_SITE__GIVEN : site);
}

static void search_vmlinux(struct search *search)
{
	const struct root bundle = { search->finder->bundle, FILE_SITE__GIVEN, false };
	const struct binary *binary = search->binary;

	/* An option has named a guest's vmlinux, and the kernel has been loaded from it. */
	if (binary->guest_root) {
		offer_vmlinux(search, binary->place.path, FILE_SITE__GIVEN);
	} else if (symbol_conf.vmlinux_name && !symbol_conf.ignore_vmlinux) {
		offer_vmlinux(search, symbol_conf.vmlinux_name, FILE_SITE__GIVEN);
		if (*search->best)
			return;
	}

	if (!symbol_conf.ignore_vmlinux_buildid)
		offer_cached(search, "elf");
	if (symbol_conf.ignore_vmlinux || binary->guest_root)
		return;

	if (has_bundle_root(search->finder)) {
		offer_below(search, &bundle, BUNDLE_VMLINUX);
		if (!search->id)
			return;
	}
	for (int i = 0; i < vmlinux_path__nr_entries; i++)
		offer_vmlinux(search, vmlinux_path[i], FILE_SITE__PATH);
}

bool kept_jit_map__path(const struct provenance *provenance, pid_t pid, char path[PATH_MAX])
{
	/* No two recordings of a host have started in the same nanosecond. */
	if (!provenance || !provenance->reference.date)
		return false;
	scnprintf(path, PATH_MAX, "%s/" CACHED_JIT_MAPS "/%" PRIu64 "-%" PRIu64 "/perf-%d.map",
		  buildid_dir, provenance->reference.date, provenance->reference.time, pid);
	return true;
}

/*
 * The map that perf record has kept lacks the code that came later, and so is the better
 * one. But a JVM writes its map only on request, which may come after the recording.
 */
static bool is_superseded(const struct binary_file *kept, const struct binary_file *live,
			  const struct provenance *provenance)
{
	if (timespec__ns(live->st.st_mtim) < timespec__ns(kept->st.st_ctim))
		return false;
	return !kept->st.st_size || (timespec__ns(kept->st.st_mtim) < provenance->reference.date &&
				     !binary_file__starts_with(live, kept));
}

static void prefer_kept_jit_map(struct search *search)
{
	struct provenance *provenance = search->finder->provenance;
	struct binary_files *files = search->files;
	struct binary_file *kept = NULL;
	char path[PATH_MAX];

	if (kept_jit_map__path(provenance, search->binary->place.pid, path))
		kept = binary_file__inspect(path, FILE_SITE__CACHE);
	if (kept && !(has_verified(search) && is_superseded(kept, files->program, provenance))) {
		binary_files__exit(files);
		search->has_guess = false;
		/* perf record keeps an empty map if the one in /tmp was an earlier process's. */
		if (kept->st.st_size)
			offer(search, path, FILE_SITE__CACHE);
	}
	binary_file__delete(kept);
}

static void search_jit_map(struct search *search)
{
	const struct binary *binary = search->binary;
	char root[PROCESS_ROOT_SIZE], path[PATH_MAX];
	pid_t pid = binary->place.pid;
	struct root roots[MAX_ROOTS];
	int nr = given_roots(search, roots);

	for (int i = 0; i < nr; i++)
		offer_below(search, &roots[i], "%s", binary->place.path);
	if (*search->best || has_bundle_root(search->finder))
		return;

	/* A runtime names its map after the pid that it has in its own namespace. */
	if (binary__process_runs(binary, search->finder->provenance)) {
		scnprintf(path, sizeof(path), "%s/tmp/perf-%d.map",
			  process__has_own_root(pid) ? process__root(pid, root) : "",
			  process__inner_pid(pid));
		offer(search, path, FILE_SITE__CONTAINER);
	}
	offer(search, binary->place.path, FILE_SITE__PATH);
	prefer_kept_jit_map(search);
}

static struct search search_for_program(const struct binary_finder *finder,
					const struct binary *binary, struct binary_files *files)
{
	return (struct search) {
		.finder	= finder,
		.binary	= binary,
		.files	= files,
		.best	= &files->program,
		.id	= binary->identity.id.size ? &binary->identity.id : NULL,
	};
}

/* What speaks against one candidate is of no interest once another has passed. */
static void end_search(struct search *search)
{
	if (has_verified(search)) {
		search->files->objection = NULL;
		search->files->is_unverified = false;
	}
}

void binary_finder__find_program(const struct binary_finder *finder, const struct binary *binary,
				 struct binary_files *files)
{
	struct search search = search_for_program(finder, binary, files);

	if (binary->kind == BINARY_KIND__JIT_MAP) {
		search_jit_map(&search);
	} else if (binary->kind == BINARY_KIND__KERNEL) {
		search_vmlinux(&search);
	} else if (binary->kind == BINARY_KIND__VDSO) {
		search_vdso(&search);
	} else {
		offer_cached(&search, "elf");
		search_path(&search);
	}

	if (!files->program && is_single_file(binary))
		offer_download(&search, DOWNLOAD_DEBUGINFO, "debuginfo");
	if (!files->program)
		offer_download(&search, DOWNLOAD_EXECUTABLE, "executable");
	end_search(&search);
}

void binary_finder__find_kallsyms(const struct binary_finder *finder, const struct binary *binary,
				  struct binary_files *files)
{
	const struct root bundle = { finder->bundle, FILE_SITE__GIVEN, false };
	const struct build_id *id = &binary->identity.id;
	struct binary unnamed = { .kind = BINARY_KIND__KERNEL };
	struct search search = search_for_program(finder, &unnamed, files);
	char path[PATH_MAX];

	/* A kallsyms file has no build ID, so only its place tells which kernel it describes. */
	if (!has_given_root(finder)) {
		if (!id->size)
			offer(&search, "/proc/kallsyms", FILE_SITE__PATH);
		else if (build_id__is_kernel_at(id, /*root_dir=*/NULL) &&
			 kallsyms__shows_addresses("/proc/kallsyms"))
			offer(&search, "/proc/kallsyms", FILE_SITE__GIVEN);
	}
	if (!id->size && has_bundle_root(finder))
		offer_below(&search, &bundle, BUNDLE_KALLSYMS);

	/* In old caches the entry is the file itself, and not a folder. */
	if (binary_finder__find_cached(finder, DSO__NAME_KALLSYMS, id, "/kallsyms", path) ||
	    binary_finder__find_cached(finder, DSO__NAME_KALLSYMS, id, "", path))
		offer(&search, path, FILE_SITE__CACHE);
	end_search(&search);
}

static void offer_by_id(struct search *search, const struct root *root)
{
	char path[PATH_MAX];

	if (!search->id)
		return;
	path__join(path, sizeof(path), root->path, DEBUG_DIR "/.build-id/");
	build_id__append_debug_file(search->id, path, sizeof(path));
	offer(search, path, root->site);
}

/* A file with the right build ID is safe to use, so a bundle may use this machine's too. */
static void offer_by_id_in_all(struct search *search, const struct root *roots, int nr)
{
	static const struct root here = { "", FILE_SITE__PATH, false };

	for (int i = 0; i < nr; i++)
		offer_by_id(search, &roots[i]);
	if (has_bundle_root(search->finder))
		offer_by_id(search, &here);
}

static int folder_len(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash - path : 0;
}

/* These are the places that gdb and the distributions use. */
static void offer_by_name(struct search *search, const struct root *root)
{
	const char *link = search->program ? search->program->debuglink : NULL;
	const char *path = search->binary->place.path;
	int dir = folder_len(path);

	if (link) {
		offer_below(search, root, "%.*s/%s", dir, path, link);
		offer_below(search, root, "%.*s/.debug/%s", dir, path, link);
		offer_below(search, root, DEBUG_DIR "%.*s/%s", dir, path, link);
	}
	offer_below(search, root, DEBUG_DIR "%s.debug", path);
	offer_below(search, root, DEBUG_DIR "%s", path);
	offer_below(search, root, "%.*s/.debug/%s", dir, path, perf_basename(path));
	if (strstarts(path, "/usr/lib/"))
		offer_below(search, root, DEBUG_DIR "%s", path + strlen("/usr"));
}

static void search_debug_file(struct search *search)
{
	const struct binary_files *files = search->files;
	const struct binary_file *program = files->program;
	struct root roots[MAX_ROOTS];
	int nr = all_roots(search, roots);

	if (program ? program->has_dwarf && program->nr_symbols : !search->id)
		return;

	offer_cached(search, "debug");
	offer_cached(search, "elf");
	offer_by_id_in_all(search, roots, nr);
	for (int i = 0; i < nr; i++) {
		offer_by_name(search, &roots[i]);
		/* The file at the path may itself be only a debug file. */
		if (!program)
			offer_below(search, &roots[i], "%s", search->binary->place.path);
	}
	if (program && program->debuglink)
		offer(search, program->debuglink, FILE_SITE__PATH);

	if (!files->debug || !files->debug->has_dwarf)
		offer_download(search, DOWNLOAD_DEBUGINFO, "debuginfo");
}

static void search_alt_file(struct search *search, const struct binary_file *user)
{
	static const struct root here = { "", FILE_SITE__PATH, false };
	const char *path = search->binary->place.path, *link = user->altlink;
	struct root roots[MAX_ROOTS];
	int nr = all_roots(search, roots);
	char real[PATH_MAX];

	offer_cached(search, "debug");
	/* That is where an older perf has put an alt file that it was given. */
	offer_cached(search, "elf");
	offer_by_id_in_all(search, roots, nr);

	for (int i = 0; i < nr; i++)
		offer_below(search, &roots[i], "%.*s/%s", link[0] == '/' ? 0 : folder_len(path),
			    path, link);
	/* A relative link starts from the file itself, and not from a link to it in .build-id. */
	if (strstarts(user->path, "/proc/") || !realpath(user->path, real))
		strlcpy(real, user->path, sizeof(real));
	offer_below(search, &here, "%.*s/%s", folder_len(real), real, link);

	if (!search->files->alt)
		offer_download(search, DOWNLOAD_DEBUGINFO, "dwz alt file");
}

const struct binary_file *binary_files__alt_user(const struct binary_files *files)
{
	if (files->debug && files->debug->altlink)
		return files->debug;
	return files->program && files->program->altlink ? files->program : NULL;
}

void binary_finder__find_debuginfo(const struct binary_finder *finder, const struct binary *binary,
				   struct binary_files *files)
{
	struct search search = search_for_program(finder, binary, files);
	const struct binary_file *program = files->program, *user;
	const struct binary_files before = *files;
	bool has_debug_file;

	if (binary->kind == BINARY_KIND__JIT_MAP)
		return;

	search.best = &files->debug;
	if (program && (program->bid.size || !search.id)) {
		search.program = program;
		search.id = program->bid.size ? &program->bid : NULL;
	}
	if (!is_single_file(binary))
		search_debug_file(&search);
	has_debug_file = has_verified(&search);

	user = binary_files__alt_user(files);
	if (user) {
		search = search_for_program(finder, binary, files);
		search.best = &files->alt;
		search.id = &user->alt_bid;
		search_alt_file(&search, user);
	}

	/* Warn of a rejected debug file only if the program has no ID and no other was found. */
	if (!program || program->bid.size || before.objection || has_debug_file) {
		files->objection = before.objection;
		files->is_unverified = before.is_unverified;
	}
}

struct binary_file *binary_finder__find_dwo(const struct binary_finder *finder,
					    const struct binary *binary,
					    const struct binary_files *files,
					    const struct split_unit *unit)
{
	const struct build_id id = split_unit__build_id(unit->id);
	const char *path = binary->place.path, *name = unit->name;
	struct binary_files found = {};
	struct search search = search_for_program(finder, binary, &found);
	int dir = folder_len(path), nr;
	struct root roots[MAX_ROOTS];

	strcpy(found.process_root, files->process_root);
	search.best = &found.alt;
	search.id = &id;
	offer_cached(&search, "debug");

	nr = all_roots(&search, roots);
	for (int i = 0; i < nr; i++) {
		offer_below(&search, &roots[i], "%s/%s", name[0] == '/' ? "" : unit->folder, name);
		/* The build may have been moved, or have hidden its folder. */
		offer_below(&search, &roots[i], "%.*s/%s", dir, path, name);
		offer_below(&search, &roots[i], "%.*s/%s", dir, path, perf_basename(name));
	}
	return found.alt;
}

struct binary_file *binary_finder__find_dwp(const struct binary_finder *finder,
					    const struct binary *binary,
					    const struct binary_files *files)
{
	struct binary_files copy = *files;
	struct search search = search_for_program(finder, binary, &copy);
	struct root roots[MAX_ROOTS];
	int nr = all_roots(&search, roots);
	char name[PATH_MAX], path[PATH_MAX];

	scnprintf(name, sizeof(name), "%.*s.dwp", (int)path__len_undeleted(binary->place.path),
		  binary->place.path);
	for (int i = 0; i < nr + !!files->debug; i++) {
		struct binary_file *file;

		if (i < nr)
			path__join(path, sizeof(path), roots[i].path,
				   roots[i].is_flat ? perf_basename(name) : name);
		else
			scnprintf(path, sizeof(path), "%s.dwp", files->debug->path);
		file = binary_file__inspect(path, FILE_SITE__PATH);
		if (file && file->is_dwarf_package)
			return file;
		binary_file__delete(file);
	}
	return NULL;
}

/*
 * GNU ld leaves the names of symbols out of a build ID, so two builds may share one.
 * Files of different sizes are taken for one build, stripped in different ways.
 */
static bool successor_shares_id(const struct binary_file *deleted, const char *path)
{
	size_t len = path__len_undeleted(path);
	struct binary_file *successor;
	char undeleted[PATH_MAX];
	bool shares;

	if (!path[len])
		return false;
	scnprintf(undeleted, sizeof(undeleted), "%.*s", (int)len, path);
	successor = binary_file__inspect(undeleted, FILE_SITE__PATH);
	shares = successor && successor->st.st_size == deleted->st.st_size &&
		 build_id__equal(&successor->bid, &deleted->bid) &&
		 !binary_file__starts_with(successor, deleted);
	binary_file__delete(successor);
	return shares;
}

bool binary_files__own_id(const struct binary_files *files, const struct binary *binary,
			  struct build_id *id)
{
	const struct binary_file *program = files->program;

	if (!program || !program->bid.size || successor_shares_id(program, binary->place.path))
		return false;
	*id = program->bid;
	return true;
}

/* Thousands of processes map the same libraries, so the last answers are remembered. */
bool mapping__read_build_id(const union perf_event *event, struct build_id *id)
{
	static __thread struct known_file {
		struct binary_identity	identity;
		u64			changed;
		struct build_id		id;
	} known[127];
	static const struct binary_finder live;
	char root[PROCESS_ROOT_SIZE], path[PATH_MAX];
	struct binary_files files = {};
	struct known_file *file;
	struct binary binary;
	struct stat st;
	u64 changed = 0;

	binary__init(&binary, event);
	if (!binary.identity.inode)
		return false;

	path__join(path, sizeof(path), process__root(binary.place.pid, root), binary.place.path);
	if (!stat(path, &st) && st.st_ino == binary.identity.inode)
		changed = timespec__ns(st.st_ctim);

	file = &known[binary.identity.inode % ARRAY_SIZE(known)];
	if (!changed || file->changed != changed ||
	    !binary_identity__equal(&file->identity, &binary.identity)) {
		*file = (struct known_file) { .identity = binary.identity, .changed = changed };
		binary_finder__find_program(&live, &binary, &files);
		if (!files.is_unverified)
			binary_files__own_id(&files, &binary, &file->id);
		binary_files__exit(&files);
	}
	*id = file->id;
	return id->size;
}

const struct binary_file *binary_files__with_lines(const struct binary_files *files)
{
	if (files->debug && files->debug->has_lines)
		return files->debug;
	return files->program && files->program->has_lines ? files->program : NULL;
}

const char *binary_files__lack(const struct binary_files *files)
{
	/* A debug file alone gives the names. */
	return files->program || files->debug ? NULL : files->objection ?: "not found";
}

void binary_files__exit(struct binary_files *files)
{
	binary_file__delete(files->program);
	binary_file__delete(files->debug);
	binary_file__delete(files->alt);
	*files = (struct binary_files) {};
}
