// SPDX-License-Identifier: GPL-2.0
#include "check-symbols.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <linux/string.h>

#include "gaps.h"
#include "print.h"
#include "util/binaries/finder.h"
#include "util/binaries/go.h"
#include "util/binaries/split-dwarf.h"
#include "util/data/session/needs.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/symbol.h"

enum status {
	STATUS_FOUND,
	STATUS_UNVERIFIED,
	STATUS_MISSING,
};

static const char * const status_names[] = { "found", "unverified", "missing" };

/* What a reader on this machine would have for one need */
struct finding {
	enum status	status;
	/* Why it is not simply found, or NULL */
	const char	*reason;
	/* The file with its code or its names, and that with its lines if it is another */
	const char	*file, *debug_file;
	bool		names, unwind, lines;
	/* Why its DWARF can't all be read, or NULL */
	const char	*lines_reason;
};

static void look_at_files(struct dso *dso, struct finding *finding)
{
	const struct binary_file *program = dso__file(dso, BINARY_ROLE__CODE);
	const struct binary_file *lines = dso__file(dso, BINARY_ROLE__LINES);
	const struct binary_file *file = program ?: dso__file(dso, BINARY_ROLE__SYMBOLS);

	if (!file)
		return;
	finding->file = file->path;
	finding->lines_reason = dso__review_dwarf(dso, /*fn=*/NULL, /*arg=*/NULL);
	finding->lines = lines ? !finding->lines_reason : !!dso__pclntab(dso);
	finding->unwind = (file->has_code && file->has_eh_frame) ||
			  dso__file(dso, BINARY_ROLE__DEBUG_FRAME);
	if (lines && lines != file)
		finding->debug_file = lines->path;
}

static struct finding look_at(struct binary_need *need)
{
	struct finding finding = { .status = STATUS_FOUND };
	enum binary_kind kind = need->binary.kind;
	const struct binary_files *files;
	struct dso *dso = need->dso;

	/* The map of a need may be that of a child, which has inherited its code. */
	if (kind == BINARY_KIND__JIT_MAP)
		dso__load(dso, need->map);
	else
		map__load(need->map);
	finding.names = dso__has_symbols(dso) || dso__known(dso)->jit_overlaps;
	files = dso__files(dso);
	if (dso__is_kallsyms(dso) || dso__is_kcore(dso))
		finding.file = finding.names ? "kallsyms" : NULL;
	else
		look_at_files(dso, &finding);
	if (!finding.file && finding.names)
		finding.file = kind == BINARY_KIND__MODULE ? "kallsyms" : dso__long_name(dso);

	/* It is read from a temporary copy. */
	if (kind == BINARY_KIND__VDSO && files->program && files->program->site == FILE_SITE__PATH)
		finding.file = "the running kernel";

	if (!finding.file) {
		finding.status = STATUS_MISSING;
		finding.reason = need->lack = binary_files__lack(files) ?: "it has no names";
	}
	if (files->is_unverified) {
		finding.status = STATUS_UNVERIFIED;
		finding.reason = files->objection;
	}
	return finding;
}

/* The folder of an unpacked archive is gone by the time that a user reads its name. */
static const char *place_name(const struct binary_need *need, const char *file,
			      char name[PATH_MAX])
{
	struct machine *machine = container_of(dso__dsos(need->dso), struct machine, dsos);
	const char *bundle = machine__finder(machine)->bundle;

	if (!file || !*bundle || !strstarts(file, bundle))
		return file;
	snprintf(name, PATH_MAX, "bundle:%s", file + strlen(bundle));
	return name;
}

static void print_json(struct data_printer *printer, const struct data_needs *needs,
		       const struct binary_need *need, const char *id,
		       const struct finding *finding)
{
	char name[PATH_MAX];

	data_printer__open(printer, NULL, false);
	data_printer__string(printer, "path", need->binary.place.path);
	data_printer__string(printer, "build_id", id);
	data_printer__number(printer, "samples", need->nr_samples);
	printf(",\"percent\":%.2f", data_needs__percent(needs, need->nr_samples));
	data_printer__number(printer, "stacks", need->nr_stacks);
	data_printer__number(printer, "unnamed", binary_need__nr_addresses(need));
	data_printer__string(printer, "status", status_names[finding->status]);
	data_printer__string(printer, "reason", finding->reason);
	data_printer__string(printer, "file", place_name(need, finding->file, name));
	data_printer__string(printer, "debug_file", place_name(need, finding->debug_file, name));
	data_printer__bool(printer, "names", finding->names);
	data_printer__bool(printer, "unwind", finding->unwind);
	data_printer__bool(printer, "lines", finding->lines);
	data_printer__string(printer, "lines_reason", finding->lines_reason);
	data_printer__close(printer, false);
}

static void print_detail(const char *label, const char *text)
{
	if (!text)
		return;
	printf("%18s%-10s", "", label);
	data_fputs(text, stdout);
	putchar('\n');
}

static void print_text(const struct data_needs *needs, const struct binary_need *need,
		       const char *id, const struct finding *finding)
{
	char name[PATH_MAX];

	printf("%6.1f%% %7.1f%%  ", data_needs__percent(needs, need->nr_samples),
	       data_needs__percent(needs, need->nr_stacks));
	data_fputs(need->binary.place.path, stdout);
	putchar('\n');
	print_detail("ID:", id ?: "none");
	if (finding->reason)
		printf("%18s%s: %s\n", "", status_names[finding->status], finding->reason);
	if (!finding->file)
		return;

	print_detail("found:", place_name(need, finding->file, name));
	print_detail("debug:", place_name(need, finding->debug_file, name));
	printf("%18s%-10s%s", "", "gives:", finding->names ? "names" : "no names");
	if (finding->names && need->nr_unnamed)
		printf(" for %" PRIu64 " of its %" PRIu64 " samples",
		       need->nr_samples - need->nr_unnamed, need->nr_samples);
	printf(", %s, %s\n", finding->unwind ? "unwind tables" : "no unwind tables",
	       finding->lines ? "lines" : "no lines");
	print_detail("because:", finding->lines_reason);
}

/* Print each need, and return the worst status. */
static enum status print_needs(struct data_printer *printer, const struct data_needs *needs)
{
	enum status worst = STATUS_FOUND;

	/* A module takes its names from the kernel's kallsyms only if that is loaded first. */
	if (needs->kernel)
		map__load(needs->kernel->map);

	for (size_t i = 0; i < needs->nr; i++) {
		struct binary_need *need = needs->list[i];
		char text[SBUILD_ID_SIZE];
		struct finding finding;
		const char *id = NULL;

		if (!need->is_required)
			continue;
		finding = look_at(need);
		worst = max(worst, finding.status);
		if (need->binary.identity.id.size) {
			build_id__snprintf(&need->binary.identity.id, text, sizeof(text));
			id = text;
		}
		if (printer->json)
			print_json(printer, needs, need, id, &finding);
		else
			print_text(needs, need, id, &finding);
	}
	return worst;
}

static bool is_complete(const struct data_needs *needs, enum status worst)
{
	return worst == STATUS_FOUND && data_gaps__is_complete(needs);
}

int data_check_symbols(const char *path, bool json)
{
	const struct data_needs_options options = { .path = path, .count_stacks = true };
	struct data_printer printer;
	struct data_needs *needs;
	enum status worst;
	int status;

	/* The symbol loader's warnings would only repeat the table. */
	quiet = verbose <= 0;
	needs = data_needs__find(&options);
	if (!needs)
		return 2;

	if (!verbose)
		verbose = -1;
	data_printer__init(&printer, NULL, false, json);
	if (json) {
		data_printer__begin(&printer, 0);
		data_printer__string(&printer, "file", path);
		data_printer__number(&printer, "samples", needs->nr_samples);
		data_printer__open(&printer, "binaries", true);
		worst = print_needs(&printer, needs);
		data_printer__close(&printer, true);
		data_printer__string(&printer, "verdict", status_names[worst]);
		data_printer__number(&printer, "unnamed", data_gaps__nr_addresses(needs));
		data_printer__bool(&printer, "complete", is_complete(needs, worst));
		data_printer__end(&printer);
	} else {
		printf("Samples   Stacks  Binary\n");
		worst = print_needs(&printer, needs);
		printf("\n%" PRIu64 " samples; %s\n", needs->nr_samples,
		       is_complete(needs, worst) ? "every binary is here" :
		       "not all of them will have names that can be trusted");
		data_gaps__print(needs, /*input=*/NULL, stdout);
	}
	verbose = max(verbose, 0);

	status = !is_complete(needs, worst) || needs->is_damaged;
	data_needs__delete(needs);
	return data_print__flush() ? 2 : status;
}
