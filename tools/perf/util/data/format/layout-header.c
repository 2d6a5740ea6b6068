// SPDX-License-Identifier: GPL-2.0
/* The layout of the file header and of perf_event_attr. */
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <linux/string.h>
#include <stddef.h>
#include <time.h>

#include "layout-rows.h"

static const struct data_field file_section[] = {
	U64("offset"),
	U64("size"),
	END
};

/*
 * A pipe's header ends after its size, that of 2.6.31 after the data section
 * and that of 2.6.32 before the features.
 */
const struct data_field data_layout__file_header[] = {
	ROW(TEXT, "magic", SIZE(8)),
	U64("size"),
	MAY_END,
	U64("attr_size"),
	STRUCT("attrs", file_section),
	STRUCT("data", file_section),
	STRUCT("event_types", file_section),
	/* This is an array of the writer's longs, and the header doesn't give their size. */
	ROW(BYTES, "adds_features", SIZE(32)),
	END
};

const struct data_field data_layout__event_types[] = {
	STRUCT("event_types", TABLE(U64("config"), ROW(TEXT, "name", SIZE(64))), COUNT_IN(LEFT)),
	END
};

static const struct data_name event_types[] = {
	NAME(PERF_TYPE_, HARDWARE),
	NAME(PERF_TYPE_, SOFTWARE),
	NAME(PERF_TYPE_, TRACEPOINT),
	NAME(PERF_TYPE_, HW_CACHE),
	NAME(PERF_TYPE_, RAW),
	NAME(PERF_TYPE_, BREAKPOINT),
	{ .name = NULL }
};

static const struct data_name sample_types[] = {
	NAME(PERF_SAMPLE_, IP),
	NAME(PERF_SAMPLE_, TID),
	NAME(PERF_SAMPLE_, TIME),
	NAME(PERF_SAMPLE_, ADDR),
	NAME(PERF_SAMPLE_, READ),
	NAME(PERF_SAMPLE_, CALLCHAIN),
	NAME(PERF_SAMPLE_, ID),
	NAME(PERF_SAMPLE_, CPU),
	NAME(PERF_SAMPLE_, PERIOD),
	NAME(PERF_SAMPLE_, STREAM_ID),
	NAME(PERF_SAMPLE_, RAW),
	NAME(PERF_SAMPLE_, BRANCH_STACK),
	NAME(PERF_SAMPLE_, REGS_USER),
	NAME(PERF_SAMPLE_, STACK_USER),
	NAME(PERF_SAMPLE_, WEIGHT),
	NAME(PERF_SAMPLE_, DATA_SRC),
	NAME(PERF_SAMPLE_, IDENTIFIER),
	NAME(PERF_SAMPLE_, TRANSACTION),
	NAME(PERF_SAMPLE_, REGS_INTR),
	NAME(PERF_SAMPLE_, PHYS_ADDR),
	NAME(PERF_SAMPLE_, AUX),
	NAME(PERF_SAMPLE_, CGROUP),
	NAME(PERF_SAMPLE_, DATA_PAGE_SIZE),
	NAME(PERF_SAMPLE_, CODE_PAGE_SIZE),
	NAME(PERF_SAMPLE_, WEIGHT_STRUCT),
	{ .name = NULL }
};

static const struct data_name read_formats[] = {
	NAME(PERF_FORMAT_, TOTAL_TIME_ENABLED),
	NAME(PERF_FORMAT_, TOTAL_TIME_RUNNING),
	NAME(PERF_FORMAT_, ID),
	NAME(PERF_FORMAT_, GROUP),
	NAME(PERF_FORMAT_, LOST),
	{ .name = NULL }
};

static const struct data_name branch_sample_types[] = {
	NAME(PERF_SAMPLE_BRANCH_, USER),
	NAME(PERF_SAMPLE_BRANCH_, KERNEL),
	NAME(PERF_SAMPLE_BRANCH_, HV),
	NAME(PERF_SAMPLE_BRANCH_, ANY),
	NAME(PERF_SAMPLE_BRANCH_, ANY_CALL),
	NAME(PERF_SAMPLE_BRANCH_, ANY_RETURN),
	NAME(PERF_SAMPLE_BRANCH_, IND_CALL),
	NAME(PERF_SAMPLE_BRANCH_, ABORT_TX),
	NAME(PERF_SAMPLE_BRANCH_, IN_TX),
	NAME(PERF_SAMPLE_BRANCH_, NO_TX),
	NAME(PERF_SAMPLE_BRANCH_, COND),
	NAME(PERF_SAMPLE_BRANCH_, CALL_STACK),
	NAME(PERF_SAMPLE_BRANCH_, IND_JUMP),
	NAME(PERF_SAMPLE_BRANCH_, CALL),
	NAME(PERF_SAMPLE_BRANCH_, NO_FLAGS),
	NAME(PERF_SAMPLE_BRANCH_, NO_CYCLES),
	NAME(PERF_SAMPLE_BRANCH_, TYPE_SAVE),
	NAME(PERF_SAMPLE_BRANCH_, HW_INDEX),
	NAME(PERF_SAMPLE_BRANCH_, PRIV_SAVE),
	NAME(PERF_SAMPLE_BRANCH_, COUNTERS),
	{ .name = NULL }
};

static const struct data_name breakpoint_types[] = {
	NAME(HW_BREAKPOINT_, R),
	NAME(HW_BREAKPOINT_, W),
	NAME(HW_BREAKPOINT_, X),
	{ .name = NULL }
};

const struct data_name data_layout__clocks[] = {
	NAME(CLOCK_, REALTIME),
	NAME(CLOCK_, MONOTONIC),
	NAME(CLOCK_, MONOTONIC_RAW),
	NAME(CLOCK_, BOOTTIME),
	NAME(CLOCK_, TAI),
	{ .name = NULL }
};

static const struct data_field attr_flags[] = {
	BITS("disabled", 0, 1),
	BITS("inherit", 1, 1),
	BITS("pinned", 2, 1),
	BITS("exclusive", 3, 1),
	BITS("exclude_user", 4, 1),
	BITS("exclude_kernel", 5, 1),
	BITS("exclude_hv", 6, 1),
	BITS("exclude_idle", 7, 1),
	BITS("mmap", 8, 1),
	BITS("comm", 9, 1),
	BITS("freq", 10, 1),
	BITS("inherit_stat", 11, 1),
	BITS("enable_on_exec", 12, 1),
	BITS("task", 13, 1),
	BITS("watermark", 14, 1),
	BITS("precise_ip", 15, 2),
	BITS("mmap_data", 17, 1),
	BITS("sample_id_all", 18, 1),
	BITS("exclude_host", 19, 1),
	BITS("exclude_guest", 20, 1),
	BITS("exclude_callchain_kernel", 21, 1),
	BITS("exclude_callchain_user", 22, 1),
	BITS("mmap2", 23, 1),
	BITS("comm_exec", 24, 1),
	BITS("use_clockid", 25, 1),
	BITS("context_switch", 26, 1),
	BITS("write_backward", 27, 1),
	BITS("namespaces", 28, 1),
	BITS("ksymbol", 29, 1),
	BITS("bpf_event", 30, 1),
	BITS("aux_output", 31, 1),
	BITS("cgroup", 32, 1),
	BITS("text_poke", 33, 1),
	BITS("build_id", 34, 1),
	BITS("inherit_thread", 35, 1),
	BITS("remove_on_exec", 36, 1),
	BITS("sigtrap", 37, 1),
	BITS("defer_callchain", 38, 1),
	BITS("defer_output", 39, 1),
	END
};

static const struct data_field aux_actions[] = {
	BITS("aux_start_paused", 0, 1),
	BITS("aux_pause", 1, 1),
	BITS("aux_resume", 2, 1),
	END
};

static const struct data_field attr_simd[] = {
	U16("sample_simd_regs_enabled"),
	U16("sample_simd_pred_reg_qwords"),
	U16("sample_simd_vec_reg_qwords"),
	ROW(OPAQUE, "reserved", SIZE(2), .unknown = DATA_UNKNOWN_ATTR, HIDDEN),
	U32("sample_simd_pred_reg_intr", HEX),
	U32("sample_simd_pred_reg_user", HEX),
	U64("sample_simd_vec_reg_intr", HEX),
	U64("sample_simd_vec_reg_user", HEX),
	END
};

const struct data_field data_layout__attr[] = {
	U32("type", ENUM(event_types)),
	U32("size"),
	U64("config", HEX),
	/* This is sample_freq if the freq flag is set. */
	U64("sample_period"),
	U64("sample_type", FLAGS(sample_types)),
	U64("read_format", FLAGS(read_formats)),
	ROW(BITFIELDS, "flags", SIZE(8), .members = attr_flags),
	U32("wakeup_events"),
	U32("bp_type", FLAGS(breakpoint_types)),
	U64("config1", HEX),
	MAY_END,
	U64("config2", HEX),
	U64("branch_sample_type", FLAGS(branch_sample_types)),
	U64("sample_regs_user", HEX),
	U32("sample_stack_user"),
	U32("clockid", .show = DATA_SHOW_SIGNED_ENUM, .names = data_layout__clocks),
	U64("sample_regs_intr", HEX),
	U32("aux_watermark"),
	U16("sample_max_stack"),
	ROW(OPAQUE, "reserved", SIZE(2), .unknown = DATA_UNKNOWN_ATTR, HIDDEN),
	U32("aux_sample_size"),
	ROW(BITFIELDS, "aux_action", SIZE(4), .members = aux_actions),
	U64("sig_data", HEX),
	U64("config3", HEX),
	U64("config4", HEX),
	GROUP(attr_simd, IF_AT_LEAST(LEFT, DATA_ATTR_SIMD_SIZE)),
	END
};

bool data_layout__attr_is_newer(const void *attr, size_t size)
{
	size_t known = DATA_ATTR_SIMD_OFFSET;

	if (size >= known + DATA_ATTR_SIMD_SIZE)
		known += DATA_ATTR_SIMD_SIZE;
	return size > known && memchr_inv(attr + known, 0, size - known);
}
