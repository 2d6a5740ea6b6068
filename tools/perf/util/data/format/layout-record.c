// SPDX-License-Identifier: GPL-2.0
/* The layout of each of the kernel's records, between its header and its sample_id. */
#include <linux/kernel.h>
#include <perf/event.h>
#include <stddef.h>

#include "layout-rows.h"
#include "layout-simpleperf.h"
#include "util/event.h"

#define MISC_FLAG(name) NAME(PERF_RECORD_MISC_, name)

const struct data_field data_layout__record_header[] = {
	U32("type"),
	U16("misc", SETS(MISC)),
	U16("size"),
	END
};

const struct data_name data_layout__cpumodes[] = {
	NAME(PERF_RECORD_MISC_, CPUMODE_UNKNOWN),
	NAME(PERF_RECORD_MISC_, KERNEL),
	NAME(PERF_RECORD_MISC_, USER),
	NAME(PERF_RECORD_MISC_, HYPERVISOR),
	NAME(PERF_RECORD_MISC_, GUEST_KERNEL),
	NAME(PERF_RECORD_MISC_, GUEST_USER),
	{ .name = NULL }
};

static const struct data_name mmap_misc_flags[] = {
	NAME(PERF_RECORD_MISC_, PROC_MAP_PARSE_TIMEOUT),
	NAME(PERF_RECORD_MISC_, MMAP_DATA),
	NAME(PERF_RECORD_MISC_, MMAP_BUILD_ID),
	{ .name = NULL }
};

static const struct data_name switch_misc_flags[] = {
	NAME(PERF_RECORD_MISC_, SWITCH_OUT),
	NAME(PERF_RECORD_MISC_, SWITCH_OUT_PREEMPT),
	{ .name = NULL }
};

static const struct data_field nothing[] = {
	END
};

static const struct data_field mmap_record[] = {
	PID("pid"),
	PID("tid"),
	U64("start", HEX),
	U64("len", HEX),
	U64("pgoff", HEX),
	REST_IS_STRING("filename"),
	END
};

static const struct data_field mmap2_inode[] = {
	U32("maj"),
	U32("min"),
	U64("ino"),
	U64("ino_generation"),
	END
};

/* Unused bytes may hold junk. */
const struct data_field data_layout__sized_build_id[] = {
	ROW(BYTES, "build_id", SIZE_IN(LEN)),
	PAD(SIZE_IN(LEFT)),
	END
};

static const struct data_field mmap2_build_id[] = {
	U8("build_id_size", SETS(LEN)),
	PAD(SIZE(3)),
	GROUP(data_layout__sized_build_id, SIZE(20)),
	END
};

/* Only the bits that all architectures share. */
static const struct data_name protections[] = {
	{ 1, "READ" },
	{ 2, "WRITE" },
	{ 4, "EXEC" },
	{ .name = NULL }
};

static const struct data_name map_flags[] = {
	{ 1, "SHARED" },
	{ 2, "PRIVATE" },
	{ .name = NULL }
};

static const struct data_field mmap2_protection[] = {
	U32("prot", FLAGS(protections)),
	U32("flags", FLAGS(map_flags)),
	END
};

static const struct data_field mmap2_record[] = {
	PID("pid"),
	PID("tid"),
	U64("start", HEX),
	U64("len", HEX),
	U64("pgoff", HEX),
	GROUP(mmap2_inode, IF_CLEAR(MISC, PERF_RECORD_MISC_MMAP_BUILD_ID)),
	GROUP(mmap2_build_id, IF_SET(MISC, PERF_RECORD_MISC_MMAP_BUILD_ID)),
	/*
	 * The kernel of RHEL 7.0 has no prot and flags, though its perf may write them in the
	 * same file. The largest prot is the file mode that perf inject --jit has put there,
	 * which has 16 bits. So in either byte order its first or its third byte is 0, and
	 * a path must follow the flags. A record that fails either test is a short one.
	 */
	PEEK(0, 1, EARLY_PATH),
	PEEK(2, 1, EARLY_PATH, IF_NOT(EARLY_PATH, 0)),
	PEEK(0, 1, EARLY_PATH, IF_IS(LEFT, 8)),
	GROUP(mmap2_protection, IF_IS(EARLY_PATH, 0)),
	REST_IS_STRING("filename"),
	END
};

static const struct data_field lost_record[] = {
	U64("id"),
	U64("lost"),
	END
};

static const struct data_field comm_record[] = {
	PID("pid"),
	PID("tid"),
	REST_IS_STRING("comm"),
	END
};

static const struct data_field task_record[] = {
	PID("pid"),
	PID("ppid"),
	PID("tid"),
	PID("ptid"),
	/* Linux 2.6.31 has no time. */
	MAY_END,
	U64("time"),
	END
};

static const struct data_field throttle_record[] = {
	U64("time"),
	U64("id"),
	U64("stream_id"),
	END
};

static const struct data_field read_record[] = {
	PID("pid"),
	PID("tid"),
	STRUCT("read", data_layout__read_values),
	END
};

static const struct data_name aux_flags[] = {
	NAME(PERF_AUX_FLAG_, TRUNCATED),
	NAME(PERF_AUX_FLAG_, OVERWRITE),
	NAME(PERF_AUX_FLAG_, PARTIAL),
	NAME(PERF_AUX_FLAG_, COLLISION),
	{ .name = NULL }
};

static const struct data_field aux_record[] = {
	U64("aux_offset", HEX),
	U64("aux_size"),
	U64("flags", FLAGS(aux_flags)),
	END
};

static const struct data_field itrace_start_record[] = {
	PID("pid"),
	PID("tid"),
	END
};

static const struct data_field switch_cpu_wide_record[] = {
	PID("next_prev_pid"),
	PID("next_prev_tid"),
	END
};

static const struct data_field namespaces_record[] = {
	PID("pid"),
	PID("tid"),
	U64("nr_namespaces", SETS(NR)),
	STRUCT("link_info", TABLE(U64("dev"), U64("ino")), COUNT_IN(NR)),
	END
};

static const struct data_name ksymbol_types[] = {
	NAME(PERF_RECORD_KSYMBOL_TYPE_, UNKNOWN),
	NAME(PERF_RECORD_KSYMBOL_TYPE_, BPF),
	NAME(PERF_RECORD_KSYMBOL_TYPE_, OOL),
	{ .name = NULL }
};

static const struct data_field ksymbol_record[] = {
	U64("addr", HEX),
	U32("len"),
	U16("ksym_type", ENUM(ksymbol_types)),
	U16("flags", FLAGS(NAMES(NAME(PERF_RECORD_KSYMBOL_FLAGS_, UNREGISTER)))),
	ROW(CSTRING, "name"),
	END
};

static const struct data_name bpf_event_types[] = {
	NAME(PERF_BPF_EVENT_, UNKNOWN),
	NAME(PERF_BPF_EVENT_, PROG_LOAD),
	NAME(PERF_BPF_EVENT_, PROG_UNLOAD),
	{ .name = NULL }
};

static const struct data_field bpf_event_record[] = {
	U16("bpf_type", ENUM(bpf_event_types)),
	U16("flags", HEX),
	U32("id"),
	ROW(BYTES, "tag", SIZE(BPF_TAG_SIZE)),
	END
};

static const struct data_field cgroup_record[] = {
	U64("id"),
	REST_IS_STRING("path"),
	END
};

static const struct data_field text_poke_record[] = {
	U64("addr", HEX),
	U16("old_len", SETS(SIZE)),
	U16("new_len", SETS(LEN)),
	ROW(BYTES, "old_bytes", SIZE_IN(SIZE)),
	ROW(BYTES, "new_bytes", SIZE_IN(LEN)),
	END
};

static const struct data_field callchain_deferred_record[] = {
	U64("cookie", HEX),
	U64("nr", SETS(NR), HIDDEN),
	U64("callchain", .show = DATA_SHOW_IP, COUNT_IN(NR)),
	END
};

static const struct data_layout records[] = {
	[PERF_RECORD_MMAP] = { .fields = mmap_record, .misc_flags = mmap_misc_flags },
	[PERF_RECORD_LOST] = { .fields = lost_record },
	[PERF_RECORD_COMM] = { .fields = comm_record, .misc_flags = NAMES(MISC_FLAG(COMM_EXEC)) },
	[PERF_RECORD_EXIT] = { .fields = task_record },
	[PERF_RECORD_THROTTLE] = { .fields = throttle_record },
	[PERF_RECORD_UNTHROTTLE] = { .fields = throttle_record },
	[PERF_RECORD_FORK] = { .fields = task_record, .misc_flags = NAMES(MISC_FLAG(FORK_EXEC)) },
	[PERF_RECORD_READ] = { .fields = read_record },
	[PERF_RECORD_SAMPLE] = {
		.fields = data_layout__sample, .misc_flags = NAMES(MISC_FLAG(EXACT_IP)),
	},
	[PERF_RECORD_MMAP2] = { .fields = mmap2_record, .misc_flags = mmap_misc_flags },
	[PERF_RECORD_AUX] = { .fields = aux_record },
	[PERF_RECORD_ITRACE_START] = { .fields = itrace_start_record },
	[PERF_RECORD_LOST_SAMPLES] = {
		.fields = TABLE(U64("lost")), .misc_flags = NAMES(MISC_FLAG(LOST_SAMPLES_BPF)),
	},
	[PERF_RECORD_SWITCH] = { .fields = nothing, .misc_flags = switch_misc_flags },
	[PERF_RECORD_SWITCH_CPU_WIDE] = {
		.fields = switch_cpu_wide_record, .misc_flags = switch_misc_flags,
	},
	[PERF_RECORD_NAMESPACES] = { .fields = namespaces_record },
	[PERF_RECORD_KSYMBOL] = { .fields = ksymbol_record, .may_be_oversized = true },
	[PERF_RECORD_BPF_EVENT] = { .fields = bpf_event_record, .may_be_oversized = true },
	[PERF_RECORD_CGROUP] = { .fields = cgroup_record },
	[PERF_RECORD_TEXT_POKE] = { .fields = text_poke_record, .may_be_oversized = true },
	[PERF_RECORD_AUX_OUTPUT_HW_ID] = { .fields = TABLE(U64("hw_id")) },
	[PERF_RECORD_CALLCHAIN_DEFERRED] = { .fields = callchain_deferred_record },
};

const struct data_layout *data_layout__record(u32 type)
{
	if (type >= PERF_RECORD_HEADER_MAX)
		return data_layout__simpleperf_record(type);
	if (type >= ARRAY_SIZE(records))
		return data_layout__user_record(type);
	return records[type].fields ? &records[type] : NULL;
}

u32 data_layout__next_record(u32 type)
{
	do {
		type = type + 1 == PERF_RECORD_HEADER_MAX ? SIMPLEPERF_RECORD_FIRST : type + 1;
	} while (type < SIMPLEPERF_RECORD_MAX && !data_layout__record(type));
	return type < SIMPLEPERF_RECORD_MAX ? type : 0;
}

const char *data_layout__record_name(u32 type)
{
	const struct data_layout *layout = data_layout__record(type);

	if (!layout)
		return NULL;
	return layout->name ? layout->name : perf_event__name(type);
}
