// SPDX-License-Identifier: GPL-2.0
#include "needs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "scan.h"
#include "util/binaries/finder.h"
#include "util/binaries/jit-map.h"
#include "util/binaries/jit-memory.h"
#include "util/data.h"
#include "util/data/io/problem.h"
#include "util/data/stage/table.h"
#include "util/dso.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/sample.h"
#include "util/session.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "util/vdso.h"

struct counted_need {
	struct binary_need	need;
	/* The number of the last sample that had it on its stack */
	u64			last_sample;
};

struct census {
	struct data_needs			needs;
	const struct data_needs_options		*options;
	struct binary_scan			scan;
	struct perf_data			data;
	/* From a dso to its struct counted_need */
	struct data_table			by_dso;
	/* A set of the symbols that are in some need's list of functions */
	struct data_table			functions;
	bool					has_aux_data;
	int					err;
};

/* A BPF program and the like are named by the recording itself, and [heap] is no file. */
static bool has_file(struct dso *dso)
{
	const char *name = dso__long_name(dso);

	if (dso__kernel(dso))
		return dso__binary_type(dso) == DSO_BINARY_TYPE__KALLSYMS ||
		       dso__is_object_file(dso);
	return dso__is_vdso(dso) ||
	       (name[0] == '/' && !is_anon_memory(name) && !is_no_dso_memory(name));
}

static struct counted_need *findnew_need(struct census *census, struct dso *dso, struct map *map)
{
	struct counted_need *counted = data_table__find(&census->by_dso,
							(uintptr_t)RC_CHK_ACCESS(dso), 0);
	struct binary_need *need;
	char *path;

	if (counted || !has_file(dso))
		return counted;

	path = strdup(dso__is_vdso(dso) ? dso__short_name(dso) : dso__long_name(dso));
	counted = path ? data_table__get(&census->by_dso, (uintptr_t)RC_CHK_ACCESS(dso), 0) : NULL;
	if (!counted) {
		free(path);
		census->err = -ENOMEM;
		return NULL;
	}

	need = &counted->need;
	need->binary = dso__binary(dso);
	need->binary.place.path = path;
	need->dso = dso__get(dso);
	need->map = map__get(map);
	return counted;
}

static struct counted_need *findnew_kernel(struct census *census)
{
	struct map *map = machine__kernel_map(&census->scan.session->machines.host);
	struct counted_need *counted = map ? findnew_need(census, map__dso(map), map) : NULL;

	census->needs.kernel = counted ? &counted->need : NULL;
	return counted;
}

/* A forked child need not have a JIT map of its own, nor its parent one if the child has. */
static struct counted_need *need_of_inherited(struct census *census, struct map *map)
{
	struct counted_need *first = NULL;
	struct dso *dso = map__dso(map), *parent;

	for (; dso; dso = parent) {
		parent = dso__inherited_jit_map(dso);
		if (dso__files(dso)->program || (!parent && !first)) {
			struct counted_need *counted = findnew_need(census, dso, map);

			first = first ?: counted;
		}
	}
	return first;
}

static struct counted_need *need_of(struct census *census, struct map *map)
{
	struct dso *dso = map__dso(map);

	if (dso__known(dso)->inherited)
		return need_of_inherited(census, map);
	if (!dso__kernel(dso) || !has_file(dso))
		return findnew_need(census, dso, map);

	/* The kernel's kallsyms names a module whose file is lacking. */
	if (dso__is_kmod(dso)) {
		findnew_kernel(census);
		return findnew_need(census, dso, map);
	}
	return findnew_kernel(census);
}

static void require(struct census *census, struct counted_need *counted)
{
	if (counted->last_sample == census->needs.nr_samples)
		return;
	counted->last_sample = census->needs.nr_samples;
	counted->need.is_required = true;
	counted->need.nr_stacks++;
}

static void hit_map(struct map_hits *hits, struct map *map, enum address_use use)
{
	struct counted_need *counted;

	/* A frame in memory that can't be run is only a frame pointer that went astray. */
	if (use == ADDRESS_USE__FRAME && !dso__kernel(map__dso(map)) &&
	    !(map__prot(map) & PROT_EXEC))
		return;
	counted = need_of(hits->arg, map);
	if (counted && use != ADDRESS_USE__DATA)
		require(hits->arg, counted);
}

static void list_function(struct census *census, struct binary_need *need, struct map *map, u64 ip)
{
	struct symbol *sym = map__find_symbol(map, map__map_ip(map, ip));
	int is_new = sym ? data_table__add(&census->functions, (uintptr_t)sym, 0) : 0;

	if (is_new < 0 || (is_new && strbuf_add(&need->functions, &sym, sizeof(sym))))
		census->err = -ENOMEM;
}

static void count_own_address(struct census *census, struct perf_sample *sample,
			      struct machine *machine)
{
	bool in_kernel = sample->cpumode == PERF_RECORD_MISC_KERNEL;
	struct thread *thread = machine__findnew_thread(machine, sample->pid, sample->tid);
	struct counted_need *counted = NULL;
	struct map *map = NULL;

	if (in_kernel)
		map = machine__kernel_map_at(machine, sample->ip);
	else if (thread)
		map = maps__find(thread__maps(thread), sample->ip);
	if (map && map__dso(map))
		counted = need_of(census, map);

	if (counted) {
		require(census, counted);
		counted->need.nr_samples++;
		if (census->options->list_functions)
			list_function(census, &counted->need, map, sample->ip);
		if (!in_kernel) {
			struct symbol *sym = map__find_symbol(map, map__map_ip(map, sample->ip));

			counted->need.nr_unnamed += !sym;
			machine__count_reused_code(machine, sym);
		}
	} else if (!map || !in_kernel) {
		census->needs.nr_stray++;
	}
	map__put(map);
	thread__put(thread);
}

static int process_sample(const struct perf_tool *tool, union perf_event *event,
			  struct perf_sample *sample, struct machine *machine)
{
	struct census *census = container_of(tool, struct census, scan.tool);
	int err;

	census->needs.nr_samples++;
	if (!machine__is_host(machine))
		return 0;

	err = map_hits__sample(census->scan.hits, event, sample, machine);
	if (sample->ip && (sample->cpumode == PERF_RECORD_MISC_KERNEL ||
			   sample->cpumode == PERF_RECORD_MISC_USER))
		count_own_address(census, sample, machine);
	census->err = census->err ?: err;
	return census->err;
}

static int process_auxtrace_info(const struct perf_tool *tool,
				 struct perf_session *session __maybe_unused,
				 union perf_event *event __maybe_unused)
{
	container_of(tool, struct census, scan.tool)->has_aux_data = true;
	return 0;
}

static int want_dso(struct dso *dso, struct machine *machine __maybe_unused, void *census)
{
	if (dso__known(dso)->mapped.place.end || dso__is_kmod(dso))
		findnew_need(census, dso, /*map=*/NULL);
	return 0;
}

bool is_jitdump_path(const char *path)
{
	const char *name = strrchr(path, '/');

	return name && strstarts(name, "/jit-") && strstr(name, ".dump");
}

static int find_jitdump(struct dso *dso, struct machine *machine __maybe_unused, void *needs)
{
	((struct data_needs *)needs)->has_jitdump |= is_jitdump_path(dso__long_name(dso));
	return 0;
}

static int compare_paths(const void *a, const void *b)
{
	return strcmp((*(struct binary_need * const *)a)->binary.place.path,
		      (*(struct binary_need * const *)b)->binary.place.path);
}

static int compare_shares(const void *_a, const void *_b)
{
	const struct binary_need *a = *(void * const *)_a, *b = *(void * const *)_b;

	if (a->nr_samples != b->nr_samples)
		return a->nr_samples > b->nr_samples ? -1 : 1;
	if (a->nr_stacks != b->nr_stacks)
		return a->nr_stacks > b->nr_stacks ? -1 : 1;
	return compare_paths(_a, _b);
}

static bool goes_by_inode(const struct binary_need *need)
{
	return binary_need__goes_by_path(need) && need->binary.identity.inode;
}

/* Number the files with no ID among the @nr needs of one path. Returns whether there are two. */
static bool number_files(struct binary_need **list, size_t nr)
{
	unsigned int nr_files = 0;

	for (size_t i = 0; i < nr; i++) {
		struct binary_need *need = list[i];
		size_t same = 0;

		if (!goes_by_inode(need))
			continue;
		while (!goes_by_inode(list[same]) ||
		       binary_identity__is_other_file(&list[same]->binary.identity,
						      &need->binary.identity))
			same++;
		need->nr_ahead = same < i ? list[same]->nr_ahead : nr_files++;
	}
	return nr_files > 1;
}

static int make_list(struct census *census)
{
	struct data_needs *needs = &census->needs;
	struct data_table_row *row;
	size_t first = 0;

	machine__for_each_dso(&census->scan.session->machines.host, find_jitdump, needs);
	/* AUX data is not decoded, so it may need any code. */
	if (census->has_aux_data) {
		findnew_kernel(census);
		machine__for_each_dso(&census->scan.session->machines.host, want_dso, census);
	}

	needs->list = calloc(hashmap__size(&census->by_dso.map) + 1, sizeof(*needs->list));
	if (!needs->list || census->err)
		return data_no_memory();
	data_table__for_each(&census->by_dso, row)
		needs->list[needs->nr++] = (void *)row->value;

	qsort(needs->list, needs->nr, sizeof(*needs->list), compare_paths);
	for (size_t i = 1; i <= needs->nr; i++) {
		if (i < needs->nr && !compare_paths(&needs->list[first], &needs->list[i]))
			continue;
		needs->has_shared_paths |= number_files(needs->list + first, i - first);
		first = i;
	}
	qsort(needs->list, needs->nr, sizeof(*needs->list), compare_shares);
	return 0;
}

static int read_recording(struct census *census)
{
	struct binary_scan *scan = &census->scan;
	int err = binary_scan__open(scan, &census->data);

	if (err)
		return err;
	scan->tool.sample = process_sample;
	scan->tool.auxtrace_info = process_auxtrace_info;
	scan->hits->on_map = hit_map;
	scan->hits->arg = census;
	scan->hits->tells_all = census->options->count_stacks;
	if (census->options->finder)
		scan->session->machines.host.finder = census->options->finder;

	symbol_conf.try_vmlinux_path = true;
	if (symbol__init(perf_session__env(scan->session)))
		return -EINVAL;

	census->needs.is_damaged = perf_session__process_events(scan->session);
	return session_done() ? data_fail(-EINTR, "Interrupted") : make_list(census);
}

struct data_needs *data_needs__find(const struct data_needs_options *options)
{
	struct census *census = zalloc(sizeof(*census));

	if (!census) {
		data_no_memory();
		return NULL;
	}

	census->options = options;
	census->data.path = options->path;
	census->data.mode = PERF_DATA_MODE_READ;
	census->data.force = true;
	data_table__init(&census->by_dso, sizeof(struct counted_need));
	data_table__init(&census->functions, /*value_size=*/0);

	if (read_recording(census)) {
		data_needs__delete(&census->needs);
		return NULL;
	}
	return &census->needs;
}

void data_needs__delete(struct data_needs *needs)
{
	struct census *census = (struct census *)needs;
	struct data_table_row *row;

	if (!needs)
		return;

	data_table__for_each(&census->by_dso, row) {
		struct binary_need *need = (void *)row->value;

		free((char *)need->binary.place.path);
		strbuf_release(&need->functions);
		map__put(need->map);
		dso__put(need->dso);
	}
	data_table__clear(&census->by_dso);
	data_table__clear(&census->functions);
	binary_scan__close(&census->scan);
	free(needs->list);
	free(census);
}
