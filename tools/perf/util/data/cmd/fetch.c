// SPDX-License-Identifier: GPL-2.0
#include "fetch.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <linux/kernel.h>

#include "util/binaries/cache.h"
#include "util/binaries/download.h"
#include "util/binaries/finder.h"
#include "util/data.h"
#include "util/data/io/text.h"
#include "util/data/session/scan.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/session.h"
#include "util/symbol.h"

struct fetch {
	struct binary_finder finder;
	struct dso	**dsos;		/* one for each ID */
	int		nr;
	/* How many were cached without a file that a server failed to send. */
	int		nr_incomplete;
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

static const char *where_found(const struct binary_file *program)
{
	if (!program)
		return "debuginfo only";
	if (program->site == FILE_SITE__CACHE)
		return "already cached";
	if (program->site == FILE_SITE__SERVER)
		return "downloaded";
	return program->site == FILE_SITE__PATH ? "found on this machine" :
						  "found through a running process";
}

/* A kernel's functions can be named without its vmlinux. */
static int cache_kallsyms(const struct build_id *bid)
{
	if (binary_cache__has_kallsyms(bid))
		return 0;
	if (!build_id__is_kernel_at(bid, /*root_dir=*/NULL))
		return -ENOENT;
	return binary_cache__store_kallsyms(buildid_dir, bid, "/proc/kallsyms");
}

/* Say which of the files that belong to a cached binary were not to be had, and why. */
static void fetch__describe_gaps(struct fetch *fetch, const struct binary_files *files)
{
	if (files->download_err && files->download_err != -ENOENT)
		fprintf(stderr, ", but its %s failed: %s", files->failed_download,
			download__strerror(files->download_err));
	else if (binary_files__alt_user(files) && !files->alt)
		fprintf(stderr, ", without its dwz alt file");
	else if (files->download_err && files->program)
		fprintf(stderr, ", without debuginfo");
	fetch->nr_incomplete += !download__is_final(files->download_err);
}

/* Print the outcome, and return whether the cache has @dso now. */
static bool fetch__one(struct fetch *fetch, struct dso *dso)
{
	struct binary binary = dso__binary(dso);
	char *resolved = realpath(binary.place.path, NULL);
	enum binary_cache_flags flags = BINARY_CACHE_SHARE;
	struct binary_files files = {};
	int err = -ENOENT;

	binary_finder__find_program(&fetch->finder, &binary, &files);
	binary_finder__find_debuginfo(&fetch->finder, &binary, &files);

	if (binary.kind == BINARY_KIND__VDSO)
		flags |= BINARY_CACHE_VDSO;
	if (!binary_files__lack(&files))
		err = binary_cache__store(buildid_dir, resolved ?: binary.place.path, &files,
					  flags);
	else if (binary.kind == BINARY_KIND__KERNEL)
		err = cache_kallsyms(&binary.identity.id);

	if (!err) {
		fputs(binary_files__lack(&files) ? "kallsyms only" : where_found(files.program),
		      stderr);
		fetch__describe_gaps(fetch, &files);
	} else if (err == -ENOENT && binary_files__lack(&files)) {
		fprintf(stderr, "not found%s%s", files.download_err ? ": " : "",
			files.download_err ? download__strerror(files.download_err) : "");
	} else if (err == -EPERM && binary_files__lack(&files)) {
		fputs("/proc/kallsyms shows this user no addresses; fetch as root", stderr);
	} else {
		fprintf(stderr, "cannot write to %s: %s", buildid_dir, strerror(-err));
	}

	binary_files__exit(&files);
	free(resolved);
	return !err;
}

static void fprintf_binary(FILE *fp, struct dso *dso)
{
	char sbuild_id[SBUILD_ID_SIZE];

	build_id__snprintf(dso__bid(dso), sbuild_id, sizeof(sbuild_id));
	fprintf(fp, "%-40s ", sbuild_id);
	data_fputs(dso__long_name(dso), fp);
}

static int fetch__all(struct fetch *fetch, FILE *missing)
{
	int nr_missing = 0;

	for (int i = 0; i < fetch->nr; i++) {
		struct dso *dso = fetch->dsos[i];
		bool cached;

		fprintf(stderr, "[%d/%d] ", i + 1, fetch->nr);
		fprintf_binary(stderr, dso);
		fputs(": ", stderr);
		cached = fetch__one(fetch, dso);
		fputc('\n', stderr);

		/* Gather the missing ones at the front. */
		if (!cached) {
			fetch->dsos[i] = fetch->dsos[nr_missing];
			fetch->dsos[nr_missing++] = dso;
		}
	}

	if (!fetch->nr)
		pr_warning("The recording has no build IDs; 'perf inject -b' can add them.\n");
	if (nr_missing && !download__has_servers())
		pr_warning("No debuginfod server was asked: use --debuginfod[=URLs], or set buildid-cache.debuginfod.\n");
	if (fetch->nr_incomplete)
		pr_warning("A download failed for %d of the cached binaries; fetch again.\n",
			   fetch->nr_incomplete);
	if (nr_missing)
		pr_warning("Missing %d of %d binaries:\n", nr_missing, fetch->nr);

	for (int i = 0; i < nr_missing; i++) {
		fprintf_binary(missing, fetch->dsos[i]);
		fputc('\n', missing);
	}
	return nr_missing + fetch->nr_incomplete;
}

int build_id_cache__fetch(const char *path, bool force, FILE *missing)
{
	struct perf_data data = { .path = path, .mode = PERF_DATA_MODE_READ, .force = force, };
	struct fetch fetch = { .nr = 0, };
	struct binary_scan scan = {};
	int read_err, ret = binary_scan__open(&scan, &data);

	if (ret) {
		binary_scan__close(&scan);
		return ret;
	}

	/* Samples name no files. What a damaged recording does name is still fetched. */
	scan.tool.sample = process_event_sample_stub;
	read_err = perf_session__process_events(scan.session);

	/* This fills the user's cache, even if the recording comes with one. */
	fetch.finder.provenance = scan.session->machines.host.finder->provenance;
	fetch.finder.asks_all_processes = true;
	fetch.finder.asks_servers = true;
	download__forget_misses();

	ret = __perf_session__cache_build_ids(scan.session, fetch__want, &fetch);
	if (ret)
		pr_err("Cannot use the cache %s: %m\n", buildid_dir);
	else
		ret = fetch__all(&fetch, missing);

	for (int i = 0; i < fetch.nr; i++)
		dso__put(fetch.dsos[i]);
	free(fetch.dsos);
	binary_scan__close(&scan);
	return read_err ?: ret;
}
