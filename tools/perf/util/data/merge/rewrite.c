// SPDX-License-Identifier: GPL-2.0
/*
 * One record of an input of a merge, as it is in the result: with its new IDs, pids
 * and kernel addresses, and in the layout of its new event.
 */
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <linux/kernel.h>

#include "plan.h"
#include "util/binaries/kernel-name.h"

/* Return what @number becomes according to @table, in which most are not. */
static u64 renumbered(const struct data_table *table, u64 number)
{
	const u64 *other = data_table__find(table, number, 0);

	return other ? *other : number;
}

static u32 new_task(const struct merge_rewriter *rewriter, u32 number)
{
	return renumbered(&rewriter->input->run->new_tasks, number);
}

/* Change the pid and the tid at @pair. */
static void renumber_pair(struct merge_rewriter *rewriter, void *pair)
{
	if (data_field__u64(pair) != rewriter->task) {
		u32 pid = data_field__u32(pair), tid = data_field__u32(pair + sizeof(u32));
		u32 numbers[2] = { new_task(rewriter, pid) };

		numbers[1] = tid == pid ? numbers[0] : new_task(rewriter, tid);
		rewriter->task = data_field__u64(pair);
		rewriter->new_task = data_field__u64(numbers);
	}
	data_field__set_u64(pair, rewriter->new_task);
}

/* Return what @id becomes, or @otherwise if no event has it. */
static u64 new_id(struct merge_rewriter *rewriter, u64 id, u64 otherwise)
{
	if (id != rewriter->id) {
		const u64 *known = data_table__find(&rewriter->merge->new_ids, id,
						    rewriter->input->id_space);

		rewriter->id = id;
		rewriter->new_id = known ? *known : 0;
	}
	return rewriter->new_id ? rewriter->new_id : otherwise;
}

static void renumber_id(struct merge_rewriter *rewriter, void *place)
{
	u64 id = data_field__u64(place);

	data_field__set_u64(place, new_id(rewriter, id, id));
}

static void renumber_counts(struct merge_rewriter *rewriter, const struct perf_event_attr *attr,
			    void *record, size_t offset)
{
	struct data_count_list list = data_attr__count_list(attr, record, offset);

	for (size_t at = list.first; list.to_id && at < list.end; at += list.stride)
		renumber_id(rewriter, record + at + list.to_id);
}

static void renumber_cgroup(const struct merge_rewriter *rewriter, void *place)
{
	data_field__set_u64(place, renumbered(&rewriter->input->run->new_cgroups,
					      data_field__u64(place)));
}

static void move_address(const struct merge_kernel *kernel, void *place)
{
	data_field__set_u64(place, merge_kernel__move(kernel, data_field__u64(place)));
}

/* Nothing says whether this one is the kernel's. On s390 its top bit does not tell. */
static void move_if_in_kernel(const struct merge_kernel *kernel, void *place)
{
	u64 address = data_field__u64(place);

	if (merge_kernel__has(kernel, address) || address >> 32 == UINT32_MAX)
		move_address(kernel, place);
}

static void move_addresses(const struct merge_kernel *kernel, const struct data_places *places,
			   struct data_sample *sample, void *out)
{
	bool is_in_kernel = sample->cpumode == PERF_RECORD_MISC_KERNEL;
	void *chain = (void *)sample->chain, *branch = (void *)sample->branches;

	if (is_in_kernel && places->ip) {
		move_address(kernel, out + places->ip);
		sample->ip = data_field__u64(out + places->ip);
	}
	if (is_in_kernel && places->addr)
		move_if_in_kernel(kernel, out + places->addr);

	for (size_t i = 0; i < sample->nr_chain; i++, chain += sizeof(u64)) {
		if (data_field__u64(chain) >= (u64)PERF_CONTEXT_MAX)
			is_in_kernel = data_field__u64(chain) == (u64)PERF_CONTEXT_KERNEL;
		else if (is_in_kernel)
			move_address(kernel, chain);
	}
	for (size_t i = 0; i < sample->nr_branches; i++) {
		move_if_in_kernel(kernel, branch + offsetof(struct perf_branch_entry, from));
		move_if_in_kernel(kernel, branch + offsetof(struct perf_branch_entry, to));
		branch += sizeof(struct perf_branch_entry);
	}
}

static void rewrite_raw(const struct merge_rewriter *rewriter, const struct merge_member *member,
			const struct data_sample *sample, void *out)
{
	const struct merge_event *event = &rewriter->merge->events[member->index];
	const struct merge_kernel *kernel = &rewriter->input->run->kernel;
	size_t size;
	void *raw = out + data_sample__raw(sample, &size);
	u16 type = sample->event->attr.config;

	/* A tracepoint's data starts with its number. */
	if (member->has_new_config && size >= sizeof(type)) {
		type = event->raw_is_foreign ? bswap_16(type) : type;
		memcpy(raw, &type, sizeof(type));
	}
	for (size_t i = 0; i < event->nr_raw_pids; i++) {
		u32 pid;

		if (event->raw_pids[i] + sizeof(pid) > size)
			continue;
		pid = data_field__u32(raw + event->raw_pids[i]);
		pid = event->raw_is_foreign ? bswap_32(new_task(rewriter, bswap_32(pid))) :
					      new_task(rewriter, pid);
		data_field__set_u32(raw + event->raw_pids[i], pid);
	}
	for (size_t i = 0; kernel->moves && i < event->nr_raw_words; i++) {
		u64 word;

		if (event->raw_words[i] + sizeof(word) > size)
			continue;
		word = data_field__u64(raw + event->raw_words[i]);
		word = event->raw_is_foreign ? bswap_64(word) : word;
		if (!merge_kernel__has(kernel, word))
			continue;
		word = merge_kernel__move(kernel, word);
		data_field__set_u64(raw + event->raw_words[i],
				    event->raw_is_foreign ? bswap_64(word) : word);
	}
	if (event->is_off_cpu && size >= 2 * sizeof(u64))
		renumber_cgroup(rewriter, raw + (size / sizeof(u64) - 1) * sizeof(u64));
}

static int too_large(const struct merge_rewriter *rewriter)
{
	return data_fail(-E2BIG,
			 "%s: a record is too large to get the event ID that it needs beside other events; merge it with inputs of the same events, or record smaller stacks",
			 rewriter->input->name);
}

/* Copy @sample with PERF_SAMPLE_IDENTIFIER and without PERF_SAMPLE_ID. Returns its size. */
static size_t copy_with_identifier(const struct data_sample *sample, const struct data_places *from,
				   void *out)
{
	size_t start = sizeof(struct perf_event_header) + (from->identifier ? sizeof(u64) : 0);
	size_t resume = from->id ? from->id + sizeof(u64) : start;
	void *at = mempcpy(out, sample->record, sizeof(struct perf_event_header)) + sizeof(u64);

	if (from->id)
		at = mempcpy(at, sample->record + start, from->id - start);
	return mempcpy(at, sample->record + resume, sample->size - resume) - out;
}

/* Point @sample at its copy @out. All that it points to comes after the IDs. */
static void repoint(struct data_sample *sample, void *out, size_t size)
{
	const void **parts[] = { &sample->chain, &sample->branches, &sample->user_regs };
	u16 stated = size;

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		if (*parts[i])
			*parts[i] = out + size - (sample->record + sample->size - *parts[i]);
	}
	sample->record = out;
	sample->size = size;
	memcpy(out + offsetof(struct perf_event_header, size), &stated, sizeof(stated));
}

bool merge_rewrite__changes_samples(const struct merge_rewriter *rewriter)
{
	const struct merge_input *input = rewriter->input;
	const struct data_merge *merge = rewriter->merge;
	const struct merge_run *run = input->run;

	for (size_t i = 0; i < input->nr_members; i++) {
		if (input->members[i].has_new_config)
			return true;
	}
	/* Any ID will do for the only event, and 0 for the first. */
	if (merge->recording.nr_events > 1 && (input->nr_members == 1 || input->members[0].index))
		return true;
	return merge->adds_identifiers || input->has_new_ids || run->new_tasks.map.sz ||
	       run->new_cgroups.map.sz || run->kernel.moves;
}

int merge_rewrite__sample(struct merge_rewriter *rewriter, const struct data_recording *merged,
			  struct data_sample *sample, void *out)
{
	const struct merge_member *member = &rewriter->input->members[sample->event->index];
	const struct data_places *to = &rewriter->merge->events[member->index].places;
	const struct merge_kernel *kernel = &rewriter->input->run->kernel;
	size_t id_place = member->places.identifier ? member->places.identifier : member->places.id;
	u64 id = id_place ? data_field__u64(sample->record + id_place) : 0;
	size_t size = sample->size;

	if (rewriter->merge->adds_identifiers)
		size = copy_with_identifier(sample, &member->places, out);
	else
		memcpy(out, sample->record, size);
	if (size > UINT16_MAX)
		return too_large(rewriter);
	repoint(sample, out, size);
	sample->event = merged->events[member->index];

	if (to->identifier)
		data_field__set_u64(out + to->identifier, new_id(rewriter, id, member->default_id));
	if (to->id)
		data_field__set_u64(out + to->id, new_id(rewriter, id, member->default_id));
	if (to->stream_id)
		renumber_id(rewriter, out + to->stream_id);
	if (to->counts)
		renumber_counts(rewriter, &sample->event->attr, out, to->counts);
	if (to->pid) {
		renumber_pair(rewriter, out + to->pid);
		sample->pid = data_field__u32(out + to->pid);
	}
	if (to->cgroup)
		renumber_cgroup(rewriter, out + size - to->cgroup);
	if (sample->event->attr.sample_type & PERF_SAMPLE_RAW)
		rewrite_raw(rewriter, member, sample, out);
	if (kernel->moves)
		move_addresses(kernel, to, sample, out);
	return 0;
}

/* Make @out the MMAP2 for the mapping @event, with @path. Returns the size of its body. */
static size_t format_mmap2(const union perf_event *event, const char *path, union perf_event *out)
{
	size_t size = PERF_ALIGN(strlen(path) + 1, sizeof(u64));
	size_t fixed = offsetof(struct perf_record_mmap2, filename);
	size_t common = offsetof(struct perf_record_mmap, filename);

	if (event->header.type == PERF_RECORD_MMAP) {
		memset((void *)out + common, 0, fixed - common);
		out->header.type = PERF_RECORD_MMAP2;
		out->mmap2.prot = event->header.misc & PERF_RECORD_MISC_MMAP_DATA ? 0 : PROT_EXEC;
	}
	memcpy(memset((void *)out + fixed, 0, size), path, strlen(path));
	return fixed + size;
}

static void move_kernel_mapping(const struct merge_kernel *kernel, const char *path,
				struct perf_record_mmap *out)
{
	/* Unless it is a module's, the offset is an address in the image. */
	if (out->pgoff && !kernel_name__maps_module(path))
		out->pgoff += kernel->shift;

	if (!kernel_name__is_image(path))
		out->start = merge_kernel__move(kernel, out->start);
	else if (out->start)
		out->start += kernel->shift;
	out->len = min(out->len, ~out->start);
}

/* With no build ID, a reader takes a file that has the inode and is older than the mapping. */
static bool is_verified_by_date(const struct merge_rewriter *rewriter,
				const union perf_event *event)
{
	return event->header.type == PERF_RECORD_MMAP2 &&
	       !(event->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) && event->mmap2.ino &&
	       !merge_binaries__has_id(rewriter->input, event);
}

static void rewrite_mapping(struct merge_rewriter *rewriter, const union perf_event *event,
			    struct data_trailer *trailer, union perf_event *out)
{
	const struct build_id *id = merge_binaries__id_for(rewriter->merge, rewriter->input, event);
	const struct merge_kernel *kernel = &rewriter->input->run->kernel;
	u16 cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	const char *path = data_mapping__path(event);
	u32 jit_pid = merge_jit__pid(event);
	const bool *is_doubtful = data_table__find(&rewriter->input->run->jit_maps, jit_pid, 0);
	char map_name[32];

	renumber_pair(rewriter, &out->mmap.pid);
	if (cpumode == PERF_RECORD_MISC_KERNEL && kernel->moves)
		move_kernel_mapping(kernel, path, &out->mmap);

	if (id) {
		trailer->offset = format_mmap2(event, path, out);
		out->header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
		memset(&out->mmap2.build_id_size, 0, sizeof(u32) + sizeof(out->mmap2.build_id));
		out->mmap2.build_id_size = id->size;
		memcpy(out->mmap2.build_id, id->data, id->size);
	} else if (is_doubtful && *is_doubtful) {
		/* A reader looks for no map for anonymous memory that is not executable. */
		trailer->offset = format_mmap2(event, "//anon", out);
		out->header.misc &= ~PERF_RECORD_MISC_MMAP_BUILD_ID;
		out->mmap2.prot &= ~PROT_EXEC;
	} else if (jit_pid && out->mmap.pid != event->mmap.pid &&
		   !rewriter->merge->moves_jit_maps) {
		/* The file has addresses, not offsets. The inode tells the processes apart. */
		scnprintf(map_name, sizeof(map_name), "/tmp/perf-%u.map", jit_pid);
		trailer->offset = format_mmap2(event, map_name, out);
		out->header.misc &= ~PERF_RECORD_MISC_MMAP_BUILD_ID;
		out->mmap2.pgoff = out->mmap2.start;
		out->mmap2.ino = out->mmap2.pid;
	} else if (rewriter->merge->loses_dates && is_verified_by_date(rewriter, event)) {
		/* A reader would date it on the wrong boot. No file has such an inode. */
		out->mmap2.ino |= 1ULL << 63;
	}
}

void merge_rewrite__body(struct merge_rewriter *rewriter, const union perf_event *event,
			 struct data_trailer *trailer, union perf_event *out)
{
	const struct merge_member *member = &rewriter->input->members[trailer->event->index];
	const struct merge_kernel *kernel = &rewriter->input->run->kernel;
	u32 task[] = { trailer->pid, trailer->tid };

	memcpy(out, event, trailer->offset);
	switch (event->header.type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		rewrite_mapping(rewriter, event, trailer, out);
		break;
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		renumber_pair(rewriter, &out->fork.tid);
		fallthrough;
	case PERF_RECORD_COMM:
	case PERF_RECORD_NAMESPACES:
	case PERF_RECORD_ITRACE_START:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		renumber_pair(rewriter, &out->comm.pid);
		break;
	case PERF_RECORD_READ:
		renumber_pair(rewriter, &out->read.pid);
		renumber_counts(rewriter, &trailer->event->attr, out,
				offsetof(struct perf_record_read, value));
		break;
	case PERF_RECORD_LOST:
		renumber_id(rewriter, &out->lost.id);
		break;
	case PERF_RECORD_THROTTLE:
	case PERF_RECORD_UNTHROTTLE:
		renumber_id(rewriter, &out->throttle.id);
		renumber_id(rewriter, &out->throttle.stream_id);
		break;
	case PERF_RECORD_CGROUP:
		renumber_cgroup(rewriter, &out->cgroup.id);
		break;
	case PERF_RECORD_KSYMBOL:
	case PERF_RECORD_TEXT_POKE:
		if (kernel->moves)
			move_address(kernel, &out->ksymbol.addr);
		break;
	default:
		break;
	}

	trailer->event = rewriter->merge->recording.events[member->index];
	renumber_pair(rewriter, task);
	trailer->pid = task[0];
	trailer->tid = task[1];
	trailer->id = new_id(rewriter, trailer->id, member->index ? member->default_id : 0);
	trailer->stream_id = new_id(rewriter, trailer->stream_id, trailer->stream_id);
}

int merge_rewrite__end(const struct merge_rewriter *rewriter, const struct data_trailer *trailer,
		       union perf_event *out)
{
	if (trailer->offset + data_attr__trailer_size(&trailer->event->attr) > UINT16_MAX)
		return too_large(rewriter);
	data_trailer__write(trailer, &trailer->event->attr, out);
	return 0;
}

bool merge_rewrite__event_info(struct merge_rewriter *rewriter, union perf_event *event)
{
	const struct merge_input *input = rewriter->input;

	if (event->header.type == PERF_RECORD_EVENT_UPDATE) {
		event->event_update.id = new_id(rewriter, event->event_update.id,
						input->nr_members == 1 ?
						input->members[0].default_id : 0);
		return event->event_update.id;
	}

	for (size_t i = 0; i < event->id_index.nr; i++) {
		struct id_index_entry *entry = &event->id_index.entries[i];

		entry->id = new_id(rewriter, entry->id, 0);
		if (!entry->id)
			return false;
		entry->tid = renumbered(&input->run->new_tasks, entry->tid);
	}
	return true;
}
