// SPDX-License-Identifier: GPL-2.0
/*
 * The kernel of a merge. A file has one, so it is that of the first run with samples
 * in it. Another boot has the image and each module somewhere else, and its addresses
 * are moved. A region that is new stays where it is, or goes to the next free place.
 */
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/time64.h>

#include "plan.h"
#include "util/binaries/kernel-name.h"

/* Old versions state that the image reaches to the end of the address space. */
#define MAX_IMAGE_SIZE	(1ULL << 30)
#define REGION_ALIGN	4096ULL

/* The regions of the result */
struct layout {
	/* In order and apart */
	struct strbuf		regions;
	/* By identity, the u64 at which it starts */
	struct data_table	starts;
};

static struct merge_region *regions_of(const struct strbuf *regions, size_t *nr)
{
	*nr = regions->len / sizeof(struct merge_region);
	return (void *)regions->buf;
}

static u64 end_of(u64 start, u64 size)
{
	return start + min(size, UINT64_MAX - start);
}

static int add_region(struct merge_kernel *kernel, u64 start, u64 size, u64 name)
{
	struct merge_region region = {
		start, end_of(start, size), data_hash(name, &size, sizeof(size)), 0,
	};

	return size && strbuf_add(&kernel->regions, &region, sizeof(region)) ? data_no_memory() : 0;
}

int merge_kernel__see(struct merge_kernel *kernel, const union perf_event *event)
{
	const struct perf_record_ksymbol *symbol = &event->ksymbol;
	const char *path;

	/* Generated code comes and goes, so it shares a place only with itself on that boot. */
	if (event->header.type == PERF_RECORD_KSYMBOL)
		return add_region(kernel, symbol->addr, symbol->len,
				  data_hash__string(symbol->addr, symbol->name));

	path = data_mapping__path(event);
	if (!kernel_name__is_image(path))
		return add_region(kernel, event->mmap.start, event->mmap.len,
				  data_hash__string(0, path));

	kernel->start = event->mmap.start;
	kernel->size = event->mmap.len;
	kernel->anchor = event->mmap.pgoff ? event->mmap.pgoff : event->mmap.start;
	kernel->anchor_name = data_hash__string(0, path);
	return 0;
}

static int compare_regions(const void *left, const void *right)
{
	const struct merge_region *a = left, *b = right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return a->identity < b->identity ? -1 : a->identity > b->identity;
}

/* Sort the regions of @kernel, and drop those that come again. */
static void sort_regions(struct merge_kernel *kernel)
{
	size_t nr, kept = 0;
	struct merge_region *regions = regions_of(&kernel->regions, &nr);

	qsort(regions, nr, sizeof(*regions), compare_regions);
	for (size_t i = 0; i < nr; i++) {
		if (!kept || compare_regions(&regions[kept - 1], &regions[i]))
			regions[kept++] = regions[i];
	}
	kernel->regions.len = kept * sizeof(*regions);
}

int merge_kernel__join(struct merge_kernel *kernel, const struct merge_kernel *from)
{
	kernel->has_samples |= from->has_samples;
	if (!kernel->anchor) {
		kernel->start = from->start;
		kernel->size = from->size;
		kernel->anchor = from->anchor;
		kernel->anchor_name = from->anchor_name;
	}
	if (strbuf_add(&kernel->regions, from->regions.buf, from->regions.len))
		return data_no_memory();
	sort_regions(kernel);
	return 0;
}

/* Regions that have had the same place at different times move as one. */
static void fuse_regions(struct merge_kernel *kernel)
{
	struct merge_region *regions, *last;
	size_t nr;

	sort_regions(kernel);
	regions = regions_of(&kernel->regions, &nr);
	last = regions;
	for (size_t i = 1; i < nr; i++) {
		if (regions[i].start >= last->end) {
			*++last = regions[i];
			continue;
		}
		last->end = max(last->end, regions[i].end);
		last->identity = data_hash(last->identity + regions[i].start - last->start,
					   &regions[i].identity, sizeof(u64));
	}
	if (nr)
		kernel->regions.len = (last + 1 - regions) * sizeof(*regions);
}

/* Return the index of the first of the @nr @regions that ends after @address. */
static size_t search(const struct merge_region *regions, size_t nr, u64 address)
{
	size_t low = 0;

	while (low < nr) {
		size_t middle = low + (nr - low) / 2;

		if (regions[middle].end > address)
			nr = middle;
		else
			low = middle + 1;
	}
	return low;
}

u64 merge_kernel__move(const struct merge_kernel *kernel, u64 address)
{
	size_t nr;
	const struct merge_region *regions = regions_of(&kernel->regions, &nr);
	size_t at = search(regions, nr, address);

	if (at < nr && regions[at].start <= address)
		return address + regions[at].shift;
	return address + kernel->shift;
}

bool merge_kernel__has(const struct merge_kernel *kernel, u64 address)
{
	size_t nr;
	const struct merge_region *regions = regions_of(&kernel->regions, &nr);
	size_t at = search(regions, nr, address);

	return address - kernel->start < min_t(u64, kernel->size, MAX_IMAGE_SIZE) ||
	       (at < nr && regions[at].start <= address);
}

/* Find a place for @region, and set its shift. Returns 0, -ENOSPC or -ENOMEM. */
static int place(struct layout *layout, struct merge_region *region)
{
	u64 *known = data_table__get(&layout->starts, region->identity, 0);
	u64 size = region->end - region->start, start = region->start;
	struct merge_region *all;
	size_t nr, at;

	if (!known)
		return -ENOMEM;
	if (*known) {
		region->shift = *known - region->start;
		return 0;
	}

	all = regions_of(&layout->regions, &nr);
	for (at = search(all, nr, start); at < nr && all[at].start < start + size; at++) {
		/* It keeps its place in a page. */
		u64 shift = PERF_ALIGN(all[at].end - region->start, REGION_ALIGN);

		if (!shift || shift > UINT64_MAX - region->end)
			return -ENOSPC;
		start = region->start + shift;
	}

	if (strbuf_add(&layout->regions, region, sizeof(*region)))
		return data_no_memory();
	all = regions_of(&layout->regions, &nr);
	memmove(all + at + 1, all + at, (nr - 1 - at) * sizeof(*all));
	all[at] = (struct merge_region) { .start = start, .end = start + size };
	*known = start;
	region->shift = start - region->start;
	return 0;
}

static int place_regions(struct layout *layout, struct merge_run *run)
{
	struct merge_kernel *kernel = &run->kernel;
	struct merge_region *regions;
	size_t nr;
	int err = 0;

	fuse_regions(kernel);
	regions = regions_of(&kernel->regions, &nr);
	kernel->moves = kernel->shift;
	for (size_t i = 0; !err && i < nr; i++) {
		err = place(layout, &regions[i]);
		kernel->moves |= regions[i].shift != 0;
	}
	if (err == -ENOSPC)
		return data_fail(err,
				 "%s: no room is left to tell its kernel modules from those of earlier inputs; merge it with those of its own boot",
				 run->name);
	return err;
}

/* Keep other runs' regions out of the image. The image's own run may have some in there. */
static int place_image(struct layout *layout, const struct merge_kernel *kernel)
{
	struct merge_region image = { kernel->start, end_of(kernel->start, kernel->size), 1, 0 };
	size_t nr;
	const struct merge_region *all = regions_of(&layout->regions, &nr);
	size_t at = search(all, nr, image.start);

	if (!kernel->start || !kernel->size || kernel->size > MAX_IMAGE_SIZE ||
	    (at < nr && all[at].start < image.end))
		return 0;
	return place(layout, &image);
}

static int refuse(const struct merge_run *run, const struct merge_run *other, const char *reason)
{
	return data_fail(-EINVAL,
			 "%s has samples of another kernel than %s (%s), and a file can have only one; merge those of each kernel separately, or record with --all-user",
			 run->name, other->name, reason);
}

static int check_same_build(const struct merge_run *run, const struct merge_run *other)
{
	const struct build_id *a = merge_binaries__kernel_id(run);
	const struct build_id *b = merge_binaries__kernel_id(other);
	char text[2][SBUILD_ID_SIZE], reason[sizeof(text) + 32];

	if (!a || !b) {
		if (run->kernel.release && other->kernel.release &&
		    run->kernel.release != other->kernel.release)
			return refuse(run, other, "the releases differ");
		return 0;
	}
	if (!build_id__cmp(a, b))
		return 0;

	build_id__snprintf(a, text[0], sizeof(text[0]));
	build_id__snprintf(b, text[1], sizeof(text[1]));
	scnprintf(reason, sizeof(reason), "build ID %s, not %s", text[0], text[1]);
	return refuse(run, other, reason);
}

static int rebase(struct merge_run *run, const struct merge_run *base)
{
	struct merge_kernel *kernel = &run->kernel;

	if (!kernel->anchor || !base || kernel->anchor == base->kernel.anchor)
		return 0;
	if (kernel->anchor_name != base->kernel.anchor_name)
		return refuse(run, base, "their addresses are given by different symbols");

	/* The one build ID in the result would vouch for both kernels. */
	if (!merge_binaries__kernel_id(run) != !merge_binaries__kernel_id(base))
		return data_fail(-EINVAL,
				 "%s and %s are of different boots, and only one has the kernel's build ID; give it to the other with 'perf inject --known-build-ids'",
				 base->name, run->name);

	kernel->shift = base->kernel.anchor - kernel->anchor;
	fprintf(stderr, "%s: rebased the kernel's addresses to those in %s\n", run->name,
		base->name);
	return 0;
}

static bool is_same_boot(const struct merge_run *a, const struct merge_run *b)
{
	return a->host && a->host == b->host && a->epoch && b->epoch &&
	       max(a->epoch, b->epoch) - min(a->epoch, b->epoch) <= NSEC_PER_SEC;
}

/* kptr_restrict hides where the kernel was. Its samples will be read as those of @base. */
static int check_hidden(const struct data_merge *merge, const struct merge_run *base)
{
	const struct merge_run *run;

	list_for_each_entry(run, &merge->runs, node) {
		if (run->kernel.has_samples && !run->kernel.anchor && !is_same_boot(run, base))
			return data_fail(-EINVAL,
					 "%s does not say where its kernel was, and may be of another boot than %s; merge it with those that hide the address too, or record as root or with --all-user",
					 run->name, base->name);
	}
	return 0;
}

int merge_kernel__settle(struct data_merge *merge)
{
	/* Of the runs with samples: the first, and the first with a build ID and an address */
	const struct merge_run *first = NULL, *identified = NULL, *base = NULL;
	struct layout layout = { .regions = STRBUF_INIT };
	struct merge_run *run;
	int err = 0;

	data_table__init(&layout.starts, sizeof(u64));
	list_for_each_entry(run, &merge->runs, node) {
		if (!run->kernel.has_samples)
			continue;
		if (first)
			err = check_same_build(run, identified ? identified : first);
		if (!err)
			err = rebase(run, base);
		if (!err)
			err = place_regions(&layout, run);
		if (!err && !base)
			err = place_image(&layout, &run->kernel);
		if (err)
			break;

		run->kernel.is_kept = true;
		if (!first)
			first = run;
		if (!identified && merge_binaries__kernel_id(run))
			identified = run;
		if (!base && run->kernel.anchor)
			base = run;
	}
	if (!first)
		merge->inputs[0].run->kernel.is_kept = true;
	if (!err && base)
		err = check_hidden(merge, base);

	strbuf_release(&layout.regions);
	data_table__clear(&layout.starts);
	return err;
}
