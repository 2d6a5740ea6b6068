// SPDX-License-Identifier: GPL-2.0
/* The layout of a sample, and of the sample_id that ends other kernel records. */
#include <linux/perf_event.h>
#include <stddef.h>

#include "layout-rows.h"
#include "util/sample.h"

#define IF_SAMPLE(bit)	IF_SET(SAMPLE_TYPE, PERF_SAMPLE_##bit)
#define IF_FORMAT(bit)	IF_SET(READ_FORMAT, PERF_FORMAT_##bit)

static const struct data_field read_one[] = {
	U64("value"),
	U64("time_enabled", IF_FORMAT(TOTAL_TIME_ENABLED)),
	U64("time_running", IF_FORMAT(TOTAL_TIME_RUNNING)),
	U64("id", IF_FORMAT(ID)),
	U64("lost", IF_FORMAT(LOST)),
	END
};

static const struct data_field read_member[] = {
	U64("value"),
	U64("id", IF_FORMAT(ID)),
	U64("lost", IF_FORMAT(LOST)),
	END
};

static const struct data_field read_group[] = {
	U64("nr", SETS(NR), HIDDEN),
	U64("time_enabled", IF_FORMAT(TOTAL_TIME_ENABLED)),
	U64("time_running", IF_FORMAT(TOTAL_TIME_RUNNING)),
	STRUCT("values", read_member, COUNT_IN(NR)),
	END
};

const struct data_field data_layout__read_values[] = {
	GROUP(read_one, IF_CLEAR(READ_FORMAT, PERF_FORMAT_GROUP)),
	GROUP(read_group, IF_FORMAT(GROUP)),
	END
};

const struct data_name data_layout__contexts[] = {
	NAME(PERF_CONTEXT_, HV),
	NAME(PERF_CONTEXT_, KERNEL),
	NAME(PERF_CONTEXT_, USER),
	NAME(PERF_CONTEXT_, USER_DEFERRED),
	NAME(PERF_CONTEXT_, GUEST),
	NAME(PERF_CONTEXT_, GUEST_KERNEL),
	NAME(PERF_CONTEXT_, GUEST_USER),
	{ .name = NULL }
};

static const struct data_name branch_types[] = {
	NAME(PERF_BR_, UNKNOWN),
	NAME(PERF_BR_, COND),
	NAME(PERF_BR_, UNCOND),
	NAME(PERF_BR_, IND),
	NAME(PERF_BR_, CALL),
	NAME(PERF_BR_, IND_CALL),
	NAME(PERF_BR_, RET),
	NAME(PERF_BR_, SYSCALL),
	NAME(PERF_BR_, SYSRET),
	NAME(PERF_BR_, COND_CALL),
	NAME(PERF_BR_, COND_RET),
	NAME(PERF_BR_, ERET),
	NAME(PERF_BR_, IRQ),
	NAME(PERF_BR_, SERROR),
	NAME(PERF_BR_, NO_TX),
	NAME(PERF_BR_, EXTEND_ABI),
	{ .name = NULL }
};

static const struct data_name branch_speculations[] = {
	NAME(PERF_BR_, SPEC_NA),
	NAME(PERF_BR_, SPEC_WRONG_PATH),
	NAME(PERF_BR_, NON_SPEC_CORRECT_PATH),
	NAME(PERF_BR_, SPEC_CORRECT_PATH),
	{ .name = NULL }
};

static const struct data_name branch_new_types[] = {
	NAME(PERF_BR_NEW_, FAULT_ALGN),
	NAME(PERF_BR_NEW_, FAULT_DATA),
	NAME(PERF_BR_NEW_, FAULT_INST),
	NAME(PERF_BR_NEW_, ARCH_1),
	NAME(PERF_BR_NEW_, ARCH_2),
	NAME(PERF_BR_NEW_, ARCH_3),
	NAME(PERF_BR_NEW_, ARCH_4),
	NAME(PERF_BR_NEW_, ARCH_5),
	{ .name = NULL }
};

static const struct data_name branch_privileges[] = {
	NAME(PERF_BR_PRIV_, UNKNOWN),
	NAME(PERF_BR_PRIV_, USER),
	NAME(PERF_BR_PRIV_, KERNEL),
	NAME(PERF_BR_PRIV_, HV),
	{ .name = NULL }
};

static const struct data_field branch_flags[] = {
	BITS("mispred", 0, 1),
	BITS("predicted", 1, 1),
	BITS("in_tx", 2, 1),
	BITS("abort", 3, 1),
	BITS("cycles", 4, 16),
	BITS("type", 20, 4, ENUM(branch_types)),
	BITS("spec", 24, 2, ENUM(branch_speculations)),
	BITS("new_type", 26, 4, ENUM(branch_new_types)),
	BITS("priv", 30, 3, ENUM(branch_privileges)),
	END
};

static const struct data_field branch_entry[] = {
	U64("from", HEX),
	U64("to", HEX),
	ROW(BITFIELDS, "flags", SIZE(8), .members = branch_flags),
	END
};

static const struct data_field hw_index[] = {
	U64("hw_idx", SIGNED, IF_SET(BRANCH_TYPE, PERF_SAMPLE_BRANCH_HW_INDEX)),
	END
};

/* A kernel that has no stack to give writes a count of 0, and nothing else. */
static const struct data_field branch_stack[] = {
	U64("nr", SETS(NR), HIDDEN),
	GROUP(hw_index, IF_IS(NO_BRANCHES, false)),
	GROUP(TABLE(GROUP(hw_index, IF_NOT(NR, 0))), IF_IS(NO_BRANCHES, true)),
	STRUCT("entries", branch_entry, COUNT_IN(NR)),
	U64("counters", HEX, COUNT_IN(NR), IF_SET(BRANCH_TYPE, PERF_SAMPLE_BRANCH_COUNTERS)),
	END
};

static const struct data_name regs_abis[] = {
	NAME(PERF_SAMPLE_REGS_, ABI_NONE),
	NAME(PERF_SAMPLE_REGS_, ABI_32),
	NAME(PERF_SAMPLE_REGS_, ABI_64),
	{ PERF_SAMPLE_REGS_ABI_32 | REGS_ABI_SIMD, "ABI_32|ABI_SIMD" },
	{ PERF_SAMPLE_REGS_ABI_64 | REGS_ABI_SIMD, "ABI_64|ABI_SIMD" },
	{ .name = NULL }
};

#define SIMD_COUNT(name, var)	U64(name, SETS(var), .max = 0xffff)

static const struct data_field simd_regs[] = {
	SIMD_COUNT("nr_vectors", NR),
	SIMD_COUNT("vector_qwords", LEN),
	SIMD_COUNT("nr_pred", SIZE),
	SIMD_COUNT("pred_qwords", WIDTH),
	STRUCT("vectors", TABLE(U64("qwords", HEX, COUNT_IN(LEN))), COUNT_IN(NR), IF_NOT(LEN, 0)),
	STRUCT("predicates", TABLE(U64("qwords", HEX, COUNT_IN(WIDTH))), COUNT_IN(SIZE),
	       IF_NOT(WIDTH, 0)),
	END
};

#define REGS(count) TABLE(								\
	U64("abi", ENUM(regs_abis), SETS(TAG), .max = REGS_ABI_KNOWN,			\
	    .unknown = DATA_UNKNOWN_REGS_ABI),						\
	U64("regs", HEX, COUNT_IN(count), IF_NOT(TAG, PERF_SAMPLE_REGS_ABI_NONE)),	\
	STRUCT("simd", simd_regs, IF_SET(TAG, REGS_ABI_SIMD)))

static const struct data_field user_stack[] = {
	U64("size", SETS(LEN)),
	ROW(OPAQUE, "data", SIZE_IN(LEN), .unknown = DATA_UNKNOWN_STACK),
	U64("dyn_size", .max_var = DATA_VAR_LEN, IF_NOT(LEN, 0)),
	END
};

/* The ABI declares weights and data sources to be the same u64 in either byte order. */
static const struct data_field weights[] = {
	BITS("var1_dw", 0, 32),
	BITS("var2_w", 32, 16),
	BITS("var3_w", 48, 16),
	END
};

static const struct data_name mem_ops[] = {
	NAME(PERF_MEM_OP_, NA),
	NAME(PERF_MEM_OP_, LOAD),
	NAME(PERF_MEM_OP_, STORE),
	NAME(PERF_MEM_OP_, PFETCH),
	NAME(PERF_MEM_OP_, EXEC),
	{ .name = NULL }
};

static const struct data_name mem_levels[] = {
	NAME(PERF_MEM_LVL_, NA),
	NAME(PERF_MEM_LVL_, HIT),
	NAME(PERF_MEM_LVL_, MISS),
	NAME(PERF_MEM_LVL_, L1),
	NAME(PERF_MEM_LVL_, LFB),
	NAME(PERF_MEM_LVL_, L2),
	NAME(PERF_MEM_LVL_, L3),
	NAME(PERF_MEM_LVL_, LOC_RAM),
	NAME(PERF_MEM_LVL_, REM_RAM1),
	NAME(PERF_MEM_LVL_, REM_RAM2),
	NAME(PERF_MEM_LVL_, REM_CCE1),
	NAME(PERF_MEM_LVL_, REM_CCE2),
	NAME(PERF_MEM_LVL_, IO),
	NAME(PERF_MEM_LVL_, UNC),
	{ .name = NULL }
};

static const struct data_name mem_snoops[] = {
	NAME(PERF_MEM_SNOOP_, NA),
	NAME(PERF_MEM_SNOOP_, NONE),
	NAME(PERF_MEM_SNOOP_, HIT),
	NAME(PERF_MEM_SNOOP_, MISS),
	NAME(PERF_MEM_SNOOP_, HITM),
	{ .name = NULL }
};

static const struct data_name mem_locks[] = {
	NAME(PERF_MEM_LOCK_, NA),
	NAME(PERF_MEM_LOCK_, LOCKED),
	{ .name = NULL }
};

static const struct data_name mem_tlbs[] = {
	NAME(PERF_MEM_TLB_, NA),
	NAME(PERF_MEM_TLB_, HIT),
	NAME(PERF_MEM_TLB_, MISS),
	NAME(PERF_MEM_TLB_, L1),
	NAME(PERF_MEM_TLB_, L2),
	NAME(PERF_MEM_TLB_, WK),
	NAME(PERF_MEM_TLB_, OS),
	{ .name = NULL }
};

static const struct data_name mem_level_numbers[] = {
	NAME(PERF_MEM_LVLNUM_, L1),
	NAME(PERF_MEM_LVLNUM_, L2),
	NAME(PERF_MEM_LVLNUM_, L3),
	NAME(PERF_MEM_LVLNUM_, L4),
	NAME(PERF_MEM_LVLNUM_, L2_MHB),
	NAME(PERF_MEM_LVLNUM_, MSC),
	NAME(PERF_MEM_LVLNUM_, L0),
	NAME(PERF_MEM_LVLNUM_, UNC),
	NAME(PERF_MEM_LVLNUM_, CXL),
	NAME(PERF_MEM_LVLNUM_, IO),
	NAME(PERF_MEM_LVLNUM_, ANY_CACHE),
	NAME(PERF_MEM_LVLNUM_, LFB),
	NAME(PERF_MEM_LVLNUM_, RAM),
	NAME(PERF_MEM_LVLNUM_, PMEM),
	NAME(PERF_MEM_LVLNUM_, NA),
	{ .name = NULL }
};

static const struct data_name mem_more_snoops[] = {
	NAME(PERF_MEM_SNOOPX_, FWD),
	NAME(PERF_MEM_SNOOPX_, PEER),
	{ .name = NULL }
};

static const struct data_name mem_blocks[] = {
	NAME(PERF_MEM_BLK_, NA),
	NAME(PERF_MEM_BLK_, DATA),
	NAME(PERF_MEM_BLK_, ADDR),
	{ .name = NULL }
};

static const struct data_name mem_hops[] = {
	NAME(PERF_MEM_, HOPS_0),
	NAME(PERF_MEM_, HOPS_1),
	NAME(PERF_MEM_, HOPS_2),
	NAME(PERF_MEM_, HOPS_3),
	{ .name = NULL }
};

static const struct data_name mem_regions[] = {
	NAME(PERF_MEM_REGION_, NA),
	NAME(PERF_MEM_REGION_, RSVD),
	NAME(PERF_MEM_REGION_, L_SHARE),
	NAME(PERF_MEM_REGION_, L_NON_SHARE),
	NAME(PERF_MEM_REGION_, O_IO),
	NAME(PERF_MEM_REGION_, O_SHARE),
	NAME(PERF_MEM_REGION_, O_NON_SHARE),
	NAME(PERF_MEM_REGION_, MMIO),
	NAME(PERF_MEM_REGION_, MEM0),
	NAME(PERF_MEM_REGION_, MEM1),
	NAME(PERF_MEM_REGION_, MEM2),
	NAME(PERF_MEM_REGION_, MEM3),
	NAME(PERF_MEM_REGION_, MEM4),
	NAME(PERF_MEM_REGION_, MEM5),
	NAME(PERF_MEM_REGION_, MEM6),
	NAME(PERF_MEM_REGION_, MEM7),
	{ .name = NULL }
};

static const struct data_field data_source[] = {
	BITS("mem_op", PERF_MEM_OP_SHIFT, 5, FLAGS(mem_ops)),
	BITS("mem_lvl", PERF_MEM_LVL_SHIFT, 14, FLAGS(mem_levels)),
	BITS("mem_snoop", PERF_MEM_SNOOP_SHIFT, 5, FLAGS(mem_snoops)),
	BITS("mem_lock", PERF_MEM_LOCK_SHIFT, 2, FLAGS(mem_locks)),
	BITS("mem_dtlb", PERF_MEM_TLB_SHIFT, 7, FLAGS(mem_tlbs)),
	BITS("mem_lvl_num", PERF_MEM_LVLNUM_SHIFT, 4, ENUM(mem_level_numbers)),
	BITS("mem_remote", PERF_MEM_REMOTE_SHIFT, 1),
	BITS("mem_snoopx", PERF_MEM_SNOOPX_SHIFT, 2, FLAGS(mem_more_snoops)),
	BITS("mem_blk", PERF_MEM_BLK_SHIFT, 3, FLAGS(mem_blocks)),
	BITS("mem_hops", PERF_MEM_HOPS_SHIFT, 3, ENUM(mem_hops)),
	BITS("mem_region", PERF_MEM_REGION_SHIFT, 5, ENUM(mem_regions)),
	END
};

static const struct data_name transaction_flags[] = {
	NAME(PERF_TXN_, ELISION),
	NAME(PERF_TXN_, TRANSACTION),
	NAME(PERF_TXN_, SYNC),
	NAME(PERF_TXN_, ASYNC),
	NAME(PERF_TXN_, RETRY),
	NAME(PERF_TXN_, CONFLICT),
	NAME(PERF_TXN_, CAPACITY_WRITE),
	NAME(PERF_TXN_, CAPACITY_READ),
	{ .name = NULL }
};

static const struct data_field transaction[] = {
	BITS("flags", 0, 32, FLAGS(transaction_flags)),
	BITS("abort_code", PERF_TXN_ABORT_SHIFT, 32),
	END
};

/* Each row depends on the sample_type alone, so an event's rows can be picked once. */
const struct data_field data_layout__sample[] = {
	U64("identifier", SETS(ID), IF_SAMPLE(IDENTIFIER)),
	U64("ip", HEX, IF_SAMPLE(IP)),
	PID("pid", IF_SAMPLE(TID)),
	PID("tid", IF_SAMPLE(TID)),
	U64("time", SETS(TIME), IF_SAMPLE(TIME)),
	U64("addr", HEX, IF_SAMPLE(ADDR)),
	U64("id", SETS(ID), IF_SAMPLE(ID)),
	U64("stream_id", IF_SAMPLE(STREAM_ID)),
	CPU("cpu", IF_SAMPLE(CPU)),
	PAD(SIZE(4), IF_SAMPLE(CPU)),
	U64("period", IF_SAMPLE(PERIOD)),
	STRUCT("read", data_layout__read_values, IF_SAMPLE(READ)),
	U64("nr", SETS(NR), HIDDEN, IF_SAMPLE(CALLCHAIN)),
	U64("callchain", .show = DATA_SHOW_IP, COUNT_IN(NR), IF_SAMPLE(CALLCHAIN)),
	/* A tracepoint's fields are in the byte order that the tracing data states. */
	U32("raw_size", SETS(LEN), IF_SAMPLE(RAW)),
	ROW(BYTES, "raw", SIZE_IN(LEN), IF_SAMPLE(RAW)),
	STRUCT("branch_stack", branch_stack, IF_SAMPLE(BRANCH_STACK)),
	STRUCT("regs_user", REGS(NR_USER_REGS), IF_SAMPLE(REGS_USER)),
	STRUCT("stack_user", user_stack, IF_SAMPLE(STACK_USER)),
	U64("weight", WHEN(SAMPLE_TYPE, PERF_SAMPLE_WEIGHT_TYPE, EQUAL, PERF_SAMPLE_WEIGHT)),
	U64("weight", .members = weights, IF_SAMPLE(WEIGHT_STRUCT)),
	U64("data_src", .members = data_source, IF_SAMPLE(DATA_SRC)),
	U64("transaction", .members = transaction, IF_SAMPLE(TRANSACTION)),
	STRUCT("regs_intr", REGS(NR_INTR_REGS), IF_SAMPLE(REGS_INTR)),
	U64("phys_addr", HEX, IF_SAMPLE(PHYS_ADDR)),
	U64("cgroup", IF_SAMPLE(CGROUP)),
	U64("data_page_size", IF_SAMPLE(DATA_PAGE_SIZE)),
	U64("code_page_size", IF_SAMPLE(CODE_PAGE_SIZE)),
	U64("aux_size", SETS(LEN), IF_SAMPLE(AUX)),
	ROW(OPAQUE, "aux", SIZE_IN(LEN), .unknown = DATA_UNKNOWN_AUX, IF_SAMPLE(AUX)),
	END
};

const struct data_field data_layout__sample_id[] = {
	PID("pid", IF_SAMPLE(TID)),
	PID("tid", IF_SAMPLE(TID)),
	U64("time", SETS(TIME), IF_SAMPLE(TIME)),
	U64("id", SETS(ID), IF_SAMPLE(ID)),
	U64("stream_id", IF_SAMPLE(STREAM_ID)),
	CPU("cpu", IF_SAMPLE(CPU)),
	PAD(SIZE(4), IF_SAMPLE(CPU)),
	U64("identifier", SETS(ID), IF_SAMPLE(IDENTIFIER)),
	END
};
