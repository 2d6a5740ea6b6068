// SPDX-License-Identifier: GPL-2.0
#include "warning.h"

#include <stdlib.h>

#include "finder.h"
#include "util/data/io/text.h"
#include "util/debug.h"
#include "util/dso.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/symbol_conf.h"
#include "util/vdso.h"

void unverified_list__add(struct unverified_list *list, const char *name, const char *reason)
{
	if (!list->nr++)
		list->lines = open_memstream(&list->text, &list->size);
	if (!list->lines || (list->nr > MAX_LISTED_FILES && verbose <= 0))
		return;

	fputs("  ", list->lines);
	data_fputs(name, list->lines);
	fprintf(list->lines, " (%s)\n", reason);
}

void unverified_list__warn(struct unverified_list *list, const char *heading, const char *advice)
{
	if (!list->lines)
		return;

	if (list->nr > MAX_LISTED_FILES && verbose <= 0)
		fprintf(list->lines, "  and %u more, which -v lists\n",
			list->nr - MAX_LISTED_FILES);
	if (!fclose(list->lines))
		ui__warning("%s%s%s", heading, list->text, advice);
	free(list->text);
}

static int list_unverified(struct dso *dso, void *list)
{
	struct dso_binary *known = dso__known(dso);
	const struct binary_files *files = known->files;

	if (!files || !files->objection || !dso__loaded(dso) || known->is_warned_of)
		return 0;
	/* With a recorded build ID, another file at the path is normal and needs no warning. */
	if (!files->is_unverified && (symbol_conf.guess_symbols || dso__has_build_id(dso) ||
				      dso__kernel(dso) || dso__is_vdso(dso)))
		return 0;

	known->is_warned_of = true;
	unverified_list__add(list, dso__is_vdso(dso) ? dso__short_name(dso) : dso__long_name(dso),
			     files->objection);
	return 0;
}

void machine__warn_unverified(struct machine *machine)
{
	struct unverified_list list = {};

	if (!machine__finder(machine)->provenance)
		return;

	dsos__for_each_dso(&machine->dsos, list_unverified, &list);
	if (symbol_conf.guess_symbols)
		unverified_list__warn(&list,
				      "Names from these files are unverified, and may be wrong:\n",
				      "Pass the recorded files as --symfs, or run 'perf --strict-symbols' to see addresses.\n");
	else
		unverified_list__warn(&list,
				      "These files have no recorded build ID and are unverified, so they give no names:\n",
				      "Pass the recorded files as --symfs, or run 'perf --no-strict-symbols' to take these.\n");
}

void machine__warn_other_kernel(struct machine *machine)
{
	struct map *map = machine__kernel_map(machine);
	struct dso *kernel = map ? map__dso(map) : NULL;
	char sbuild_id[SBUILD_ID_SIZE];
	static bool checked;

	if (checked || !kernel || !dso__loaded(kernel) || dso__has_symbols(kernel))
		return;
	checked = true;
	if (machine__is_running_kernel(machine))
		return;

	if (dso__has_build_id(kernel)) {
		build_id__snprintf(dso__bid(kernel), sbuild_id, sizeof(sbuild_id));
		pr_warning("No kallsyms or vmlinux with build-id %s was found, and the running kernel is another one.\n",
			   sbuild_id);
	} else {
		pr_warning("The recording has no kernel build-id, and is not of the running kernel.\n");
	}
	pr_warning("Kernel samples are shown as addresses. Use --vmlinux or --kallsyms to name them.\n");
}
