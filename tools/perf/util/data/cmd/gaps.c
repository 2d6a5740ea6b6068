// SPDX-License-Identifier: GPL-2.0
#include "gaps.h"

#include <string.h>
#include <linux/string.h>

#include "util/binaries/download.h"
#include "util/binaries/finder.h"
#include "util/binaries/warning.h"
#include "util/data/io/problem.h"
#include "util/data/io/text.h"
#include "util/data/session/needs.h"
#include "util/debug.h"
#include "util/dso.h"

#define TOLERATED_PERCENT	5.0
#define TOLERATED_STRAYS	10
/* A smaller share gets no line of its own, unless its file is missing. */
#define LISTED_PERCENT		0.5

enum gap {
	GAP__MISSING,
	GAP__UNVERIFIED,
	GAP__KERNEL,
	GAP__JIT,
	GAP__JITDUMP,
	GAP__STRIPPED,
	GAP__SYSTEM_LIBRARY,
	GAP__MAX,
};

static const char * const next_steps[GAP__MAX] = {
	[GAP__MISSING] =
	"For a missing file, use --symfs or 'perf data pack --debuginfod'. If it is deleted and\n"
	"gone before the recording ends, 'perf record --keep-binaries' keeps it.\n",
	[GAP__UNVERIFIED] =
	"For an unverified file, pass the recorded one as --symfs, or run 'perf --no-strict-symbols'.\n",
	[GAP__KERNEL] =
	"For the kernel, run this as root where it was recorded, or use --kallsyms or --vmlinux.\n",
	[GAP__JIT] =
	"For JIT code, run node with --perf-basic-prof, Python with -X perf, or a JVM with\n"
	"-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit; or use 'jcmd PID Compiler.perfmap'.\n",
	[GAP__JITDUMP] =
	"For JIT code, the recording has a jitdump: run 'perf data pack' or 'perf inject --jit'\n"
	"where that is, and read the result.\n",
	[GAP__STRIPPED] =
	"For a stripped file, install its debug file, add that with 'perf buildid-cache --add',\n"
	"or use 'perf data pack --debuginfod'.\n",
};

static bool is_system_library(const struct binary *binary)
{
	const char *path = binary->place.path;

	return binary->kind == BINARY_KIND__VDSO ||
	       ((strstarts(path, "/lib") || strstarts(path, "/usr/lib")) && strstr(path, ".so"));
}

static enum gap gap_of(const struct binary_need *need)
{
	const struct binary *binary = &need->binary;

	if (binary->kind == BINARY_KIND__KERNEL || binary->kind == BINARY_KIND__MODULE)
		return GAP__KERNEL;
	if (need->lack && dso__files(need->dso)->is_unverified)
		return GAP__UNVERIFIED;
	if (binary->kind == BINARY_KIND__JIT_MAP)
		return GAP__JIT;
	if (need->lack)
		return GAP__MISSING;
	return is_system_library(binary) ? GAP__SYSTEM_LIBRARY : GAP__STRIPPED;
}

static bool is_missing(const struct binary_need *need)
{
	return need->lack && need->is_required;
}

u64 binary_need__nr_addresses(const struct binary_need *need)
{
	return need->lack ? need->nr_samples : need->nr_unnamed;
}

u64 data_gaps__nr_addresses(const struct data_needs *needs)
{
	u64 nr = needs->nr_stray;

	for (size_t i = 0; i < needs->nr; i++)
		nr += binary_need__nr_addresses(needs->list[i]);
	return nr;
}

bool data_gaps__is_complete(const struct data_needs *needs)
{
	u64 nr = needs->nr_stray - min_t(u64, needs->nr_stray, TOLERATED_STRAYS);

	for (size_t i = 0; i < needs->nr; i++) {
		const struct binary_need *need = needs->list[i];

		if (is_missing(need))
			return false;
		if (!is_system_library(&need->binary))
			nr += need->nr_unnamed;
	}
	return data_needs__percent(needs, nr) <= TOLERATED_PERCENT;
}

static void print_cause(const struct binary_need *need, enum gap gap, FILE *out)
{
	const struct binary_files *files = dso__files(need->dso);

	if (need->lack)
		fprintf(out, "%s%s", need->lack, need->nr_samples ? "" : " (it is only a caller)");
	else if (gap == GAP__JIT)
		fputs("the JIT map has no line for this code", out);
	else
		fputs(gap == GAP__STRIPPED ? "it is stripped" : "it lacks its local symbols", out);

	if (!need->lack && files->objection)
		fprintf(out, ", and %s", files->objection);
	if (files->failed_download)
		fprintf(out, "; its %s: %s", files->failed_download,
			download__strerror(files->download_err));
	fputc('\n', out);
}

void data_gaps__print(const struct data_needs *needs, const char *input, FILE *out)
{
	u64 nr = data_gaps__nr_addresses(needs);
	bool has_gap[GAP__MAX] = {};
	unsigned int nr_rows = 0;

	if (data_gaps__is_complete(needs) &&
	    data_needs__percent(needs, nr - needs->nr_stray) <= TOLERATED_PERCENT)
		return;

	if (input)
		fprintf(out, "%s: ", data_input_name(input));
	fprintf(out, "%.1f%% of the samples will show as addresses:\n",
		data_needs__percent(needs, nr));
	for (size_t i = 0; i < needs->nr; i++) {
		const struct binary_need *need = needs->list[i];
		double percent = data_needs__percent(needs, binary_need__nr_addresses(need));
		enum gap gap;

		if (!is_missing(need) && percent < LISTED_PERCENT)
			continue;
		gap = gap_of(need);
		has_gap[gap == GAP__SYSTEM_LIBRARY ? GAP__STRIPPED : gap] = true;
		if (++nr_rows > MAX_LISTED_FILES && verbose <= 0)
			continue;

		fprintf(out, "%7.1f%%  ", percent);
		data_fputs(need->binary.place.path, out);
		fputs(": ", out);
		print_cause(need, gap, out);
	}
	if (nr_rows > MAX_LISTED_FILES && verbose <= 0)
		fprintf(out, "  and %u more, which -v lists\n", nr_rows - MAX_LISTED_FILES);
	if (data_needs__percent(needs, needs->nr_stray) >= LISTED_PERCENT)
		fprintf(out, "%7.1f%%  in no code that the recording has a mapping for\n",
			data_needs__percent(needs, needs->nr_stray));

	if (has_gap[GAP__JIT] && needs->has_jitdump) {
		has_gap[GAP__JIT] = false;
		has_gap[GAP__JITDUMP] = true;
	}
	for (int gap = 0; gap < GAP__MAX; gap++) {
		if (has_gap[gap])
			fputs(next_steps[gap], out);
	}
}
