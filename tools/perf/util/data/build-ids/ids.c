// SPDX-License-Identifier: GPL-2.0
#include "ids.h"

#include <errno.h>
#include <stdlib.h>
#include <linux/kernel.h>
#include <linux/string.h>
#include <uapi/linux/mman.h>

#include "util/binaries/kernel-name.h"
#include "util/binaries/known-build-ids.h"
#include "util/data/format/build-id-entry.h"
#include "util/data/format/fields.h"
#include "util/data/stage/provenance.h"
#include "util/data/stage/stage.h"
#include "util/event.h"
#include "util/map.h"
#include "util/vdso.h"

/* Readers give a table's entry to every mapping of its path that has no ID of its own. */
static bool would_mislead(const struct inject_ids *ids, const struct inject_binary *binary)
{
	const struct inject_path *path = binary->path;

	if (binary->table_misc || !path->is_shared)
		return false;
	if (ids->to_pipe)
		return ids->knows_all || binary != path->first || binary->mapped.identity.id.size ||
		       binary->for_pid;
	return path->has_unknown;
}

static bool is_stored(struct inject_ids *ids, const struct inject_binary *binary,
		      const struct build_id *id)
{
	const struct inject_binary key = { .path = binary->path, .mapped.identity.id = *id };
	struct inject_binary *other;

	/* A path may have very many recorded IDs, and each has one binary. */
	if (binary->path->nr_recorded > 1 && !binary->path->listed &&
	    id == &binary->mapped.identity.id)
		return hashmap__find(&ids->by_identity, &key, &other) && other->stored.size;

	for (other = binary->path->stored; other; other = other->next_stored) {
		if (build_id__equal(&other->stored, id))
			return true;
	}
	return false;
}

static void store(struct inject_ids *ids, struct inject_binary *binary)
{
	const struct build_id *id = inject_ids__decide(ids, binary);
	struct inject_path *path = binary->path;
	struct data_build_id entry = { .pid = HOST_KERNEL_ID, .path = path->name };

	if (!id || would_mislead(ids, binary) || is_stored(ids, binary, id))
		return;

	entry.misc = binary->table_misc ?:
		     path->in_kernel ? PERF_RECORD_MISC_KERNEL : PERF_RECORD_MISC_USER;
	if (id != &binary->mapped.identity.id || !binary->table_misc)
		entry.misc |= PERF_RECORD_MISC_BUILD_ID_SIZE;
	entry.id = *id;
	if (!binary->stored.size) {
		binary->next_stored = path->stored;
		path->stored = binary;
	}
	binary->stored = *id;
	data_stage__emit_build_id(ids->stage, &entry);
}

void inject_ids__hit(struct inject_ids *ids, struct inject_binary *binary)
{
	if (binary->hit)
		return;
	binary->hit = true;
	ids->nr_hit++;
	if (ids->is_guessing)
		return;

	/* A file's table is written last, but read the ID now, while its process may run. */
	if (inject_ids__fills_table(ids) && ids->to_pipe)
		store(ids, binary);
	else if (inject_ids__fills_table(ids) && !binary->path->listed)
		inject_ids__decide(ids, binary);
}

void inject_ids__hit_all(struct inject_ids *ids)
{
	struct inject_binary *binary;

	if (ids->all_hit || !inject_ids__fills_table(ids))
		return;
	ids->all_hit = true;
	list_for_each_entry(binary, &ids->binaries, node)
		inject_ids__hit(ids, binary);
}

static int add_entry(struct inject_ids *ids, const struct data_build_id *entry)
{
	bool in_kernel = (entry->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
	struct inject_binary *binary, key = {};
	struct inject_path *path;

	if (inject_ids__is_guest(entry->misc) || !entry->misc)
		return data_stage__emit_build_id(ids->stage, entry);

	if (in_kernel && kernel_name__is_image(entry->path))
		path = inject_ids__findnew_kernel(ids, entry->path);
	else
		path = inject_ids__findnew_path(ids, entry->path, in_kernel);

	key.path = path;
	key.mapped.place.path = path ? path->name : NULL;
	if (build_id__is_defined(&entry->id))
		key.mapped.identity.id = entry->id;
	binary = inject_ids__findnew_binary(ids, &key);
	if (binary) {
		binary->table_misc = entry->misc;
		if (ids->to_pipe)
			store(ids, binary);
	}
	return ids->stage->err;
}

int inject_ids__add_build_id(struct inject_ids *ids, const union perf_event *event)
{
	struct data_build_id entry;

	if (!data_build_id__parse(&entry, event, /*legacy=*/false))
		return data_fail(-EINVAL, "%s: a build ID has a path that is too long",
				 ids->stage->source.name);
	return add_entry(ids, &entry);
}

static bool is_backed_by_binary(const struct inject_ids *ids, const union perf_event *event,
				const char *name)
{
	u32 flags = event->header.type == PERF_RECORD_MMAP2 ? event->mmap2.flags : 0;

	/* Such memory has no file, whether it holds code or data. */
	if (is_jit_memory(name, PROT_EXEC, flags))
		return false;

	/* A 32-bit task has a vdso of its own, under the same name. */
	return !is_vdso_map(name) || sizeof(long) == sizeof(u32) ||
	       event->mmap.start > UINT32_MAX || known_build_ids__find(ids->known, name, 0) ||
	       (event->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID);
}

static bool has_id(const union perf_event *event)
{
	return event->header.type == PERF_RECORD_MMAP2 &&
	       (event->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID);
}

/* The kernel's mapping may show that the recording is of another machine, so judge again. */
static void forget_local_ids(struct inject_ids *ids)
{
	struct inject_binary *binary;

	list_for_each_entry(binary, &ids->binaries, node) {
		binary->local_is_read = binary->local_is_verified = false;
		binary->doubt = NULL;
		binary->local.size = 0;
	}
}

/* Return the time of the mapping @event, and whether perf record found it in place as it began. */
static u64 time_of(const struct inject_ids *ids, const union perf_event *event, bool *was_found)
{
	const struct data_recording *recording = ids->ahead ?: ids->stage->source.recording;
	struct data_trailer trailer = data_trailer__read(recording, event);

	*was_found = !trailer.time && trailer.event && trailer.event->attr.sample_id_all &&
		     (trailer.event->attr.sample_type & PERF_SAMPLE_TIME);
	return trailer.time;
}

/* While a stream is being recorded, its processes can still enter another namespace. */
static u64 mount_namespace(struct inject_ids *ids, pid_t pid)
{
	bool may_be_live = !ids->ahead && !ids->is_guessing && !ids->knows_all;

	if (may_be_live || pid != ids->last_pid) {
		ids->last_pid = pid;
		ids->last_namespace = process__mount_namespace(pid);
	}
	return ids->last_namespace;
}

static struct inject_binary *findnew_mapped(struct inject_ids *ids, struct inject_path *path,
					    const union perf_event *event)
{
	struct inject_binary *binary, key = { .path = path, .mapped.place.path = path->name };
	pid_t pid = event->mmap.pid;
	bool was_found;
	u64 time = time_of(ids, event, &was_found);

	binary__add_mapping(&key.mapped, event, time);
	if (ids->known->has_pids && pid > 0)
		inject_ids__find_for_pid(ids, &key, was_found);
	if (!key.mapped.identity.id.size && !key.for_pid && pid > 0 && ids->use_local &&
	    !path->listed && path->name[0] == '/')
		key.mapped.identity.mount_namespace = mount_namespace(ids, pid);

	binary = inject_ids__findnew_binary(ids, &key);
	if (binary && binary->is_mapped)
		binary__add_mapping(&binary->mapped, event, time);
	else if (binary)
		binary->mapped = key.mapped;
	if (!binary || binary->is_mapped)
		return binary;

	binary->is_mapped = true;
	path->first = path->first ?: binary;
	if (binary_identity__is_other_file(&binary->mapped.identity, &path->first->mapped.identity))
		path->has_several_files = true;
	if (!ids->ahead && !ids->is_guessing)
		inject_ids__note_sharing(ids, binary);
	else if (path == ids->kernel)
		forget_local_ids(ids);
	return binary;
}

int inject_ids__add_fork(struct inject_ids *ids, const struct perf_record_fork *fork)
{
	bool was_found = !fork->time || (fork->header.misc & PERF_RECORD_MISC_FORK_EXEC);
	pid_t *parent;

	if (!ids->known->has_pids || !was_found || fork->pid == fork->ppid ||
	    (pid_t)fork->ppid <= 0)
		return 0;

	parent = data_table__get(&ids->parents, (pid_t)fork->pid, 0);
	if (parent)
		*parent = fork->ppid;
	else
		ids->stage->err = -ENOMEM;
	return ids->stage->err;
}

int inject_ids__add_mapping(struct inject_ids *ids, const union perf_event *event,
			    struct inject_mapping *mapping)
{
	const struct perf_record_mmap *mmap = &event->mmap;
	const char *name = data_mapping__path(event);
	u16 cpumode = event->header.misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct inject_path *path;

	*mapping = (struct inject_mapping) {
		.pid		= mmap->pid,
		.in_kernel	= cpumode == PERF_RECORD_MISC_KERNEL ||
				  kernel_name__is_kallsyms(name),
		.in_guest	= inject_ids__is_guest(cpumode),
		.start		= mmap->start,
		.last		= mmap->start + mmap->len - 1,
	};
	if (mapping->in_guest || !is_backed_by_binary(ids, event, name))
		return 0;

	/* The kernel and its trampolines cover all addresses, as modules need its symbols too. */
	if (mapping->in_kernel && (kernel_name__is_kallsyms(name) || !strchr("/[", name[0]))) {
		path = inject_ids__findnew_kernel(ids, NULL);
		mapping->start = 0;
		mapping->last = UINT64_MAX;
	} else {
		path = inject_ids__findnew_path(ids, name, mapping->in_kernel);
	}

	if (!path)
		return data_stage__no_memory(ids->stage);

	mapping->binary = findnew_mapped(ids, path, event);
	/* A stream's reader must know the first binary's ID before it meets the second one. */
	if (path->is_shared && !ids->ahead && !ids->knows_all && !path->first->stored.size &&
	    inject_ids__fills_table(ids) && ids->to_pipe)
		store(ids, path->first);
	if (mapping->binary && !ids->ahead &&
	    (ids->all_hit || ids->style == BID_RWS__INJECT_HEADER_ALL))
		inject_ids__hit(ids, mapping->binary);
	return ids->stage->err;
}

/* Where the table gets the IDs, a record changes only if it would disagree. */
static bool gets_id_in_record(const struct inject_ids *ids, const struct inject_binary *binary,
			      bool has_id_field)
{
	return !inject_ids__fills_table(ids) || binary->path->is_shared ||
	       (has_id_field && binary->path->listed);
}

/* Return the ID that the records of @binary would be changed to have. It is empty if none. */
static struct build_id changed_id(struct inject_ids *ids, struct inject_binary *binary)
{
	const struct build_id *id = NULL;

	if (gets_id_in_record(ids, binary, binary->had_id_field))
		id = inject_ids__choose(ids, binary);
	return id && id != &binary->mapped.identity.id ? *id : (struct build_id) {};
}

static bool is_as_guessed(const struct inject_binary *binary, struct build_id id)
{
	return id.size == binary->guess.size && !memcmp(id.data, binary->guess.data, id.size);
}

static const struct build_id *guess(struct inject_ids *ids, const union perf_event *event,
				    struct inject_binary *binary)
{
	struct build_id id;

	binary->had_id_field |= has_id(event);
	id = changed_id(ids, binary);
	if (binary->has_guess && !is_as_guessed(binary, id))
		ids->guessed_wrong = true;

	binary->guess = id;
	binary->has_guess = true;
	return id.size ? &binary->guess : NULL;
}

/*
 * Readers give a mapping with no ID the ID of its path, and a stream can't take that back.
 * So a second file at the path, whose ID is unknown, is renamed to "PATH (deleted)".
 */
static const union perf_event *disown_path(struct inject_ids *ids, const union perf_event *event,
					   struct inject_binary *binary)
{
	const struct inject_path *path = binary->path;
	char name[PATH_MAX];

	if (!path->is_shared || !path->stored || binary->stored.size || has_id(event) ||
	    !ids->to_pipe || path->in_kernel)
		return event;
	scnprintf(name, sizeof(name), "%s (deleted)", path->name);
	return data_mapping__rename(ids->scratch, event, name) ? ids->scratch : event;
}

const union perf_event *inject_ids__rewrite(struct inject_ids *ids, const union perf_event *event,
					    struct inject_binary *binary)
{
	const size_t name_at = offsetof(struct perf_record_mmap, filename);
	const size_t extra = offsetof(struct perf_record_mmap2, filename) - name_at;
	struct perf_record_mmap2 *copy = &ids->scratch->mmap2;
	const struct build_id *id = NULL;

	if (binary && ids->is_guessing)
		id = guess(ids, event, binary);
	else if (binary && gets_id_in_record(ids, binary, has_id(event)))
		id = inject_ids__decide(ids, binary);
	if (binary && !id)
		return disown_path(ids, event, binary);
	if (!id || id == &binary->mapped.identity.id || event->header.size + extra > UINT16_MAX)
		return event;

	if (event->header.type == PERF_RECORD_MMAP2) {
		memcpy(copy, event, event->header.size);
	} else {
		memcpy(copy, event, name_at);
		memcpy((void *)copy + name_at + extra, (const void *)event + name_at,
		       event->header.size - name_at);
		copy->header.type = PERF_RECORD_MMAP2;
		copy->header.size += extra;
		copy->prot = event->header.misc & PERF_RECORD_MISC_MMAP_DATA ? 0 : PROT_EXEC;
		copy->flags = 0;
	}

	copy->header.misc |= PERF_RECORD_MISC_MMAP_BUILD_ID;
	memset((void *)copy + name_at, 0, offsetof(struct perf_record_mmap2, prot) - name_at);
	copy->build_id_size = id->size;
	memcpy(copy->build_id, id->data, id->size);
	return ids->scratch;
}

int inject_ids__take_table(struct inject_ids *ids)
{
	struct data_blob *feature = &ids->stage->source.recording->features[HEADER_BUILD_ID];
	struct data_blob table = *feature;
	struct data_build_id entry;
	size_t offset = 0;
	int err = 0;

	if (!ids->scratch)
		ids->scratch = malloc(PERF_SAMPLE_MAX_SIZE);
	if (!ids->scratch)
		return data_stage__no_memory(ids->stage);

	*feature = (struct data_blob) {};
	while (!err && data_build_id__next(&entry, &table, &offset, /*legacy=*/false))
		err = add_entry(ids, &entry);
	free(table.bytes);
	return err;
}

static void all_is_known(struct inject_ids *ids)
{
	struct inject_binary *binary;

	ids->knows_all = true;
	list_for_each_entry(binary, &ids->binaries, node) {
		inject_ids__settle_deleted(ids, binary->path);
		if (binary->is_mapped)
			inject_ids__note_sharing(ids, binary);
	}
}

int inject_ids__look_ahead(struct inject_ids *ids, struct data_source *ahead)
{
	struct inject_mapping mapping;
	struct data_span span;

	ids->ahead = ahead->recording;
	while (!ids->stage->err && data_source__next(ahead, &span) > 0) {
		data_provenance__see(&ids->provenance, ahead->recording, &span);
		if (span.header.type == PERF_RECORD_MMAP || span.header.type == PERF_RECORD_MMAP2)
			inject_ids__add_mapping(ids, span.bytes, &mapping);
		else if (span.header.type == PERF_RECORD_FORK)
			inject_ids__add_fork(ids, span.bytes);
	}

	all_is_known(ids);
	ids->ahead = NULL;
	return ids->stage->err;
}

void inject_ids__check_guesses(struct inject_ids *ids)
{
	struct inject_binary *binary;

	ids->is_guessing = false;
	all_is_known(ids);

	list_for_each_entry(binary, &ids->binaries, node) {
		if (!binary->has_guess)
			continue;
		if (!is_as_guessed(binary, changed_id(ids, binary)))
			ids->guessed_wrong = true;
		/* Warnings were held back while guessing. Deciding prints them. */
		if (gets_id_in_record(ids, binary, binary->had_id_field))
			inject_ids__decide(ids, binary);
	}
}

int inject_ids__finish(struct inject_ids *ids)
{
	struct inject_binary *binary;

	list_for_each_entry(binary, &ids->binaries, node) {
		struct inject_path *path = binary->path;

		/* Only its end shows that a stream has no other file at the path. */
		if (path->undeleted && !path->nr_recorded) {
			inject_ids__settle_deleted(ids, path);
			if (binary->hit || !inject_ids__fills_table(ids))
				store(ids, binary);
		}
		if (binary->hit && path->is_shared && !inject_ids__choose(ids, binary))
			path->has_unknown = true;
	}

	/*
	 * A stream's first binary at a path was written without its ID. Readers
	 * give such a mapping the last entry for its path, so that one goes last.
	 */
	for (int last = 0; last <= 1 && !ids->to_pipe; last++) {
		list_for_each_entry(binary, &ids->binaries, node) {
			if (last == (binary->path->is_shared && binary == binary->path->first) &&
			    (binary->table_misc || (binary->hit && inject_ids__fills_table(ids))))
				store(ids, binary);
		}
	}

	inject_ids__warn_unverified(ids);
	return ids->stage->err;
}
