// SPDX-License-Identifier: GPL-2.0
/* The layout of each record that perf adds to the kernel's, after its header. */
#include <linux/kernel.h>
#include <perf/event.h>
#include <stddef.h>

#include "layout-rows.h"
#include "layout-simpleperf.h"
#include "util/auxtrace.h"
#include "util/event.h"

const struct data_name data_layout__build_id_flags[] = {
	NAME(PERF_RECORD_MISC_, BUILD_ID_SIZE),
	{ .name = NULL }
};

static const struct data_field nothing[] = {
	END
};

static const struct data_field attr_record[] = {
	PEEK(offsetof(struct perf_event_attr, size), 4, SIZE),
	STRUCT("attr", data_layout__attr, SIZE(PERF_ATTR_SIZE_VER0), IF_IS(SIZE, 0)),
	STRUCT("attr", data_layout__attr, SIZE_IN(SIZE), IF_NOT(SIZE, 0),
	       .unknown = DATA_UNKNOWN_ATTR),
	U64("ids", COUNT_IN(LEFT)),
	END
};

/* The name is trimmed to a multiple of 8 bytes, which may leave out its NUL. */
static const struct data_field event_type_record[] = {
	U64("config"),
	ROW(TEXT, "name", SIZE_IN(LEFT)),
	END
};

static const struct data_field tracing_data_record[] = {
	U32("data_size", SETS(LEN)),
	/* perf writes the data after the record, and an older simpleperf inside it. */
	ROW(BYTES, "data", SIZE_IN(LEN), IF_AT_LEAST(LEFT, SIMPLEPERF_ALIGN)),
	PAD(SIZE_IN(LEFT)),
	END
};

/* Before 2.6.35 there is no pid, and the name is padded to a multiple of 64 bytes. */
static const struct data_field legacy_build_id_pid[] = {
	U32("pid", SIGNED, WHEN(LEFT, 63, DIFFERENT, 24)),
	END
};

const struct data_field data_layout__build_id[] = {
	U32("pid", SIGNED, IF_IS(LEGACY, false)),
	GROUP(legacy_build_id_pid, IF_IS(LEGACY, true)),
	PEEK(20, 1, LEN),
	GROUP(data_layout__sized_build_id, SIZE(20), IF_SET(MISC, PERF_RECORD_MISC_BUILD_ID_SIZE)),
	ROW(BYTES, "build_id", SIZE(20), IF_CLEAR(MISC, PERF_RECORD_MISC_BUILD_ID_SIZE)),
	PAD(SIZE(4)),
	REST_IS_STRING("filename"),
	END
};

static const struct data_field id_index_entry[] = {
	U64("id"),
	U64("idx"),
	U64("cpu", SIGNED),
	U64("tid", SIGNED),
	END
};

static const struct data_field id_index_guest[] = {
	U64("machine_pid", SIGNED),
	U64("vcpu", SIGNED),
	END
};

static const struct data_field id_index_record[] = {
	U64("nr", SETS(NR), HIDDEN),
	STRUCT("entries", id_index_entry, COUNT_IN(NR)),
	MAY_END,
	STRUCT("guests", id_index_guest, COUNT_IN(NR)),
	END
};

static const struct data_name auxtrace_types[] = {
	NAME(PERF_AUXTRACE_, UNKNOWN),
	NAME(PERF_AUXTRACE_, INTEL_PT),
	NAME(PERF_AUXTRACE_, INTEL_BTS),
	NAME(PERF_AUXTRACE_, CS_ETM),
	NAME(PERF_AUXTRACE_, ARM_SPE),
	NAME(PERF_AUXTRACE_, S390_CPUMSF),
	NAME(PERF_AUXTRACE_, HISI_PTT),
	NAME(PERF_AUXTRACE_, VPA_DTL),
	{ .name = NULL }
};

static const struct data_field auxtrace_info_record[] = {
	U32("auxtrace_type", ENUM(auxtrace_types)),
	PAD(SIZE(4)),
	U64("priv", HEX, COUNT_IN(LEFT)),
	END
};

static const struct data_field auxtrace_record[] = {
	U64("aux_size"),
	U64("aux_offset", HEX),
	U64("reference", HEX),
	U32("idx"),
	PID("tid"),
	CPU("cpu"),
	PAD(SIZE(4)),
	END
};

static const struct data_field auxtrace_guest_error[] = {
	ROW(TEXT, "msg", SIZE(MAX_AUXTRACE_ERROR_MSG)),
	U32("machine_pid", SIGNED),
	U32("vcpu", SIGNED),
	END
};

static const struct data_field auxtrace_error_record[] = {
	U32("error_type", ENUM(NAMES(NAME(PERF_AUXTRACE_ERROR_, ITRACE)))),
	U32("code", SIGNED),
	CPU("cpu"),
	PID("pid"),
	PID("tid"),
	U32("fmt", SETS(TAG)),
	U64("ip", HEX),
	U64("time", IF_AT_LEAST(TAG, 1)),
	ROW(TEXT, "msg", SIZE_IN(LEFT), IF_CLEAR(TAG, ~1U)),
	GROUP(auxtrace_guest_error, IF_AT_LEAST(TAG, 2)),
	END
};

static const struct data_field thread_map_record[] = {
	U64("nr", SETS(NR), HIDDEN),
	STRUCT("entries", TABLE(U64("pid", SIGNED), ROW(TEXT, "comm", SIZE(16))), COUNT_IN(NR)),
	END
};

static const struct data_name cpu_map_types[] = {
	NAME(PERF_CPU_MAP__, CPUS),
	NAME(PERF_CPU_MAP__, MASK),
	NAME(PERF_CPU_MAP__, RANGE_CPUS),
	{ .name = NULL }
};

static const struct data_field cpu_list[] = {
	U16("nr", SETS(NR), HIDDEN),
	U16("cpus", SIGNED, COUNT_IN(NR)),
	END
};

static const struct data_field cpu_mask[] = {
	U16("nr", SETS(NR), HIDDEN),
	U16("long_size", SETS(LEN), .max = 8),
	U32("mask", HEX, COUNT_IN(NR), IF_IS(LEN, 4)),
	PAD(SIZE(4), IF_IS(LEN, 8)),
	U64("mask", HEX, COUNT_IN(NR), IF_IS(LEN, 8)),
	END
};

static const struct data_field cpu_range[] = {
	U8("any_cpu"),
	PAD(SIZE(1)),
	U16("start_cpu", SIGNED),
	U16("end_cpu", SIGNED),
	END
};

static const struct data_field cpu_map_record[] = {
	U16("map_type", ENUM(cpu_map_types), SETS(TAG)),
	GROUP(cpu_list, IF_IS(TAG, PERF_CPU_MAP__CPUS)),
	GROUP(cpu_mask, IF_IS(TAG, PERF_CPU_MAP__MASK)),
	GROUP(cpu_range, IF_IS(TAG, PERF_CPU_MAP__RANGE_CPUS)),
	END
};

static const struct data_name stat_config_terms[] = {
	NAME(PERF_STAT_CONFIG_TERM__, AGGR_MODE),
	NAME(PERF_STAT_CONFIG_TERM__, INTERVAL),
	NAME(PERF_STAT_CONFIG_TERM__, SCALE),
	NAME(PERF_STAT_CONFIG_TERM__, AGGR_LEVEL),
	{ .name = NULL }
};

static const struct data_field stat_config_record[] = {
	U64("nr", SETS(NR), HIDDEN),
	STRUCT("terms", TABLE(U64("tag", ENUM(stat_config_terms)), U64("val")), COUNT_IN(NR)),
	END
};

static const struct data_field stat_record[] = {
	U64("id"),
	CPU("cpu"),
	U32("thread"),
	U64("val"),
	U64("ena"),
	U64("run"),
	END
};

static const struct data_name stat_round_types[] = {
	NAME(PERF_STAT_ROUND_TYPE__, INTERVAL),
	NAME(PERF_STAT_ROUND_TYPE__, FINAL),
	{ .name = NULL }
};

static const struct data_field stat_round_record[] = {
	U64("round_type", ENUM(stat_round_types)),
	U64("time"),
	END
};

static const struct data_name event_update_types[] = {
	NAME(PERF_EVENT_UPDATE__, UNIT),
	NAME(PERF_EVENT_UPDATE__, SCALE),
	NAME(PERF_EVENT_UPDATE__, NAME),
	NAME(PERF_EVENT_UPDATE__, CPUS),
	{ .name = NULL }
};

static const struct data_field event_update_record[] = {
	U64("update_type", ENUM(event_update_types), SETS(SIZE)),
	U64("id"),
	REST_IS_STRING("unit", IF_IS(SIZE, PERF_EVENT_UPDATE__UNIT)),
	ROW(FLOAT, "scale", SIZE(8), IF_IS(SIZE, PERF_EVENT_UPDATE__SCALE)),
	REST_IS_STRING("name", IF_IS(SIZE, PERF_EVENT_UPDATE__NAME)),
	STRUCT("cpus", cpu_map_record, IF_IS(SIZE, PERF_EVENT_UPDATE__CPUS)),
	END
};

static const struct data_field time_conv_record[] = {
	U64("time_shift"),
	U64("time_mult"),
	U64("time_zero"),
	MAY_END,
	U64("time_cycles"),
	U64("time_mask", HEX),
	U8("cap_user_time_zero"),
	U8("cap_user_time_short"),
	PAD(SIZE(6)),
	END
};

/* The feature itself follows, and the walker takes its layout from feat_id. */
static const struct data_field feature_record[] = {
	U64("feat_id", SETS(TAG)),
	END
};

static const struct data_field compressed_record[] = {
	PAD(SIZE_IN(LEFT)),
	END
};

static const struct data_field compressed2_record[] = {
	U64("data_size", SETS(LEN)),
	PAD(SIZE_IN(LEN)),
	PAD(SIZE_IN(LEFT)),
	END
};

static const struct data_field bpf_metadata_entry[] = {
	ROW(TEXT, "key", SIZE(BPF_METADATA_KEY_LEN)),
	ROW(TEXT, "value", SIZE(BPF_METADATA_VALUE_LEN)),
	END
};

static const struct data_field bpf_metadata_record[] = {
	ROW(TEXT, "prog_name", SIZE(BPF_PROG_NAME_LEN)),
	U64("nr_entries", SETS(NR), HIDDEN),
	STRUCT("entries", bpf_metadata_entry, COUNT_IN(NR)),
	END
};

static const struct data_field schedstat_cpu[] = {
	U32("yld_count"),
	U32("array_exp"),
	U32("sched_count"),
	U32("sched_goidle"),
	U32("ttwu_count"),
	U32("ttwu_local"),
	U64("rq_cpu_time"),
	U64("run_delay"),
	U64("pcount"),
	END
};

static const struct data_field load_balance[] = {
	U32("lb_count"),
	U32("lb_balanced"),
	U32("lb_failed"),
	U32("lb_imbalance", IF_NOT(TAG, 17)),
	U32("lb_imbalance_load", IF_IS(TAG, 17)),
	U32("lb_imbalance_util", IF_IS(TAG, 17)),
	U32("lb_imbalance_task", IF_IS(TAG, 17)),
	U32("lb_imbalance_misfit", IF_IS(TAG, 17)),
	U32("lb_gained"),
	U32("lb_hot_gained"),
	U32("lb_nobusyq"),
	U32("lb_nobusyg"),
	END
};

static const struct data_field schedstat_domain[] = {
	STRUCT("idle", load_balance, IF_IS(TAG, 15)),
	STRUCT("busy", load_balance),
	STRUCT("idle", load_balance, IF_NOT(TAG, 15)),
	STRUCT("newidle", load_balance),
	U32("alb_count"),
	U32("alb_failed"),
	U32("alb_pushed"),
	U32("sbe_count"),
	U32("sbe_balanced"),
	U32("sbe_pushed"),
	U32("sbf_count"),
	U32("sbf_balanced"),
	U32("sbf_pushed"),
	U32("ttwu_wake_remote"),
	U32("ttwu_move_affine"),
	U32("ttwu_move_balance"),
	END
};

static const struct data_field schedstat_cpu_record[] = {
	U64("timestamp"),
	CPU("cpu"),
	U16("version", SETS(TAG)),
	PAD(SIZE(2)),
	GROUP(schedstat_cpu, IF_IS(TAG, 15)),
	GROUP(schedstat_cpu, IF_IS(TAG, 16)),
	GROUP(schedstat_cpu, IF_IS(TAG, 17)),
	END
};

static const struct data_field schedstat_domain_record[] = {
	U64("timestamp"),
	CPU("cpu"),
	U16("version", SETS(TAG)),
	U16("domain"),
	GROUP(schedstat_domain, IF_IS(TAG, 15)),
	GROUP(schedstat_domain, IF_IS(TAG, 16)),
	GROUP(schedstat_domain, IF_IS(TAG, 17)),
	END
};

static const struct data_layout records[] = {
	[PERF_RECORD_HEADER_ATTR] = { .fields = attr_record },
	[PERF_RECORD_HEADER_EVENT_TYPE] = { .fields = event_type_record },
	[PERF_RECORD_HEADER_TRACING_DATA] = { .fields = tracing_data_record },
	[PERF_RECORD_HEADER_BUILD_ID] = {
		.fields = data_layout__build_id, .misc_flags = data_layout__build_id_flags,
	},
	[PERF_RECORD_FINISHED_ROUND] = { .fields = nothing },
	[PERF_RECORD_ID_INDEX] = { .fields = id_index_record },
	[PERF_RECORD_AUXTRACE_INFO] = { .fields = auxtrace_info_record },
	[PERF_RECORD_AUXTRACE] = { .fields = auxtrace_record, .unknown = DATA_UNKNOWN_AUX },
	[PERF_RECORD_AUXTRACE_ERROR] = { .fields = auxtrace_error_record },
	[PERF_RECORD_THREAD_MAP] = { .fields = thread_map_record },
	[PERF_RECORD_CPU_MAP] = { .fields = cpu_map_record },
	[PERF_RECORD_STAT_CONFIG] = { .fields = stat_config_record },
	[PERF_RECORD_STAT] = { .fields = stat_record },
	[PERF_RECORD_STAT_ROUND] = { .fields = stat_round_record },
	[PERF_RECORD_EVENT_UPDATE] = { .fields = event_update_record },
	[PERF_RECORD_TIME_CONV] = { .fields = time_conv_record },
	[PERF_RECORD_HEADER_FEATURE] = { .fields = feature_record },
	[PERF_RECORD_COMPRESSED] = { .fields = compressed_record },
	[PERF_RECORD_FINISHED_INIT] = { .fields = nothing },
	[PERF_RECORD_COMPRESSED2] = { .fields = compressed2_record },
	[PERF_RECORD_BPF_METADATA] = { .fields = bpf_metadata_record },
	[PERF_RECORD_SCHEDSTAT_CPU] = { .fields = schedstat_cpu_record },
	[PERF_RECORD_SCHEDSTAT_DOMAIN] = { .fields = schedstat_domain_record },
};

const struct data_layout *data_layout__user_record(u32 type)
{
	return type < ARRAY_SIZE(records) && records[type].fields ? &records[type] : NULL;
}
