/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Shorthand for the rows of the layout tables. A row's last arguments are
 * optional: a way to show it, a count, a condition, or any other member of
 * struct data_field.
 */
#ifndef __PERF_DATA_FORMAT_LAYOUT_ROWS_H
#define __PERF_DATA_FORMAT_LAYOUT_ROWS_H

#include "layout.h"
#include "recording.h"

#define ROW(_kind, _name, ...)	{ .kind = DATA_##_kind, .name = _name, __VA_ARGS__ }
#define END			{ .kind = DATA_END }
#define TABLE(...)		((const struct data_field[]) { __VA_ARGS__, END })

#define U8(name, ...)		ROW(INT, name, SIZE(1), __VA_ARGS__)
#define U16(name, ...)		ROW(INT, name, SIZE(2), __VA_ARGS__)
#define U32(name, ...)		ROW(INT, name, SIZE(4), __VA_ARGS__)
#define U64(name, ...)		ROW(INT, name, SIZE(8), __VA_ARGS__)
#define PAD(...)		ROW(PAD, NULL, __VA_ARGS__)
#define MAY_END			ROW(MAY_END, NULL)
#define PEEK(at, bytes, var, ...) ROW(PEEK, NULL, .offset = at, SIZE(bytes), SETS(var), __VA_ARGS__)
#define STRUCT(name, table, ...) ROW(STRUCT, name, .members = table, __VA_ARGS__)
#define GROUP(table, ...)	ROW(GROUP, NULL, .members = table, __VA_ARGS__)
#define BITS(name, first, bits, ...) ROW(INT, name, .offset = first, .width = bits, __VA_ARGS__)

#define REST_IS_STRING(name, ...) ROW(STRING, name, SIZE_IN(LEFT), __VA_ARGS__)
#define PID(name, ...)		U32(name, SIGNED, .max = DATA_MAX_PID, __VA_ARGS__)
#define CPU(name, ...)		U32(name, SIGNED, .max = DATA_MAX_CPU, __VA_ARGS__)

#define SIGNED			.show = DATA_SHOW_SIGNED
#define HEX			.show = DATA_SHOW_HEX
#define HIDDEN			.show = DATA_SHOW_NOTHING
#define ENUM(list)		.show = DATA_SHOW_ENUM, .names = list
#define FLAGS(list)		.show = DATA_SHOW_FLAGS, .names = list
#define SETS(var)		.sets = DATA_VAR_##var
#define SIZE(bytes)		.size.fixed = bytes
#define SIZE_IN(_var)		.size.var = DATA_VAR_##_var
#define COUNT_IN(_var)		.is_array = true, .count.var = DATA_VAR_##_var

#define WHEN(_var, _mask, _test, _value) \
	.when = { .var = DATA_VAR_##_var, .mask = _mask, .test = DATA_##_test, .value = _value }
#define IF_SET(var, bits)	WHEN(var, bits, DIFFERENT, 0)
#define IF_CLEAR(var, bits)	WHEN(var, bits, EQUAL, 0)
#define IF_IS(var, value)	WHEN(var, ~0U, EQUAL, value)
#define IF_NOT(var, value)	WHEN(var, ~0U, DIFFERENT, value)
#define IF_AT_LEAST(var, value)	WHEN(var, ~0U, AT_LEAST, value)

#define NAME(prefix, name)	{ prefix##name, #name }
#define NAMES(...)		((const struct data_name[]) { __VA_ARGS__, { .name = NULL } })

/* What the files of tables share */
extern const struct data_field data_layout__sized_build_id[];
const struct data_layout *data_layout__user_record(u32 type);

#endif /* __PERF_DATA_FORMAT_LAYOUT_ROWS_H */
