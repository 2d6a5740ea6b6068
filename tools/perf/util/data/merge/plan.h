/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a merge knows of its inputs, and the steps that work it out.
 *
 * A run is the inputs that come from one perf record: its --switch-output parts, or
 * cuts of it. Within a run, equal pids are one process, and an input may rely on the
 * mappings of an earlier one. Between runs, nothing is shared but events and the kernel.
 *
 * Each input is scanned, and then given to the merge_*__add() functions. After the
 * last, the merge_*__settle() functions decide. Unless it says otherwise, a function
 * returns 0, or a negative errno after a message.
 */
#ifndef __PERF_DATA_MERGE_PLAN_H
#define __PERF_DATA_MERGE_PLAN_H

#include <linux/bitmap.h>
#include <linux/list.h>

#include "util/build-id.h"
#include "util/data/format/tracing.h"
#include "util/data/stage/naming.h"
#include "util/data/stage/origin.h"
#include "util/data/stage/records.h"
#include "util/data/stage/table.h"

/* What a run says about a pid or a tid */
struct merge_task {
	/* Hashes of all its records, and of its last fork or exec that has a time; or 0 */
	u64	history;
	u64	birth;
	/* Where it has the vdso, or 0 */
	u64	vdso;
};

/* What a run says about a path */
struct merge_binary {
	/* Its size is 0 if there is none. */
	struct build_id	id;
	/* The ID is from a table or a BUILD_ID record, so it holds for mappings without one. */
	bool		is_listed;
	bool		is_mapped;
	u16		cpumode;
	pid_t		pid;
};

/* A part of the kernel that has a place of its own: a module, or generated code */
struct merge_region {
	u64	start;
	u64	end;
	/* A hash that is equal for regions that can share a place */
	u64	identity;
	/* What is added to its addresses */
	u64	shift;
};

/* Where a process has its memory from */
struct merge_birth {
	/* The process that forked it, or 0 */
	u32	parent;
	bool	has_exec;
};

struct merge_kernel {
	bool		has_samples;
	/* Its mappings and build IDs are in the result. */
	bool		is_kept;
	/* Some address changes. */
	bool		moves;
	/* Of the image; all 0 if it is not mapped. @anchor is the address of a symbol. */
	u64		start;
	u64		size;
	u64		anchor;
	u64		anchor_name;
	u64		release;
	/* What is added to an address in no region */
	u64		shift;
	/* Of struct merge_region. Once settled, they are in order and apart. */
	struct strbuf	regions;
};

struct merge_run {
	struct list_head	node;
	/* Its first input, as messages call it */
	const char		*name;
	/* The input that has joined it last */
	const struct merge_input *newest;
	/* A hash of what the header says that all inputs of a run have in common */
	u64			signature;
	/* A hash of the host's name, and the time of day at which its clock started; or 0 */
	u64			host;
	u64			epoch;
	bool			has_command;
	bool			has_guest_samples;
	/* These go by number, by merge_binaries__key(), and by cgroup ID to a path's hash. */
	struct data_table	tasks;
	struct data_table	binaries;
	struct data_table	cgroups;
	struct merge_kernel	kernel;
	/* By the pid of each JIT map that it needs, a bool: the map may be another run's. */
	struct data_table	jit_maps;
	/* By pid, a struct merge_birth for each process that was forked or has run a program */
	struct data_table	births;
	/* The numbers that change, and the u64 that each becomes */
	struct data_table	new_tasks;
	struct data_table	new_cgroups;
};

#define MERGE_MAX_RAW_FIELDS	8

/* An event of the result */
struct merge_event {
	/* A hash of all that has to agree, other than the name */
	u64			identity;
	char			*name;
	/* The last input that has it, plus 1 */
	size_t			taken_by;
	struct strbuf		ids;
	struct data_places	places;
	/* Where the raw data of its samples has pids, and words that may be kernel addresses */
	u16			raw_pids[MERGE_MAX_RAW_FIELDS];
	u16			raw_words[MERGE_MAX_RAW_FIELDS];
	u8			nr_raw_pids;
	u8			nr_raw_words;
	bool			raw_is_foreign;
	bool			is_off_cpu;
};

/* An event of an input */
struct merge_member {
	/* In the events of the result */
	size_t			index;
	struct data_places	places;
	/* A tracepoint that has got another number */
	bool			has_new_config;
	u64			*ids;
	size_t			nr_ids;
	/* The new ID for a record of it that has none, or an unknown one */
	u64			default_id;
};

struct merge_counter {
	u64	first;
	u64	last;
};

struct merge_input {
	struct data_file_origin	file;
	/* As messages call it, and its place among the names that were given */
	const char		*name;
	size_t			index;
	bool			states_arch;
	struct merge_run	*run;
	const struct merge_input *older_in_run;
	/* No input of its run is written before it. */
	bool			starts_run;
	bool			is_big_endian;
	/* It has a THREAD_MAP, as each file of perf record does, and a cut does not. */
	bool			is_uncut;

	/* Times, which are 0 if there are none: of its samples, and of all its records */
	u64			first_sample;
	u64			last_sample;
	u64			earliest;
	u64			latest;
	/* Of all the inputs that are written before it, and after it */
	u64			latest_before;
	u64			earliest_after;
	u32			nr_cpus_used;

	struct merge_member	*members;
	size_t			nr_members;
	/* A struct merge_counter for each ID, and thread if need be, that samples count for */
	struct data_table	counters;
	/* Inputs whose equal IDs stay equal have the same number here. */
	size_t			id_space;
	bool			has_new_ids;
	/* The struct merge_binary for each path where it disagrees with its run */
	struct data_table	binaries;
};

struct data_merge {
	struct data_origin	origin;
	/* In the order given, and in the order in which they are written */
	struct merge_input	*inputs;
	struct merge_input	**order;
	size_t			nr_inputs;
	struct list_head	runs;
	/* The description of the result */
	struct data_recording	recording;

	/* One for each of recording.events */
	struct merge_event	*events;
	/* Every record gets PERF_SAMPLE_IDENTIFIER, in place of PERF_SAMPLE_ID. */
	bool			adds_identifiers;
	/* An input has no sample_id_all, and the result has. */
	bool			adds_trailers;
	/* By old ID and ID space, the new ID */
	struct data_table	new_ids;
	u32			nr_groups;
	struct strbuf		groups;

	struct data_tracing	tracing;
	/* By identity, the u64 that is its ID; and the IDs that are taken */
	struct data_table	tracepoints;
	struct data_table	tracepoint_ids;
	/* Of pointers to the copies of tracing data that @tracing points into */
	struct strbuf		tracing_copies;

	/* By merge_binaries__key(), the string, for each path that has a build ID */
	struct data_table	paths;
	/* An input has a table of build IDs. */
	bool			has_table;
	/* A table can't tell the binaries apart, so the mappings get their IDs. */
	bool			ids_go_to_mappings;

	/* The first architecture that an input states, and that input */
	char			*arch;
	const struct merge_input *arch_input;
	/* An input has a time of day and the result has none, so files can't be dated. */
	bool			loses_dates;
	/* The JIT maps go along with the result, each under the new pid of its process. */
	bool			moves_jit_maps;
	/* An input is a bundle. */
	bool			has_bundle;
	/* The inputs disagree on which CPU is in which core and socket. */
	bool			mixes_topologies;
	/* The features whose differences have been warned of */
	DECLARE_BITMAP(warned, HEADER_FEAT_BITS);
};

/* scan.c: read all of @source, which is @input's, into @input, @run and @naming. */
int merge_scan(struct data_merge *merge, struct merge_input *input, struct merge_run *run,
	       struct data_source *source, struct data_naming *naming);

/*
 * runs.c: which inputs belong together, in which order they go, and which pids
 * and cgroups change. merge_runs__add() takes over @run, which is that of @input alone.
 */
struct merge_run *merge_run__new(const char *name);
void merge_run__delete(struct merge_run *run);
int merge_runs__add(struct data_merge *merge, struct merge_input *input, struct merge_run *run);
int merge_runs__settle(struct data_merge *merge);

/* events.c: which events are the same, how records tell them apart, and their IDs */
int merge_events__add(struct data_merge *merge, struct merge_input *input,
		      const struct data_recording *recording, char **names);
int merge_events__settle(struct data_merge *merge);
void merge_events__exit(struct data_merge *merge);

/*
 * tracing.c: the formats of tracepoints. merge_tracing__add() gives @attr, a
 * tracepoint called @name in @tracing, its new config. It fills in @event's raw fields.
 */
int merge_tracing__add(struct data_merge *merge, const struct merge_input *input,
		       const struct data_tracing *tracing, struct perf_event_attr *attr,
		       const char *name, struct merge_event *event);
int merge_tracing__settle(struct data_merge *merge);
void merge_tracing__exit(struct data_merge *merge);

/* binaries.c: the build IDs */
struct data_build_id;

/* Return the key for @path of the machine @pid, where all names of the kernel are one. */
u64 merge_binaries__key(const char *path, u16 cpumode, pid_t pid);
int merge_binaries__see_id(struct data_merge *merge, struct merge_run *run,
			   const struct data_build_id *entry, bool is_listed);
int merge_binaries__see_mapping(struct data_merge *merge, struct merge_run *run,
				const union perf_event *event);
/* Return whether @a and @b have different builds at one path. */
bool merge_binaries__differ(const struct merge_run *a, const struct merge_run *b);
/* Add the binaries of @from, which are those of @input, to input->run. */
int merge_binaries__join(struct data_merge *merge, struct merge_input *input,
			 const struct merge_run *from);
int merge_binaries__settle(struct data_merge *merge);
/* Return the ID that the mapping @event of @input is to get, or NULL. */
const struct build_id *merge_binaries__id_for(const struct data_merge *merge,
					      const struct merge_input *input,
					      const union perf_event *event);
/* Return whether @input has a build ID for the user mapping @event, which has none itself. */
bool merge_binaries__has_id(const struct merge_input *input, const union perf_event *event);
/* Return the ID of @run's kernel, or NULL. */
const struct build_id *merge_binaries__kernel_id(const struct merge_run *run);
void merge_binaries__exit(struct data_merge *merge);

/* kernel.c: where the kernel's addresses go. @event is a kernel MMAP, MMAP2 or KSYMBOL. */
int merge_kernel__see(struct merge_kernel *kernel, const union perf_event *event);
int merge_kernel__join(struct merge_kernel *kernel, const struct merge_kernel *from);
int merge_kernel__settle(struct data_merge *merge);
/* Return where the kernel address @address of a settled @kernel is in the result. */
u64 merge_kernel__move(const struct merge_kernel *kernel, u64 address);
/* Return whether @address is in the image of @kernel, or in one of its regions. */
bool merge_kernel__has(const struct merge_kernel *kernel, u64 address);

/* jit.c: which JIT maps may name code. merge_jit__pid() is 0 for a mapping that has no map. */
u32 merge_jit__pid(const union perf_event *event);
int merge_jit__see_birth(struct merge_run *run, const union perf_event *event);
int merge_jit__settle(struct data_merge *merge);

/* header.c: the features that describe the machine */
void merge_run__describe(struct merge_run *run, const struct data_recording *recording);
int merge_header__add(struct data_merge *merge, struct merge_input *input,
		      const struct data_recording *recording);
int merge_header__settle(struct data_merge *merge);

/* rewrite.c: a rewritten record is at most this much larger. */
#define MERGE_MAX_GROWTH	128

struct merge_rewriter {
	const struct data_merge		*merge;
	const struct merge_input	*input;
	/* Samples come in runs of one task on one CPU, so the last answers are kept. */
	u64				id;
	u64				new_id;
	u64				task;
	u64				new_task;
};

/* Return whether any sample of the input changes. */
bool merge_rewrite__changes_samples(const struct merge_rewriter *rewriter);

/*
 * Write the new form of @sample to @out, and point @sample at that. Its event becomes
 * one of @merged. It grows by one word at most. Returns 0, or an error after a message.
 */
int merge_rewrite__sample(struct merge_rewriter *rewriter, const struct data_recording *merged,
			  struct data_sample *sample, void *out);

/*
 * Write the new form of the kernel's record @event to @out, all but its @trailer. That
 * is changed to what the caller has to write with merge_rewrite__end().
 */
void merge_rewrite__body(struct merge_rewriter *rewriter, const union perf_event *event,
			 struct data_trailer *trailer, union perf_event *out);

/* Complete @out with @trailer. Returns 0, or an error after a message. */
int merge_rewrite__end(const struct merge_rewriter *rewriter, const struct data_trailer *trailer,
		       union perf_event *out);

/* Change @event, an ID_INDEX or EVENT_UPDATE. Returns false if it is about no known event. */
bool merge_rewrite__event_info(struct merge_rewriter *rewriter, union perf_event *event);

/*
 * share.c: return the stage on @source, which is that of @input, or NULL. Its recording
 * is @merged. @written is shared by the stages of one pass; its values are size_ts.
 */
struct data_source *merge_stage__new(struct data_source *source, const struct data_merge *merge,
				     const struct merge_input *input, struct data_recording *merged,
				     struct data_table *written);

#endif /* __PERF_DATA_MERGE_PLAN_H */
