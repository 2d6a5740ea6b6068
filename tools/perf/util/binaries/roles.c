// SPDX-License-Identifier: GPL-2.0
#include "roles.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include <linux/zalloc.h>

#include "bundle.h"
#include "download.h"
#include "finder.h"
#include "jit-map.h"
#include "lookup.h"
#include "pclntab.h"
#include "provenance.h"
#include "util/dso.h"
#include "util/evsel.h"
#include "util/machine.h"
#include "util/namespaces.h"
#include "util/path.h"
#include "util/sample.h"
#include "util/shortage.h"
#include "util/symbol_conf.h"
#include "util/vdso.h"

const struct binary_finder *machine__finder(const struct machine *machine)
{
	static const struct binary_finder live;

	if (machine && machine->machines)
		machine = &machine->machines->host;
	return machine && machine->finder ? machine->finder : &live;
}

bool machine__is_running_kernel(struct machine *machine)
{
	struct provenance *provenance = machine__finder(machine)->provenance;

	return machine__is_host(machine) &&
	       (!provenance || provenance__is_running_kernel(provenance));
}

void machine__note_mapping(struct machine *machine, struct dso *dso, const union perf_event *event,
			   const struct perf_sample *sample)
{
	machine->user_changes++;
	mutex_lock(dso__lock(dso));
	binary__add_mapping(&dso__known(dso)->mapped, event, sample->time);
	if (sample->evsel && sample->evsel->core.attr.build_id)
		dso__known(dso)->id_was_asked_for = true;
	mutex_unlock(dso__lock(dso));
}

struct machine *dso__machine(struct dso *dso)
{
	return dso__dsos(dso) ? container_of(dso__dsos(dso), struct machine, dsos) : NULL;
}

struct binary dso__binary(struct dso *dso)
{
	const struct dso_binary *known = dso__known(dso);
	struct machine *machine = dso__machine(dso);
	struct binary binary = known->mapped;

	binary.place.path = dso__long_name(dso);
	if (dso__has_build_id(dso) && !known->id_is_local)
		binary.identity.id = *dso__bid(dso);
	/* perf probe names a process only to have its mounts used. */
	if (!binary.place.pid && dso__nsinfo(dso))
		binary.place.pid = nsinfo__pid(dso__nsinfo(dso));
	if (machine && !machine__is_host(machine))
		binary.guest_root = machine->root_dir;

	if (dso__is_vdso(dso))
		binary.kind = BINARY_KIND__VDSO;
	else if (dso__is_kmod(dso) || (dso__kernel(dso) && is_kernel_module(
				dso__long_name(dso), PERF_RECORD_MISC_CPUMODE_UNKNOWN)))
		binary.kind = BINARY_KIND__MODULE;
	else if (dso__kernel(dso))
		binary.kind = BINARY_KIND__KERNEL;
	else if (perf_pid_map_tid(binary.place.path, &binary.place.pid))
		binary.kind = BINARY_KIND__JIT_MAP;
	return binary;
}

/*
 * Leave @dso with only a build ID that is certain. If there is one that is merely
 * likely, put that into @guess, and return why it is in doubt.
 */
static const char *settle_build_id(struct dso *dso, struct build_id *guess)
{
	const struct build_id none = { .size = 0, };
	struct dso *lender;
	bool is_certain;

	/* The other file at its path may not have been mapped yet. */
	if (dso__known(dso)->id_is_contested && dso__header_build_id(dso) &&
	    dso__id(dso)->mmap2_valid) {
		*guess = *dso__bid(dso);
		dso__set_build_id(dso, &none);
		return "one of several binaries at its path";
	}

	/* The kernel may have failed to read the ID, but the file may also be one that has none. */
	if (dso__has_build_id(dso) || !dso__known(dso)->id_was_asked_for || !dso__dsos(dso))
		return NULL;
	lender = dsos__find_only_build_id(dso__dsos(dso), dso__long_name(dso));
	if (!lender)
		return NULL;

	*guess = *dso__bid(lender);
	is_certain = dso__known(lender)->id_is_in_table;
	dso__put(lender);
	if (!is_certain)
		return "another file at its path has a build ID";
	dso__set_build_id(dso, guess);
	return NULL;
}

static void find_files(struct dso *dso, struct binary_files *files)
{
	struct binary_finder finder = *machine__finder(dso__machine(dso));
	struct build_id id;
	const char *doubt = settle_build_id(dso, &id);
	struct binary binary = dso__binary(dso);

	/* A vmlinux is too large to download where a kallsyms may do. */
	finder.asks_servers &= binary.kind != BINARY_KIND__KERNEL;
	binary_finder__find_program(&finder, &binary, files);
	if (doubt && (!files->program || files->is_unverified)) {
		binary_files__exit(files);
		binary.identity.id = id;
		if (symbol_conf.guess_symbols)
			binary_finder__find_program(&finder, &binary, files);
		files->objection = doubt;
		files->is_unverified = true;
	}
	if (files->program || !doubt)
		binary_finder__find_debuginfo(&finder, &binary, files);

	if (!dso__has_build_id(dso) && binary_files__own_id(files, &binary, &id)) {
		dso__set_build_id(dso, &id);
		dso__known(dso)->id_is_local = true;
	}
}

static void forget_files(struct dso_binary *binary)
{
	if (binary->files)
		binary_files__exit(binary->files);
	zfree(&binary->files);
}

const struct binary_files *dso__files(struct dso *dso)
{
	static const struct binary_files none;
	struct dso_binary *known = dso__known(dso);

	if (known->files && !known->is_early)
		return known->files;

	forget_files(known);
	known->is_early = false;
	known->files = zalloc(sizeof(*known->files));
	if (!known->files) {
		shortage__note(ENOMEM, dso__long_name(dso));
		return &none;
	}
	find_files(dso, known->files);
	return known->files;
}

bool dso__identify(struct dso *dso)
{
	struct binary binary = dso__binary(dso);
	struct binary_files files = {};
	struct build_id id;

	if (dso__has_build_id(dso))
		return true;

	/* The ID of another file would pass its names off as verified. */
	binary_finder__find_program(machine__finder(dso__machine(dso)), &binary, &files);
	if (!files.is_unverified && binary_files__own_id(&files, &binary, &id))
		dso__set_build_id(dso, &id);
	binary_files__exit(&files);
	return dso__has_build_id(dso);
}

/* perf opens a program to see if it has 32 or 64 bits, whether or not it will have samples. */
static const struct binary_file *early_program(struct dso *dso)
{
	struct dso_binary *known = dso__known(dso);

	if (!known->files) {
		struct binary_finder finder = *machine__finder(dso__machine(dso));
		struct binary binary = dso__binary(dso);

		known->is_early = true;
		known->files = zalloc(sizeof(*known->files));
		finder.asks_all_processes = finder.asks_servers = false;
		if (known->files)
			binary_finder__find_program(&finder, &binary, known->files);
	}
	return known->files ? known->files->program : NULL;
}

/* Setting $DEBUGINFOD_URLS is how a user asks for DWARF that this machine lacks. */
static const struct binary_file *find_lines(struct dso *dso)
{
	const struct binary_files *files = dso__files(dso);
	struct dso_binary *known = dso__known(dso);

	if (files->program && !binary_files__with_lines(files) && !known->has_asked_servers &&
	    download__has_servers()) {
		struct binary_finder finder = *machine__finder(dso__machine(dso));
		struct binary binary = dso__binary(dso);

		known->has_asked_servers = true;
		finder.asks_servers = true;
		binary_finder__find_debuginfo(&finder, &binary, known->files);
	}
	return binary_files__with_lines(files);
}

const struct binary_file *dso__file(struct dso *dso, enum binary_role role)
{
	const struct binary_files *files;

	if (role == BINARY_ROLE__CODE)
		return early_program(dso);
	if (role == BINARY_ROLE__LINES)
		return find_lines(dso);

	files = dso__files(dso);
	if (role == BINARY_ROLE__ALT)
		return files->alt;
	if (role == BINARY_ROLE__SYMBOLS)
		return files->debug && (!files->program ||
					files->debug->nr_symbols >= files->program->nr_symbols) ?
		       files->debug : NULL;
	if (files->debug && files->debug->has_debug_frame)
		return files->debug;
	return files->program && files->program->has_debug_frame ? files->program : NULL;
}

const char *dso__file_path(struct dso *dso, enum binary_role role)
{
	const struct binary_file *file = dso__file(dso, role);

	return file ? file->path : NULL;
}

int dso__open_file(struct dso *dso, enum binary_role role)
{
	const struct binary_file *file = dso__file(dso, role);

	return file ? binary_file__open(file) : -ENOENT;
}

bool dso__bundled_names(struct dso *dso, char path[PATH_MAX])
{
	const char *bundle = machine__finder(dso__machine(dso))->bundle;
	const struct binary_files *files = dso__files(dso);
	char cache[PATH_MAX];

	if (files->program || !files->debug || !bundle__has(bundle, BUNDLE_NAMES_ONLY))
		return false;
	path__join(cache, sizeof(cache), bundle, BUNDLE_CACHE);
	return build_id__cached_path(dso__bid(dso), cache, "debug", path) &&
	       strcmp(path, files->debug->path);
}

char *dso__kallsyms_path(struct dso *dso)
{
	struct binary binary = dso__binary(dso);
	struct binary_files list = {}, *files;
	char *path = NULL;

	binary_finder__find_kallsyms(machine__finder(dso__machine(dso)), &binary, &list);
	if (list.program)
		path = strdup(list.program->path);

	/* The warning speaks of the kernel, whichever file was in question. */
	dso__files(dso);
	files = dso__known(dso)->files;
	if (files && !files->program) {
		files->objection = list.is_unverified ? list.objection : NULL;
		files->is_unverified = list.is_unverified;
	}
	binary_files__exit(&list);
	return path;
}

bool dso__bundled_sources(struct dso *dso, char folder[PATH_MAX])
{
	const char *bundle = machine__finder(dso__machine(dso))->bundle;
	const struct binary binary = dso__binary(dso);
	char name[PATH_MAX];

	bundle__sources_name(&binary.identity.id, binary.place.path, name);
	path__join(folder, PATH_MAX, bundle, name);
	return bundle__has(bundle, name);
}

void dso_binary__exit(struct dso_binary *binary)
{
	forget_files(binary);
	jit_overlaps__delete(binary->jit_overlaps);
	dso__put(binary->inherited);
#ifdef HAVE_LIBELF_SUPPORT
	pclntab__delete(binary->pclntab);
#endif
}
