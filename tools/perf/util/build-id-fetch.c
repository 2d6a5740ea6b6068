// SPDX-License-Identifier: GPL-2.0
#include "build-id-fetch.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <linux/err.h>
#include <linux/kernel.h>

#include "build-id-lookup.h"
#include "build-id-scan.h"
#include "data.h"
#include "debug.h"
#include "dso.h"
#include "path.h"
#include "session.h"
#include "symbol.h"
#include "vdso.h"

struct fetch {
	struct machine	*host;
	struct dso	**dsos;		/* one for each ID */
	int		nr;
	bool		have_server;
};

static int fetch__want(struct dso *dso, struct machine *machine __maybe_unused, void *priv)
{
	struct fetch *fetch = priv;
	struct dso **dsos;

	if (!dso__has_build_id(dso))
		return 0;
	for (int i = 0; i < fetch->nr; i++) {
		if (dso__build_id_equal(fetch->dsos[i], dso__bid(dso)))
			return 0;
	}

	dsos = realloc(fetch->dsos, (fetch->nr + 1) * sizeof(*dsos));
	if (!dsos)
		return -ENOMEM;
	fetch->dsos = dsos;
	fetch->dsos[fetch->nr++] = dso__get(dso);
	return 0;
}

static bool dso__is_kernel_image(struct dso *dso)
{
	return dso__kernel(dso) &&
	       !is_kernel_module(dso__long_name(dso), PERF_RECORD_MISC_CPUMODE_UNKNOWN);
}

/*
 * The directory that the entry gets below the cache. The recorded name must not
 * lead out of the cache, and an entry that exists stays where its link points.
 */
static void entry_name(struct dso *dso, const char *sbuild_id, char *buf, size_t size)
{
	char *existing = build_id_cache__origname(sbuild_id);
	const char *name = existing ?: dso__long_name(dso);

	scnprintf(buf, size, "%s%s/", name[0] == '/' ? "" : "/", name);
	if (strstr(buf, "/../"))
		scnprintf(buf, size, "/[unknown]/");
	buf[strlen(buf) - 1] = '\0';
	free(existing);
}

/* Also looks for the debuginfo of @file. The entry is named after the file's own ID. */
static int store(struct dso *dso, const char *file)
{
	char sbuild_id[SBUILD_ID_SIZE], name[PATH_MAX];

	if (filename__snprintf_build_id(file, sbuild_id, sizeof(sbuild_id)) <= 0)
		return -EBADMSG;

	entry_name(dso, sbuild_id, name, sizeof(name));
	if (__build_id_cache__add_s(sbuild_id, file, /*nsi=*/NULL, /*is_kallsyms=*/false,
				    dso__is_vdso(dso), name, /*root_dir=*/NULL))
		return -errno ?: -EIO;
	return 0;
}

static bool find_cached(struct dso *dso, bool is_debug, char *path, size_t size)
{
	return __dso__build_id_filename(dso, path, size, is_debug, /*is_kallsyms=*/false) &&
	       filename__has_build_id(path, dso__bid(dso));
}

static int download(struct fetch *fetch, struct dso *dso)
{
	char *file = NULL;
	int err;

	if (!fetch->have_server)
		return -ENOENT;

	/* perf reads one file for a kernel or a vdso, so that one needs the symbols. */
	if (dso__is_kernel_image(dso) || dso__is_vdso(dso))
		file = build_id__download(dso__bid(dso), /*debuginfo=*/true);
	if (!file)
		file = build_id__download(dso__bid(dso), /*debuginfo=*/false);
	if (!file)
		return -errno;

	err = store(dso, file);
	free(file);
	return err;
}

/* A server may have only the debuginfo, which is enough for names and lines. */
static bool download_debuginfo(struct fetch *fetch, struct dso *dso)
{
	char *file = fetch->have_server ? build_id__download(dso__bid(dso), true) : NULL;
	char cached[PATH_MAX];
	bool stored = file && !store(dso, file);

	free(file);
	/* It was stored as the executable too; leave that place for the real one. */
	return stored && find_cached(dso, /*is_debug=*/false, cached, sizeof(cached)) &&
	       !unlink(cached);
}

/* A kernel's functions can be named without its vmlinux. */
static bool cache_kallsyms(struct dso *dso)
{
	char sbuild_id[SBUILD_ID_SIZE];

	return build_id_cache__find(dso__bid(dso), "kallsyms", sbuild_id) ||
	       !build_id_cache__add_s(sbuild_id, DSO__NAME_KALLSYMS, /*nsi=*/NULL,
				      /*is_kallsyms=*/true, /*is_vdso=*/false);
}

/* Returns 0, and in @how where the binary came from, or a negative error. */
static int fetch__one(struct fetch *fetch, struct dso *dso, const char **how)
{
	char cached[PATH_MAX], debug[PATH_MAX];
	const char *local;
	int err;

	if (find_cached(dso, /*is_debug=*/false, cached, sizeof(cached))) {
		*how = "already cached";
		if (!fetch->have_server || dso__is_kernel_image(dso) || dso__is_vdso(dso) ||
		    find_cached(dso, /*is_debug=*/true, debug, sizeof(debug)) ||
		    strcmp(perf_basename(cached), "elf"))
			return 0;
		/* The server may have the symbols that the binary was stripped of. */
		return store(dso, cached);
	}

	local = dso__is_vdso(dso) ? machine__copy_running_vdso(fetch->host) : dso__long_name(dso);
	if (local && filename__has_build_id(local, dso__bid(dso))) {
		*how = "found on this machine";
		return store(dso, local);
	}

	*how = "downloaded";
	err = download(fetch, dso);
	if (!err)
		return 0;

	if (dso__is_kernel_image(dso)) {
		*how = "kallsyms only";
		return cache_kallsyms(dso) ? 0 : err;
	}

	*how = "debuginfo only";
	if (err == -ENOENT && (find_cached(dso, /*is_debug=*/true, debug, sizeof(debug)) ||
			       download_debuginfo(fetch, dso)))
		return 0;
	return err;
}

static void fprintf_binary(FILE *fp, struct dso *dso)
{
	char sbuild_id[SBUILD_ID_SIZE];

	build_id__snprintf(dso__bid(dso), sbuild_id, sizeof(sbuild_id));
	fprintf(fp, "%-40s ", sbuild_id);
	for (const unsigned char *c = (const unsigned char *)dso__long_name(dso); *c; c++)
		fputc(*c < ' ' || *c == 0x7f ? '?' : *c, fp);
}

static int fetch__all(struct fetch *fetch, FILE *missing)
{
	char sbuf[STRERR_BUFSIZE];
	int nr_missing = 0;

	for (int i = 0; i < fetch->nr; i++) {
		struct dso *dso = fetch->dsos[i];
		const char *how;
		int err = fetch__one(fetch, dso, &how);

		if (err)
			how = err == -ENOENT ? "not found" : str_error_r(-err, sbuf, sizeof(sbuf));
		fprintf(stderr, "[%d/%d] ", i + 1, fetch->nr);
		fprintf_binary(stderr, dso);
		fprintf(stderr, ": %s\n", how);

		/* Gather the missing ones at the front. */
		if (err) {
			fetch->dsos[i] = fetch->dsos[nr_missing];
			fetch->dsos[nr_missing++] = dso;
		}
	}

	if (!fetch->nr)
		pr_warning("The recording has no build IDs; 'perf inject -b' can add them.\n");
	if (nr_missing && !fetch->have_server)
		pr_warning("No debuginfod server was asked: use --debuginfod[=URLs], or set buildid-cache.debuginfod.\n");
	if (nr_missing)
		pr_warning("Missing %d of %d binaries:\n", nr_missing, fetch->nr);

	for (int i = 0; i < nr_missing; i++) {
		fprintf_binary(missing, fetch->dsos[i]);
		fputc('\n', missing);
	}
	return nr_missing;
}

int build_id_cache__fetch(const char *path, bool force, FILE *missing)
{
	struct perf_data data = { .path = path, .mode = PERF_DATA_MODE_READ, .force = force, };
	const char *urls = getenv("DEBUGINFOD_URLS");
	struct fetch fetch = { .have_server = urls && *urls, };
	struct perf_session *session;
	struct perf_tool tool;
	int read_err, ret;

	session = build_id_scan__open(&data, &tool);
	if (IS_ERR(session))
		return PTR_ERR(session);
	fetch.host = &session->machines.host;

	/* Samples name no files. What a damaged recording does name is still fetched. */
	tool.sample = process_event_sample_stub;
	read_err = perf_session__process_events(session);

	/* Have the client library show how far a long download is. */
	if (isatty(STDERR_FILENO))
		setenv("DEBUGINFOD_PROGRESS", "1", /*overwrite=*/0);

	ret = __perf_session__cache_build_ids(session, fetch__want, &fetch);
	if (ret)
		pr_err("Cannot use the cache %s: %m\n", buildid_dir);
	else
		ret = fetch__all(&fetch, missing);

	for (int i = 0; i < fetch.nr; i++)
		dso__put(fetch.dsos[i]);
	free(fetch.dsos);
	perf_session__delete(session);
	return read_err ?: ret;
}
