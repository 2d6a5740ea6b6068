// SPDX-License-Identifier: GPL-2.0
#include "shown.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <linux/zalloc.h>

#include "scan.h"
#include "util/binaries/finder.h"
#include "util/callchain.h"
#include "util/data.h"
#include "util/data/io/problem.h"
#include "util/dso.h"
#include "util/machine.h"
#include "util/map.h"
#include "util/maps.h"
#include "util/session.h"
#include "util/symbol.h"
#include "util/thread.h"
#include "util/vdso.h"

/* As many as a kernel records, since --max-stack can ask for them */
#define MAX_FRAMES 8192

/* An address, and the symbol that it is in. That has no name if there is none. */
struct lookup {
	u64			address;
	struct named_range	symbol;
};

struct reader {
	struct data_shown	shown;
	struct binary_scan	scan;
	struct perf_data	data;
	/* A set of each dso and address that has been noted */
	struct data_table	seen;
	struct thread		*thread;
	int			err;
};

static bool is_kernel_image(struct dso *dso)
{
	return dso__kernel(dso) && !dso__is_kmod(dso) &&
	       (dso__is_object_file(dso) || strstarts(dso__short_name(dso), "[kernel"));
}

const char *shown_dso__path(struct dso *dso)
{
	return dso__is_vdso(dso) ? DSO__NAME_VDSO : dso__long_name(dso);
}

static int note_path(struct data_shown *shown, struct map *map, bool has_name)
{
	struct dso *dso = map__dso(map);
	const char *path = shown_dso__path(dso);
	struct shown_path *noted = data_table__get(&shown->paths, data_hash__string(0, path), 0);

	if (!noted)
		return -ENOMEM;
	noted->is_binary |= has_name || dso__kernel(dso) || (map__prot(map) & PROT_EXEC);
	noted->path = noted->path ?: strdup(path);
	if (!noted->path)
		return data_no_memory();
	if (dso__kernel(dso) && !is_kernel_image(dso))
		return min(data_table__add(&shown->regions, map__start(map), map__end(map)), 0);
	return 0;
}

/* A vmlinux has addresses of its own, and a compressed module can't be cut. */
static bool goes_into_kallsyms(struct dso *dso)
{
	const struct binary_file *file;

	if (!dso__is_kmod(dso))
		return is_kernel_image(dso);
	file = dso__files(dso)->program ?: dso__files(dso)->debug;
	return !file || !file->is_elf;
}

static struct shown_file *file_of(struct data_shown *shown, struct dso *dso)
{
	const struct build_id *id = dso ? dso__bid(dso) : NULL;
	u64 key = !dso ? 0 : id->size ? data_hash(0, id->data, id->size) :
					data_hash__string(0, dso__long_name(dso));
	struct shown_file *file = data_table__get(&shown->files, key, 0);

	if (file && !file->dso)
		file->dso = dso__get(dso);
	return file;
}

static int note_symbol(struct data_shown *shown, struct map *map, u64 addr, struct symbol *sym)
{
	struct dso *dso = map__dso(map);
	struct lookup lookup = { .address = addr };
	struct shown_file *file;

	if (sym) {
		lookup.symbol = (struct named_range) {
			.start = sym->start, .end = sym->end, .name = sym->name,
			.is_local = symbol__binding(sym) == STB_LOCAL,
		};
	}
	if (goes_into_kallsyms(dso)) {
		u64 shift = map__unmap_ip(map, addr) - addr;

		lookup.address += shift;
		lookup.symbol.start += shift;
		lookup.symbol.end += shift;
		if (dso__is_kmod(dso))
			lookup.symbol.module = dso__short_name(dso);
		else if (sym && !shown->anchor_name)
			shown->anchor = min_t(u64, shown->anchor ?: UINT64_MAX,
					      lookup.symbol.start);
		dso = NULL;
	} else if (dso__kernel(dso) && !dso__is_kmod(dso)) {
		/* The recording itself names generated code. */
		return 0;
	}

	file = file_of(shown, dso);
	if (!file)
		return -ENOMEM;
	return strbuf_add(&file->lookups, &lookup, sizeof(lookup)) ? data_no_memory() : 0;
}

/* @addr is relative to @map. */
static void note(struct reader *reader, struct map *map, u64 addr, struct symbol *sym)
{
	struct dso *dso = map__dso(map);
	int is_new;

	if (reader->err || !dso)
		return;
	is_new = data_table__add(&reader->seen, (uintptr_t)dso, addr);
	if (is_new > 0)
		reader->err = note_path(&reader->shown, map, sym) ?:
			      note_symbol(&reader->shown, map, addr, sym);
	else
		reader->err = is_new;
}

static void look_up(void *arg, bool in_kernel, u64 address, enum address_use use __maybe_unused)
{
	struct reader *reader = arg;
	struct maps *maps = in_kernel ? machine__kernel_maps(&reader->scan.session->machines.host) :
					thread__maps(reader->thread);
	struct map *map = maps__find(maps, address);

	if (!map)
		return;
	/* This fails once for a module with no file, which kallsyms may have named. */
	map__load(map);
	address = map__map_ip(map, address);
	note(reader, map, address, map__find_symbol(map, address));
	map__put(map);
}

static void look_up_callchain(struct reader *reader, struct perf_sample *sample)
{
	struct callchain_cursor *cursor = get_tls_callchain_cursor();
	struct callchain_cursor_node *node;

	if (thread__resolve_callchain(reader->thread, cursor, sample, NULL, NULL, MAX_FRAMES)) {
		reader->err = data_no_memory();
		return;
	}
	callchain_cursor_commit(cursor);
	for (; (node = callchain_cursor_current(cursor)); callchain_cursor_advance(cursor)) {
		struct map *map = node->ms.map;

		if (!map)
			continue;
		note(reader, map, map__map_ip(map, node->ip - node->is_return), node->ms.sym);
		if (data_table__add(&reader->shown.frames, node->ip, 0) < 0)
			reader->err = -ENOMEM;
	}
}

static int process_sample(const struct perf_tool *tool, union perf_event *event,
			  struct perf_sample *sample, struct machine *machine)
{
	struct reader *reader = container_of(tool, struct reader, scan.tool);
	struct sample_addresses addresses = sample_addresses__of(sample, event->header.type);
	struct map *kernel = machine__kernel_map(machine);
	const struct ref_reloc_sym *anchor = kernel ? map__kmap(kernel)->ref_reloc_sym : NULL;

	if (!machine__is_host(machine))
		return 0;
	reader->thread = machine__findnew_thread(machine, sample->pid, sample->tid);
	if (!reader->thread)
		return data_no_memory();

	if (anchor && anchor->addr) {
		reader->shown.anchor_name = anchor->name;
		reader->shown.anchor = anchor->addr;
	}
	/* Loading may change the kernel's maps, and gives the modules their symbols. */
	if (kernel && !dso__loaded(map__dso(kernel))) {
		reader->shown.kernel_id = *dso__bid(map__dso(kernel));
		map__load(kernel);
	}

	look_up_callchain(reader, sample);
	addresses.nr_chain = 0;
	sample_addresses__for_each(&addresses, look_up, reader);
	/* A tracepoint's field may hold an address that readers show as a name. */
	for (size_t at = 0; at + sizeof(u64) <= sample->raw_size; at += sizeof(u64))
		look_up(reader, true, data_field__u64(sample->raw_data + at), ADDRESS_USE__DATA);

	thread__zput(reader->thread);
	return reader->err;
}

static int compare_lookups(const void *_a, const void *_b)
{
	const struct lookup *a = _a, *b = _b;

	return a->address < b->address ? -1 : a->address > b->address;
}

/* Symbols may overlap. Each keeps as much of its range as leaves the other addresses alone. */
static int list_symbols(struct shown_file *file)
{
	struct lookup *lookups = (void *)file->lookups.buf;
	size_t nr = file->lookups.len / sizeof(*lookups);
	struct named_range *last = NULL;

	qsort(lookups, nr, sizeof(*lookups), compare_lookups);
	file->symbols = calloc(nr, sizeof(*file->symbols));
	if (!file->symbols)
		return data_no_memory();

	for (size_t i = 0; i < nr; i++) {
		const struct lookup *before = i ? &lookups[i - 1] : NULL;
		struct named_range symbol = lookups[i].symbol;

		if (before && (before->address == lookups[i].address ||
			       (symbol.name && before->symbol.name &&
				before->symbol.start == symbol.start &&
				!strcmp(before->symbol.name, symbol.name))))
			continue;

		symbol.start = symbol.name ? max(symbol.start, before ? before->address + 1 : 0) :
					     lookups[i].address;
		if (last)
			last->end = min(last->end, symbol.start);
		if (symbol.name) {
			last = &file->symbols[file->nr_symbols++];
			*last = symbol;
		}
	}
	strbuf_release(&file->lookups);
	return 0;
}

static int read_recording(struct reader *reader)
{
	struct binary_scan *scan = &reader->scan;
	struct data_table_row *row;
	int err = binary_scan__open(scan, &reader->data);

	if (err)
		return err;
	scan->tool.sample = process_sample;

	symbol_conf.inline_name = false;
	symbol_conf.use_callchain = true;
	callchain_param.order = ORDER_CALLEE;
	if (symbol__init(perf_session__env(scan->session)))
		return -EINVAL;

	err = perf_session__process_events(scan->session);
	if (session_done())
		return data_fail(-EINTR, "Interrupted");
	data_table__for_each(&reader->shown.files, row)
		err = err ?: list_symbols((void *)row->value);
	return err;
}

struct data_shown *data_shown__find(const char *path)
{
	struct reader *reader = zalloc(sizeof(*reader));

	if (!reader) {
		data_no_memory();
		return NULL;
	}

	reader->data.path = path;
	reader->data.mode = PERF_DATA_MODE_READ;
	reader->data.force = true;
	data_table__init(&reader->seen, /*value_size=*/0);
	data_table__init(&reader->shown.files, sizeof(struct shown_file));
	data_table__init(&reader->shown.paths, sizeof(struct shown_path));
	data_table__init(&reader->shown.regions, /*value_size=*/0);
	data_table__init(&reader->shown.frames, /*value_size=*/0);

	if (!read_recording(reader))
		return &reader->shown;
	data_shown__delete(&reader->shown);
	return NULL;
}

void data_shown__delete(struct data_shown *shown)
{
	struct reader *reader = (struct reader *)shown;
	struct data_table_row *row;

	if (!shown)
		return;

	data_table__for_each(&shown->files, row) {
		struct shown_file *file = (void *)row->value;

		dso__put(file->dso);
		free(file->symbols);
		strbuf_release(&file->lookups);
	}
	data_table__for_each(&shown->paths, row)
		free(((struct shown_path *)row->value)->path);
	data_table__clear(&shown->files);
	data_table__clear(&shown->paths);
	data_table__clear(&shown->regions);
	data_table__clear(&shown->frames);
	data_table__clear(&reader->seen);
	binary_scan__close(&reader->scan);
	free(reader);
}
