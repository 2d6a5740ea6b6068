// SPDX-License-Identifier: GPL-2.0
/* The layout of each feature, be it a section of a file or a record of a pipe. */
#include <elf.h>
#include <linux/bpf.h>
#include <linux/kernel.h>
#include <linux/perf_event.h>
#include <stddef.h>

#include "layout-rows.h"
#include "layout-simpleperf.h"
#include "util/env.h"
#include "util/header.h"

/* A text that follows its length. @length is U32 or U64. */
#define COUNTED(length, name, ...) \
	GROUP(TABLE(length("len", SETS(LEN), HIDDEN), ROW(TEXT, name, SIZE_IN(LEN))), __VA_ARGS__)
#define STRING(name, ...)	COUNTED(U32, name, __VA_ARGS__)
#define NR32			U32("nr", SETS(NR), HIDDEN)
#define STRINGS(name)		ROW(GROUP, name, .members = string, COUNT_IN(NR))

static const struct data_field string[] = {
	STRING(NULL),
	END
};

static const struct data_field nothing[] = {
	END
};

static const struct data_field trace_format[] = {
	COUNTED(U64, NULL),
	END
};

static const struct data_field trace_system[] = {
	ROW(CSTRING, "name"),
	NR32,
	ROW(GROUP, "formats", .members = trace_format, COUNT_IN(NR)),
	END
};

static const struct data_field tracing_data[] = {
	ROW(BYTES, "magic", SIZE(10)),
	ROW(CSTRING, "version"),
	U8("big_endian", SETS(BIG_ENDIAN), .max = 1),
	U8("long_size", .max = 8),
	U32("page_size"),
	PAD(SIZE(sizeof("header_page"))),
	COUNTED(U64, "header_page"),
	PAD(SIZE(sizeof("header_event"))),
	COUNTED(U64, "header_event"),
	NR32,
	ROW(GROUP, "ftrace_formats", .members = trace_format, COUNT_IN(NR)),
	NR32,
	STRUCT("systems", trace_system, COUNT_IN(NR)),
	STRING("kallsyms"),
	STRING("printk_formats"),
	/* Version 0.6 added this field. In a pipe, up to 7 bytes of padding may follow instead. */
	COUNTED(U64, "saved_cmdlines", IF_AT_LEAST(LEFT, 8)),
	END
};

static const struct data_field build_id_entry[] = {
	U32("type", HIDDEN),
	U16("misc", HEX, SETS(MISC)),
	U16("size"),
	GROUP(data_layout__build_id),
	END
};

static const struct data_field sized_build_id_entry[] = {
	PEEK(offsetof(struct perf_event_header, size), 2, SIZE),
	GROUP(build_id_entry, SIZE_IN(SIZE)),
	END
};

static const struct data_field build_ids[] = {
	STRUCT("entries", sized_build_id_entry, COUNT_IN(LEFT)),
	END
};

static const struct data_field nrcpus[] = {
	U32("nr_cpus_available"),
	U32("nr_cpus_online"),
	END
};

static const struct data_field cmdline[] = {
	NR32,
	STRINGS("argv"),
	END
};

static const struct data_field event_desc_entry[] = {
	STRUCT("attr", data_layout__attr, SIZE_IN(SIZE), .unknown = DATA_UNKNOWN_ATTR),
	NR32,
	STRING("name"),
	U64("ids", COUNT_IN(NR)),
	END
};

static const struct data_field event_desc[] = {
	NR32,
	U32("attr_size", SETS(SIZE)),
	STRUCT("events", event_desc_entry, COUNT_IN(NR)),
	END
};

static const struct data_field cpu_dies[] = {
	NR32,
	STRINGS("die_siblings"),
	U32("die_ids", SIGNED, COUNT_IN(CPU_COUNT)),
	END
};

static const struct data_field cpu_places[] = {
	STRUCT("cpus", TABLE(U32("core_id", SIGNED), U32("socket_id", SIGNED)),
	       COUNT_IN(CPU_COUNT)),
	GROUP(cpu_dies, IF_AT_LEAST(LEFT, 8)),
	END
};

/* This feature was extended twice. Fewer than 8 more bytes are only a pipe's padding. */
static const struct data_field cpu_topology[] = {
	NR32,
	STRINGS("core_siblings"),
	NR32,
	STRINGS("thread_siblings"),
	GROUP(TABLE(GROUP(cpu_places, IF_AT_LEAST(LEFT, 8))), IF_NOT(CPU_COUNT, 0)),
	END
};

static const struct data_field numa_node[] = {
	U32("node"),
	U64("mem_total"),
	U64("mem_free"),
	STRING("cpus"),
	END
};

static const struct data_field numa_topology[] = {
	NR32,
	STRUCT("nodes", numa_node, COUNT_IN(NR)),
	END
};

static const struct data_field pmu_mappings[] = {
	NR32,
	STRUCT("pmus", TABLE(U32("type"), STRING("name")), COUNT_IN(NR)),
	END
};

static const struct data_field group_desc[] = {
	NR32,
	STRUCT("groups", TABLE(STRING("name"), U32("leader_idx"), U32("nr_members")), COUNT_IN(NR)),
	END
};

static const struct data_field auxtrace_index_entry[] = {
	U64("file_offset"),
	U64("size"),
	END
};

/* simpleperf puts no count in front, which makes its size a multiple of an entry's. */
static const struct data_field auxtrace_index[] = {
	STRUCT("entries", auxtrace_index_entry, COUNT_IN(LEFT), IF_CLEAR(LEFT, 15)),
	GROUP(TABLE(U64("nr", SETS(NR), HIDDEN),
		    STRUCT("entries", auxtrace_index_entry, COUNT_IN(NR))), IF_NOT(LEFT, 0)),
	END
};

static const struct data_field cache_level[] = {
	U32("level"),
	U32("line_size"),
	U32("sets"),
	U32("ways"),
	STRING("type"),
	STRING("size"),
	STRING("map"),
	END
};

static const struct data_field caches[] = {
	U32("version", SETS(TAG)),
	GROUP(TABLE(NR32, STRUCT("caches", cache_level, COUNT_IN(NR))), IF_IS(TAG, 1)),
	END
};

static const struct data_field sample_time[] = {
	U64("first_sample_time"),
	U64("last_sample_time"),
	END
};

static const struct data_field memory_node[] = {
	U64("node"),
	U64("size"),
	U64("nr_bits", SETS(NR_WORDS)),
	U64("blocks", HEX, COUNT_IN(NR_WORDS)),
	END
};

static const struct data_field memory_nodes[] = {
	U64("block_size"),
	U64("nr", SETS(NR), HIDDEN),
	STRUCT("nodes", memory_node, COUNT_IN(NR)),
	END
};

static const struct data_field mem_topology[] = {
	U64("version", SETS(TAG)),
	GROUP(memory_nodes, IF_IS(TAG, 1)),
	END
};

static const struct data_name bpf_prog_types[] = {
	NAME(BPF_PROG_TYPE_, UNSPEC),
	NAME(BPF_PROG_TYPE_, SOCKET_FILTER),
	NAME(BPF_PROG_TYPE_, KPROBE),
	NAME(BPF_PROG_TYPE_, SCHED_CLS),
	NAME(BPF_PROG_TYPE_, SCHED_ACT),
	NAME(BPF_PROG_TYPE_, TRACEPOINT),
	NAME(BPF_PROG_TYPE_, XDP),
	NAME(BPF_PROG_TYPE_, PERF_EVENT),
	NAME(BPF_PROG_TYPE_, CGROUP_SKB),
	NAME(BPF_PROG_TYPE_, CGROUP_SOCK),
	NAME(BPF_PROG_TYPE_, LWT_IN),
	NAME(BPF_PROG_TYPE_, LWT_OUT),
	NAME(BPF_PROG_TYPE_, LWT_XMIT),
	NAME(BPF_PROG_TYPE_, SOCK_OPS),
	NAME(BPF_PROG_TYPE_, SK_SKB),
	NAME(BPF_PROG_TYPE_, CGROUP_DEVICE),
	NAME(BPF_PROG_TYPE_, SK_MSG),
	NAME(BPF_PROG_TYPE_, RAW_TRACEPOINT),
	NAME(BPF_PROG_TYPE_, CGROUP_SOCK_ADDR),
	NAME(BPF_PROG_TYPE_, LWT_SEG6LOCAL),
	NAME(BPF_PROG_TYPE_, LIRC_MODE2),
	NAME(BPF_PROG_TYPE_, SK_REUSEPORT),
	NAME(BPF_PROG_TYPE_, FLOW_DISSECTOR),
	NAME(BPF_PROG_TYPE_, CGROUP_SYSCTL),
	NAME(BPF_PROG_TYPE_, RAW_TRACEPOINT_WRITABLE),
	NAME(BPF_PROG_TYPE_, CGROUP_SOCKOPT),
	NAME(BPF_PROG_TYPE_, TRACING),
	NAME(BPF_PROG_TYPE_, STRUCT_OPS),
	NAME(BPF_PROG_TYPE_, EXT),
	NAME(BPF_PROG_TYPE_, LSM),
	NAME(BPF_PROG_TYPE_, SK_LOOKUP),
	NAME(BPF_PROG_TYPE_, SYSCALL),
	NAME(BPF_PROG_TYPE_, NETFILTER),
	{ .name = NULL }
};

/* The pointers in a bpf_prog_info are stored as offsets into the data that follows it. */
static const struct data_field bpf_prog_info[] = {
	MAY_END,
	U32("type", ENUM(bpf_prog_types)),
	U32("id"),
	ROW(BYTES, "tag", SIZE(BPF_TAG_SIZE)),
	U32("jited_prog_len"),
	U32("xlated_prog_len"),
	U64("jited_prog_insns", HEX),
	U64("xlated_prog_insns", HEX),
	U64("load_time"),
	U32("created_by_uid"),
	U32("nr_map_ids"),
	U64("map_ids", HEX),
	ROW(TEXT, "name", SIZE(BPF_OBJ_NAME_LEN)),
	U32("ifindex"),
	ROW(BITFIELDS, "flags", SIZE(4), .members = TABLE(BITS("gpl_compatible", 0, 1))),
	U64("netns_dev"),
	U64("netns_ino"),
	U32("nr_jited_ksyms"),
	U32("nr_jited_func_lens"),
	U64("jited_ksyms", HEX),
	U64("jited_func_lens", HEX),
	U32("btf_id"),
	U32("func_info_rec_size"),
	U64("func_info", HEX),
	U32("nr_func_info"),
	U32("nr_line_info"),
	U64("line_info", HEX),
	U64("jited_line_info", HEX),
	U32("nr_jited_line_info"),
	U32("line_info_rec_size"),
	U32("jited_line_info_rec_size"),
	U32("nr_prog_tags"),
	U64("prog_tags", HEX),
	U64("run_time_ns"),
	U64("run_cnt"),
	U64("recursion_misses"),
	U32("verified_insns"),
	U32("attach_btf_obj_id"),
	U32("attach_btf_id"),
	END
};

static const struct data_field bpf_program[] = {
	U32("info_len", SETS(SIZE)),
	U32("data_len", SETS(LEN)),
	U64("arrays", HEX),
	STRUCT("info", bpf_prog_info, SIZE_IN(SIZE), .unknown = DATA_UNKNOWN_BPF),
	ROW(OPAQUE, "data", SIZE_IN(LEN), .unknown = DATA_UNKNOWN_BPF),
	END
};

static const struct data_field bpf_programs[] = {
	NR32,
	STRUCT("programs", bpf_program, COUNT_IN(NR)),
	END
};

static const struct data_field bpf_btf[] = {
	U32("id"),
	U32("data_size", SETS(LEN)),
	ROW(OPAQUE, "data", SIZE_IN(LEN), .unknown = DATA_UNKNOWN_BPF),
	END
};

static const struct data_field bpf_btfs[] = {
	NR32,
	STRUCT("btfs", bpf_btf, COUNT_IN(NR)),
	END
};

static const struct data_field compressed[] = {
	U32("version"),
	U32("comp_type", ENUM(NAMES(NAME(PERF_COMP_, NONE), NAME(PERF_COMP_, ZSTD)))),
	U32("level"),
	U32("ratio"),
	U32("mmap_len"),
	END
};

static const struct data_field pmu_cap[] = {
	STRING("name"),
	STRING("value"),
	END
};

static const struct data_field cpu_pmu_caps[] = {
	NR32,
	STRUCT("caps", pmu_cap, COUNT_IN(NR)),
	END
};

static const struct data_field pmu_caps[] = {
	NR32,
	STRUCT("pmus", TABLE(GROUP(cpu_pmu_caps), STRING("name")), COUNT_IN(NR)),
	END
};

static const struct data_field clock_data[] = {
	U32("version"),
	U32("clockid", .show = DATA_SHOW_SIGNED_ENUM, .names = data_layout__clocks),
	U64("wall_clock_ns"),
	U64("clockid_ns"),
	END
};

static const struct data_field hybrid_topology[] = {
	NR32,
	STRUCT("pmus", TABLE(STRING("name"), STRING("cpus")), COUNT_IN(NR)),
	END
};

static const struct data_field sched_domain[] = {
	U32("domain"),
	STRING("name", IF_AT_LEAST(TAG, 17)),
	STRING("cpumask"),
	STRING("cpulist"),
	END
};

static const struct data_field cpu_domains[] = {
	U32("cpu"),
	NR32,
	STRUCT("domains", sched_domain, COUNT_IN(NR)),
	END
};

static const struct data_field cpu_domain_info[] = {
	U32("schedstat_version", SETS(TAG)),
	U32("max_sched_domains"),
	STRUCT("cpus", cpu_domains, COUNT_IN(LEFT)),
	END
};

static const struct data_name machines[] = {
	NAME(EM_, 386),
	NAME(EM_, 68K),
	NAME(EM_, AARCH64),
	NAME(EM_, ALPHA),
	NAME(EM_, ARM),
	NAME(EM_, MIPS),
	NAME(EM_, PARISC),
	NAME(EM_, PPC),
	NAME(EM_, PPC64),
	NAME(EM_, RISCV),
	NAME(EM_, S390),
	NAME(EM_, SH),
	NAME(EM_, SPARC),
	NAME(EM_, SPARCV9),
	NAME(EM_, X86_64),
	NAME(EM_, XTENSA),
	{ .name = NULL }
};

static const struct data_field e_machine[] = {
	U32("e_machine", ENUM(machines)),
	U32("e_flags", HEX),
	END
};

static const struct data_layout features[] = {
	[HEADER_TRACING_DATA] = { .fields = tracing_data, .has_own_order = true },
	[HEADER_BUILD_ID] = { .fields = build_ids },
	[HEADER_HOSTNAME] = { .fields = TABLE(STRING("hostname")) },
	[HEADER_OSRELEASE] = { .fields = TABLE(STRING("os_release")) },
	[HEADER_VERSION] = { .fields = TABLE(STRING("version")) },
	[HEADER_ARCH] = { .fields = TABLE(STRING("arch")) },
	[HEADER_NRCPUS] = { .fields = nrcpus },
	[HEADER_CPUDESC] = { .fields = TABLE(STRING("cpu_desc")) },
	[HEADER_CPUID] = { .fields = TABLE(STRING("cpuid")) },
	[HEADER_TOTAL_MEM] = { .fields = TABLE(U64("total_mem_kb")) },
	[HEADER_CMDLINE] = { .fields = cmdline },
	[HEADER_EVENT_DESC] = { .fields = event_desc },
	[HEADER_CPU_TOPOLOGY] = { .fields = cpu_topology },
	[HEADER_NUMA_TOPOLOGY] = { .fields = numa_topology },
	[HEADER_BRANCH_STACK] = { .fields = nothing },
	[HEADER_PMU_MAPPINGS] = { .fields = pmu_mappings },
	[HEADER_GROUP_DESC] = { .fields = group_desc },
	[HEADER_AUXTRACE] = { .fields = auxtrace_index },
	[HEADER_STAT] = { .fields = nothing },
	[HEADER_CACHE] = { .fields = caches },
	[HEADER_SAMPLE_TIME] = { .fields = sample_time },
	[HEADER_MEM_TOPOLOGY] = { .fields = mem_topology },
	[HEADER_CLOCKID] = { .fields = TABLE(U64("clockid_res_ns")) },
	[HEADER_DIR_FORMAT] = { .fields = TABLE(U64("version")) },
	[HEADER_BPF_PROG_INFO] = { .fields = bpf_programs, .unknown = DATA_UNKNOWN_BPF },
	[HEADER_BPF_BTF] = { .fields = bpf_btfs, .unknown = DATA_UNKNOWN_BPF },
	[HEADER_COMPRESSED] = { .fields = compressed },
	[HEADER_CPU_PMU_CAPS] = { .fields = cpu_pmu_caps },
	[HEADER_CLOCK_DATA] = { .fields = clock_data },
	[HEADER_HYBRID_TOPOLOGY] = { .fields = hybrid_topology },
	[HEADER_PMU_CAPS] = { .fields = pmu_caps },
	[HEADER_CPU_DOMAIN_INFO] = { .fields = cpu_domain_info },
	[HEADER_E_MACHINE] = { .fields = e_machine },
	[HEADER_CLN_SIZE] = { .fields = TABLE(U32("cacheline_size")) },
};

const struct data_layout *data_layout__feature(u64 feature)
{
	if (feature >= ARRAY_SIZE(features))
		return data_layout__simpleperf_feature(feature);
	return features[feature].fields ? &features[feature] : NULL;
}

const char *data_layout__feature_name(u64 feature)
{
	const struct data_layout *layout = data_layout__feature(feature);

	if (!layout)
		return NULL;
	return layout->name ? layout->name : header_feat__name(feature);
}
