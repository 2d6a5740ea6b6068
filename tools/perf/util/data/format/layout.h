/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The perf.data format as tables of fields: the file header, the attr, every record and
 * every feature, old layouts included.
 *
 * Find a table with data_layout__record() or data_layout__feature(), and apply it to
 * bytes with walk.h. To teach perf a new field, add a row, in the shorthand of
 * layout-rows.h. Checking, dumping and byte swapping all follow from that row.
 */
#ifndef __PERF_DATA_FORMAT_LAYOUT_H
#define __PERF_DATA_FORMAT_LAYOUT_H

#include <linux/types.h>
#include <stdbool.h>
#include <stddef.h>

enum data_kind {
	DATA_END,	/* ends a table */
	DATA_INT,	/* 1, 2, 4 or 8 bytes; @members, if any, are ranges of its value's bits */
	DATA_FLOAT,
	DATA_BITFIELDS,	/* C bitfields, which each byte order allocates from its own end */
	DATA_TEXT,	/* up to the first NUL, or all of it */
	DATA_STRING,	/* text with a NUL somewhere in its @size */
	DATA_CSTRING,	/* text that ends with its NUL */
	DATA_BYTES,	/* the same in either byte order */
	DATA_OPAQUE,	/* has a byte order, but no layout that we know */
	DATA_PAD,
	DATA_PEEK,	/* sets a variable from the integer @offset bytes ahead */
	DATA_MAY_END,	/* older writers stop before any of the fields that follow */
	DATA_STRUCT,
	DATA_GROUP,	/* a struct whose members count as those of its parent */
};

enum data_show {
	DATA_SHOW_UNSIGNED,
	DATA_SHOW_SIGNED,
	DATA_SHOW_HEX,
	DATA_SHOW_HEX_IF_LARGE,
	DATA_SHOW_IP,		/* an address, or a callchain's context marker */
	DATA_SHOW_ENUM,
	DATA_SHOW_SIGNED_ENUM,
	DATA_SHOW_FLAGS,
	DATA_SHOW_NOTHING,	/* a length or count that the next field makes plain */
};

/* A walk keeps these variables. The sizes, counts and conditions of rows refer to them. */
enum data_var {
	DATA_VAR_NONE,
	/* From the recording and the record's event */
	DATA_VAR_BIG_ENDIAN,
	DATA_VAR_LEGACY,
	DATA_VAR_CPU_COUNT,
	DATA_VAR_SAMPLE_TYPE,
	DATA_VAR_READ_FORMAT,
	DATA_VAR_BRANCH_TYPE,
	DATA_VAR_NR_USER_REGS,
	DATA_VAR_NR_INTR_REGS,
	/* The kernel had no branch stack to give, which only the sample's size shows. */
	DATA_VAR_NO_BRANCHES,
	/* From earlier fields */
	DATA_VAR_MISC,
	DATA_VAR_TAG,
	DATA_VAR_NR,
	DATA_VAR_LEN,
	DATA_VAR_SIZE,
	DATA_VAR_WIDTH,
	DATA_VAR_TIME,
	DATA_VAR_ID,
	/* An MMAP2 record has its path where prot and flags belong, if this is not 0. */
	DATA_VAR_EARLY_PATH,
	/* A field sets this with a number of bits, and it becomes the number of u64s for them. */
	DATA_VAR_NR_WORDS,
	/* This is how many bytes are left in the struct. As a count, it means "as many as fit". */
	DATA_VAR_LEFT,
	DATA_VAR_MAX,
};

/* The parts whose byte order can't be converted. */
enum data_unknown {
	DATA_UNKNOWN_RECORD	= 1 << 0,	/* all after the header */
	DATA_UNKNOWN_FEATURE	= 1 << 1,
	DATA_UNKNOWN_BPF	= 1 << 2,	/* a BPF_PROG_INFO or BPF_BTF feature */
	DATA_UNKNOWN_STACK	= 1 << 3,	/* a sample's copy of the user stack */
	DATA_UNKNOWN_AUX	= 1 << 4,	/* in a sample, or after an AUXTRACE record */
	DATA_UNKNOWN_ATTR	= 1 << 5,	/* non-zero bytes past our perf_event_attr */
	DATA_UNKNOWN_TAIL	= 1 << 6,	/* non-zero bytes past the last known field */
	DATA_UNKNOWN_REGS_ABI	= 1 << 7,	/* all of a sample after such a register ABI */
};

struct data_name {
	u64		value;
	const char	*name;		/* NULL ends a list */
};

/* A size or a count. It is the value of @var, or @fixed if there is no variable. */
struct data_amount {
	u32	fixed;
	u8	var;
};

enum data_test {
	DATA_ALWAYS,
	DATA_EQUAL,
	DATA_DIFFERENT,
	DATA_AT_LEAST,
};

/* A condition holds if @test is true of (@var & @mask) and @value. */
struct data_condition {
	u32	mask;
	u32	value;
	u8	var;
	u8	test;
};

/**
 * struct data_field - One row of a table.
 * @kind: An enum data_kind.
 * @show: An enum data_show.
 * @sets: The variable that takes the value of this integer.
 * @unknown: The enum data_unknown for an opaque field, for a struct's surplus,
 *           or for what follows an integer that is above @max.
 * @is_array: There are @count of them.
 * @is_placed: It is at @offset in its struct, not after the previous field.
 * @when: It is absent unless this holds.
 * @size: Of one, in bytes. A struct with none is as long as its members.
 * @count: See @is_array.
 * @offset: In bytes; in bits for a member of an integer or of bitfields.
 * @width: In bits, for such a member.
 * @max: If not 0, no real writer stores more, other than all ones for "none".
 * @max_var: If set, the variable whose value this integer can't exceed.
 * @name: What to call it.
 * @members: Ends with DATA_END.
 * @names: Of an enum's values, or of flags.
 */
struct data_field {
	u8			kind;
	u8			show;
	u8			sets;
	u8			unknown;
	bool			is_array;
	bool			is_placed;
	struct data_condition	when;
	struct data_amount	size;
	struct data_amount	count;
	u32			offset;
	u32			width;
	u32			max;
	u8			max_var;
	const char		*name;
	const struct data_field	*members;
	const struct data_name	*names;
};

/**
 * struct data_layout - What follows the header of a record, or fills a feature.
 * @name: What to call it, if perf has no name for it.
 * @fields: The table.
 * @misc_flags: The names of the record's header.misc bits, past the CPU mode.
 * @unknown: An enum data_unknown that applies to all of it.
 * @may_be_oversized: Some kernels count more in header.size than they write.
 * @has_own_order: It states its byte order, and is never converted.
 */
struct data_layout {
	const char		*name;
	const struct data_field	*fields;
	const struct data_name	*misc_flags;
	u8			unknown;
	bool			may_be_oversized;
	bool			has_own_order;
};

extern const struct data_field data_layout__file_header[];
extern const struct data_field data_layout__event_types[];
extern const struct data_field data_layout__attr[];
extern const struct data_field data_layout__record_header[];
extern const struct data_field data_layout__sample[];
extern const struct data_field data_layout__sample_id[];
extern const struct data_field data_layout__read_values[];
extern const struct data_field data_layout__build_id[];
extern const struct data_name data_layout__cpumodes[];
extern const struct data_name data_layout__contexts[];
extern const struct data_name data_layout__clocks[];
extern const struct data_name data_layout__build_id_flags[];

/* The attr of Linux 7.3 ends with the SIMD fields, which our struct perf_event_attr lacks. */
#define DATA_ATTR_SIMD_OFFSET	144
#define DATA_ATTR_SIMD_SIZE	32

/* Return whether the attr in the @size bytes at @attr has non-zero bytes that no table knows. */
bool data_layout__attr_is_newer(const void *attr, size_t size);

/* Return the layout of records of @type, or NULL if it is unknown. */
const struct data_layout *data_layout__record(u32 type);

/* Return the layout of @feature, or NULL if it is unknown. */
const struct data_layout *data_layout__feature(u64 feature);

/* Return the name of the record @type, or NULL if it is unknown. */
const char *data_layout__record_name(u32 type);

/* Return the name of @feature, or NULL if it is unknown. */
const char *data_layout__feature_name(u64 feature);

/* Return the next record type after @type that the tables know, or 0. Start with 0. */
u32 data_layout__next_record(u32 type);

#endif /* __PERF_DATA_FORMAT_LAYOUT_H */
