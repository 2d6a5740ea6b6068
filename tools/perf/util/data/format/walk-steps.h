/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The steps of a walk, which only walk-steps.c and walk-record.c use. The first
 * applies a table to bytes, and the second chooses the tables for a record. What
 * runs for each field of a sample is inline.
 */
#ifndef __PERF_DATA_FORMAT_WALK_STEPS_H
#define __PERF_DATA_FORMAT_WALK_STEPS_H

#include <byteswap.h>
#include <errno.h>
#include <string.h>
#include <linux/compiler.h>

#include "util/util.h"
#include "walk.h"

/* Keep the first of the worst flaws. Returns -EINVAL for one that ends the walk. */
int data_walk__flaw(struct data_walk *walk, enum data_flaw what, const char *name, u64 value);

/* Step over what no field accounts for. It is padding if it is zeros, and else unknown. */
void data_walk__surplus(struct data_walk *walk, enum data_unknown what);

/* Walk one @field from walk->pos. Like the four below, it returns -EINVAL or 0. */
int data_walk__one(struct data_walk *walk, const struct data_field *field);

/* Walk all the elements of the array @field. */
int data_walk__array(struct data_walk *walk, const struct data_field *field);

/* Walk the rows of a table, from @field to its end. */
int data_walk__table(struct data_walk *walk, const struct data_field *field);

/* Show the rest of the bytes as one opaque field, and note that they are @what. */
int data_walk__unknown(struct data_walk *walk, enum data_unknown what);

/* Walk the rest of the bytes as the contents of @feature. */
int data_walk__rest_as_feature(struct data_walk *walk, u64 feature);

static __always_inline u64 read_int(const struct data_walk *walk, const u8 *bytes, size_t size)
{
	bool swap = walk->vars[DATA_VAR_BIG_ENDIAN] != host_is_bigendian();
	u64 value64;
	u32 value32;
	u16 value16;

	switch (size) {
	case sizeof(u64):
		memcpy(&value64, bytes, size);
		return swap ? bswap_64(value64) : value64;
	case sizeof(u32):
		memcpy(&value32, bytes, size);
		return swap ? bswap_32(value32) : value32;
	case sizeof(u16):
		memcpy(&value16, bytes, size);
		return swap ? bswap_16(value16) : value16;
	default:
		return *bytes;
	}
}

static inline size_t left(const struct data_walk *walk)
{
	return walk->end - walk->pos;
}

static inline u64 variable(const struct data_walk *walk, enum data_var var)
{
	return var == DATA_VAR_LEFT ? left(walk) : walk->vars[var];
}

static __always_inline bool holds(const struct data_walk *walk, const struct data_condition *when)
{
	u32 value;

	if (when->test == DATA_ALWAYS)
		return true;

	value = variable(walk, when->var) & when->mask;
	if (when->test == DATA_AT_LEAST)
		return value >= when->value;
	return (value == when->value) == (when->test == DATA_EQUAL);
}

static inline void open_scope(struct data_walk *walk, const char *name, bool is_array)
{
	if (walk->visitor && walk->visitor->open)
		walk->visitor->open(walk, name, is_array);
}

static inline void close_scope(struct data_walk *walk, bool is_array)
{
	if (walk->visitor && walk->visitor->close)
		walk->visitor->close(walk, is_array);
}

/* The caller has checked that @size bytes are left. */
static __always_inline void consume(struct data_walk *walk, const struct data_field *field,
				    size_t size)
{
	if (walk->visitor)
		walk->visitor->value(walk, field, walk->pos, size);
	walk->pos += size;
}

static __always_inline void take_int(struct data_walk *walk, const struct data_field *field,
				     u64 value)
{
	if (unlikely(field->max && value > field->max &&
		     value != ~0ULL >> (64 - 8 * field->size.fixed)) ||
	    unlikely(field->max_var && value > walk->vars[field->max_var]))
		data_walk__flaw(walk, DATA_FLAW_IMPLAUSIBLE, field->name, value);
	walk->vars[field->sets] = value;
}

static __always_inline int walk_int(struct data_walk *walk, const struct data_field *field)
{
	size_t size = field->size.fixed;

	if (unlikely(size > left(walk)))
		return data_walk__flaw(walk, DATA_FLAW_OVERRUN, field->name, size);

	if (field->sets || field->max || field->max_var) {
		u64 value = read_int(walk, walk->pos, size);

		if (unlikely(field->sets == DATA_VAR_NR_WORDS))
			value = value / 64 + !!(value % 64);
		if (unlikely(field->unknown && value > field->max)) {
			walk->unknown |= field->unknown;
			walk->vars[field->sets] = value;
			consume(walk, field, size);
			return data_walk__flaw(walk, DATA_FLAW_TOO_NEW, field->name, value);
		}
		take_int(walk, field, value);
	}
	consume(walk, field, size);
	return 0;
}

static __always_inline int walk_field(struct data_walk *walk, const struct data_field *field)
{
	if (field->is_array)
		return data_walk__array(walk, field);
	return field->kind == DATA_INT ? walk_int(walk, field) : data_walk__one(walk, field);
}

static inline void begin(struct data_walk *walk, const void *bytes, size_t size)
{
	walk->pos = bytes;
	walk->end = bytes + size;
	walk->event = NULL;
	walk->unknown = 0;
	walk->surplus = 0;
	walk->flaw = DATA_FLAW_NONE;
	walk->vars[DATA_VAR_BIG_ENDIAN] = host_is_bigendian() != walk->foreign;
	walk->vars[DATA_VAR_TIME] = 0;
	walk->vars[DATA_VAR_ID] = 0;
	walk->vars[DATA_VAR_EARLY_PATH] = 0;
}

static inline int walk_all(struct data_walk *walk, const struct data_field *fields,
			   enum data_unknown surplus)
{
	if (data_walk__table(walk, fields))
		return -EINVAL;
	data_walk__surplus(walk, surplus);
	return 0;
}

#endif /* __PERF_DATA_FORMAT_WALK_STEPS_H */
